"""Kills each part of the real product under load, and checks that nothing it accepted is lost or done twice.

FAULT_SEEDS=1,2,3 FAULT_ROUNDS=2 python manage.py test tests/system/test_faults.py
"""

import http.client
import json
import os
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_network
from threading import Event as Flag

import pytest
from django.db import connection
from redis import Redis

from cases import jobs
from cases.accounts.api_keys import create_key
from cases.lifecycle.intake import INVESTIGATE, case_id
from cases.models import Case, Event, Job, Topic
from cases.webhooks.endpoints import create_webhook
from sar.models import Report
from sar.models import Status as ReportStatus
from sar.reports.actions import start_report
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests import ledgers
from tests.listeners import listening
from tests.plugins.installation import small_installation, wait_for
from tests.system.processes import children_of, frozen, kill, parent_of

SEEDS = [int(seed) for seed in os.environ.get("FAULT_SEEDS", "1").split(",")]
ROUNDS = int(os.environ.get("FAULT_ROUNDS", "1"))
PERSONAL = "Zebulon"


def submission(chance):
    account = f"{PERSONAL}-{chance.getrandbits(64):x}"
    rows = chance.choice([ledgers.structured_cash(account), ledgers.steady_history(account, 12)])
    return ledgers.alert(account, transaction=rows[0]["id"], transactions=rows)


def send_until(stop, server, key, chance):
    """Submits as a payment system does, repeating a call until it gets a 202. Returns the cases and all statuses."""
    cases, statuses = [], Counter()
    while not stop.wait(chance.uniform(0, 0.4)):
        alerts = [submission(chance) for _ in range(chance.choice([1, 1, 10]))]
        path, body = ("/api/cases", alerts[0]) if len(alerts) == 1 else ("/api/cases/batch", {"alerts": alerts})
        # Some callers never repeat, which leaves their alert stored or not: either way it must be whole.
        for _ in range(chance.choice([1, 20])):
            with suppress(OSError, http.client.HTTPException):
                reply = server.call("POST", path, body, key=key)
                statuses[reply.status] += 1
                if reply.status == 202:
                    cases += [one["id"] for one in reply.json().get("results", [reply.json()])]
                    break
    return cases, statuses


def feed_until(stop, server, key, chance):
    """Sends structured cash with no alert, in two calls for each account. Returns the accounts."""
    accounts = []
    while not stop.wait(chance.uniform(0, 0.4)):
        accounts.append(f"{PERSONAL}-fed-{chance.getrandbits(64):x}")
        rows = ledgers.structured_cash(accounts[-1])[::-1]
        for half in (rows[:4], rows[4:]):
            wait_for(lambda half=half: is_stored(server, key, half), what="transactions to be accepted")
    return accounts


def is_stored(server, key, rows):
    with suppress(OSError, http.client.HTTPException):
        return server.call("POST", "/api/transactions", rows, key=key).status == 202
    return False


@contextmanager
def killed(installation, name):
    """Kills a process with all of its children, and keeps its supervisor from restarting it until the block ends."""
    pid = installation.pid(name)
    with frozen(parent_of(pid)):
        kill(*children_of(pid), pid)
        yield
    wait_for(lambda: is_replaced(installation, name, pid), what=f"a new {name}")


def is_replaced(installation, name, pid):
    with suppress(FileNotFoundError):
        return installation.pid(name) != pid
    return False


def start_reports(officer, count):
    unreported = Case.objects.exclude(decision=None).exclude(id__in=Report.objects.values("case"))
    for case in wait_for(lambda: list(unreported[:count]), what="a case to report"):
        start_report(case=case, officer=officer)
    connection.close()  # The database may be the next to go.


def break_each_part(installation, server, key, officer, chance):
    for part in chance.sample(["quick", "quick child", "slow", "beat", "web-1", "valkey", "postgres"], 7):
        time.sleep(chance.uniform(0.1, 0.5))
        start_reports(officer, 3)
        time.sleep(chance.uniform(0, 0.2))
        if part == "quick child":
            kill(chance.choice(wait_for(lambda: children_of(installation.pid("quick")))))
            continue
        with killed(installation, part):
            if part == "postgres":
                assert server.call("POST", "/api/cases", submission(chance), key=key).status == 503
            elif part == "valkey":
                assert server.call("POST", "/api/cases", submission(chance), key=key).status == 202
                assert server.call("GET", "/health").json()["broker"] is False
        # At once, because a later blow could restart a process that had not recovered by itself.
        began = time.monotonic()
        wait_for_a_fresh_verdict(server, key, chance)
        print(f"{part}: a verdict after {time.monotonic() - began:.1f} s")


