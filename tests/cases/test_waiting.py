"""`POST /api/cases?wait=MS`, through the real web server where the waiting is done."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import pytest
from django.db import transaction

from cases import jobs
from cases.accounts.api_keys import create_key
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.models import Case, Event, Job
from tests.ledgers import alert
from tests.plugins.installation import wait_for
from tests.system.processes import children_of, frozen


@pytest.fixture
def call(product):
    key = create_key(name="waiting", actor="system:tests")[1]
    return lambda path, body=None: product.call("POST" if body else "GET", path, body, key=key)


def new_alert():
    return alert(uuid4().hex, id=uuid4().hex)


def in_other_hands(body):
    """Submits the alert, with its job taken as if by a worker that is slow."""
    with transaction.atomic():
        [accepted] = intake.submit([intake.Submission(ALERTS.clean(body))], actor="system:tests", waited_for=True)
        job = Job.objects.filter(kind=intake.INVESTIGATE, argument__id=body["id"])
        job.update(attempts=1, due_at="2100-01-01T00:00Z")
    return accepted.id, job


def test_the_verdict_comes_in_the_call_though_no_worker_is_free(call, product_installation):
    workers, bodies = product_installation.pid("quick"), [new_alert() for _ in range(12)]
    with frozen(workers, *children_of(workers)):
        first = call("/api/cases?wait=30000", bodies[0])
    with ThreadPoolExecutor(12) as pool:
        replies = [first, *pool.map(lambda body: call("/api/cases?wait=30000", body), bodies[1:])]
    assert [(reply.status, reply.json()["alert"]) for reply in replies] == [(200, body["id"]) for body in bodies]
    cases = [reply.json()["id"] for reply in replies]
    assert Event.objects.filter(stream__in=cases, kind="case.verdict_reached").count() == len(bodies)
    assert first.json()["findings"]
    assert first.json() == call(f"/api/cases/{cases[0]}").json() == call("/api/cases?wait=1", bodies[0]).json()


def test_with_no_verdict_in_time_the_answer_is_the_usual_202(call):
    case_id, job = in_other_hands(body := new_alert())
    began = time.monotonic()
    reply = call("/api/cases?wait=300", body)
    assert time.monotonic() - began >= 0.3
    assert (reply.status, reply.json()) == (202, {"id": str(case_id), "status": "pending"})
    job.update(due_at="2000-01-01T00:00Z")


def test_a_worker_decides_the_case_that_its_web_process_never_got_to(product):
    [left] = intake.submit([intake.Submission(ALERTS.clean(new_alert()))], actor="system:tests", waited_for=True)
    wait_for(lambda: Case.objects.get(id=left.id).decision)


def test_waiting_calls_hold_no_thread_and_are_woken_by_a_workers_verdict(call, product_installation):
    _, job = in_other_hands(body := new_alert())
    web = Path(f"/proc/{product_installation.pid('web-1')}")
    callers, files = 80, len(list((web / "fd").iterdir()))
    with ThreadPoolExecutor(callers) as pool:
        replies = [pool.submit(call, "/api/cases?wait=30000", body) for _ in range(callers)]
        wait_for(lambda: len(list((web / "fd").iterdir())) >= files + callers - 5)
        # There are fewer threads and connections than callers, so this would hang if each held one.
        assert call("/api/stats").status == 200
        assert not any(reply.done() for reply in replies)
        job.update(due_at="2000-01-01T00:00Z")
        jobs.wake(intake.INVESTIGATE)
        assert {reply.result().status for reply in replies} == {200}


@pytest.mark.parametrize("wait", ["-1", "30001", "soon", "1.5"])
def test_a_wait_out_of_bounds_is_refused_and_stores_nothing(api, wait):
    response = api.post(f"/api/cases?wait={wait}", alert("a"))
    assert (response.status_code, list(response.json()["error"]["fields"])) == (400, ["wait"])
    assert not Case.objects.exists()


def test_a_key_that_may_not_read_verdicts_may_not_wait_for_one(api):
    key = create_key(name="feed", scopes=["submit"], actor="system:tests")[1]
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {key}")
    assert api.post("/api/cases?wait=100", alert("a")).status_code == 403
    assert not Case.objects.exists()
    assert api.post("/api/cases?wait=0", alert("a")).status_code == 202