def wait_for_a_fresh_verdict(server, key, chance):
    body = submission(chance)
    wait_for(lambda: server.call("POST", "/api/cases", body, key=key).status == 202, what="an alert to be accepted")
    path = f"/api/cases/{case_id(body['id'])}"
    wait_for(lambda: server.call("GET", path, key=key).json().get("decision"), what="a verdict")


@pytest.fixture
def installation(tmp_path):
    return small_installation(tmp_path, SENTRYDESK_QUICK_PROCESSES="2", SENTRYDESK_WEBHOOK_NETWORKS="127.0.0.1")


@pytest.fixture
def server(installation, django_db_blocker):
    with installation.serving("up", "--port=0") as server, django_db_blocker.unblock(), installation.attached():
        assert server.url
        yield server
        print(re.sub(r'"stack": .*', "", server.output()))


@pytest.fixture
def receiver(server, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with listening(lambda request: (204, {}, b"")) as listener:
        create_webhook(name="faults", url=listener.url, topics=[Topic.VERDICT], actor="system:tests")
        yield listener


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_accepted_is_lost_or_repeated(seed, installation, server, receiver):
    chance, stop = random.Random(seed), Flag()
    _, key = create_key(name="faults", actor="system:tests")
    officer = User.objects.create_user("officer", roles=[Role.REPORT_OFFICER])
    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(send_until, stop, server, key, random.Random(chance.random())) for _ in range(3)]
        feeder = pool.submit(feed_until, stop, server, key, random.Random(chance.random()))
        try:
            for _ in range(ROUNDS):
                break_each_part(installation, server, key, officer, chance)
        finally:
            stop.set()
    accepted = [case for sender in senders for case in sender.result()[0]]
    statuses = sum((sender.result()[1] for sender in senders), Counter())
    print(f"seed {seed}: {len(accepted)} alerts accepted, {Report.objects.count()} reports, statuses {dict(statuses)}")

    wait_for(lambda: server.call("GET", "/health").status == 200, what="health")
    wait_for(lambda: not Job.objects.exists(), seconds=120, what="every job to finish")
    verdicts = Counter(map(str, Event.objects.filter(kind="case.verdict_reached").values_list("stream", flat=True)))
    assert len(accepted) > 20
    monitored = Case.objects.filter(alert__startswith="MON-").values_list("account", flat=True)
    assert sorted(monitored) == sorted(feeder.result()) != []
    assert set(statuses) <= {202, 503}
    assert set(accepted) <= set(verdicts)
    assert set(verdicts.values()) == {1}
    assert server.call("GET", "/api/stats", key=key).json()["submitted"] == len(verdicts)
    assert {json.loads(request.body)["data"]["id"] for request in receiver.requests if request.body} == set(verdicts)
    assert set(Report.objects.values_list("status", flat=True)) == {ReportStatus.DRAFT}
    assert "The log verifies" in installation.run("verify_log").stdout
    assert PERSONAL not in server.output() + (installation.home / "logs/postgres.log").read_text()


def test_a_busy_worker_goes_on_after_the_broker_was_lost(installation, server):
    """With every place taken, a worker is not listening, so only its acknowledgements meet the loss."""
    chance, (_, key) = random.Random(0), create_key(name="faults", actor="system:tests")
    broker = Redis.from_url(installation.urls()["REDIS_URL"])
    with ExitStack() as outage:
        with frozen(*children_of(installation.pid("quick"))):
            for _ in range(5):
                jobs.wake(INVESTIGATE, another_worker=True)
            waiting = broker.llen("quick")
            wait_for(lambda: broker.llen("quick") > waiting, what="the worker to stop taking tasks")
            outage.enter_context(killed(installation, "valkey"))
        time.sleep(1)
    wait_for_a_fresh_verdict(server, key, chance)
