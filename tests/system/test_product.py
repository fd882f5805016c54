"""The running product, as an operator meets it."""

import re
import stat
from uuid import uuid4

import pytest
from prometheus_client.parser import text_string_to_metric_families

from cases.accounts.api_keys import create_key
from cases.models import Case, Event, Stream
from tests.ledgers import structured_cash
from tests.plugins.installation import Installation, small_installation, wait_for
from tests.system.processes import children_of, frozen


@pytest.fixture
def key(product):
    return create_key(name="tests", actor="system:tests")[1]


def submit(server, key, count):
    alerts = [{"id": uuid4().hex, "raised_at": "2026-06-01T12:00:00Z", "account": uuid4().hex} for _ in range(count)]
    return [one["id"] for one in server.call("POST", "/api/cases/batch", {"alerts": alerts}, key=key).json()["results"]]


def wait_for_verdicts(server, key, cases):
    for case in cases:
        wait_for(lambda: server.call("GET", f"/api/cases/{case}", key=key).json()["decision"], what="a verdict")  # noqa: B023


def structure_cash(server, key, customers):
    """Sends each new customer's deposits in two loads, which two workers may take at once."""
    accounts = [uuid4().hex for _ in range(customers)]
    for account in accounts:
        rows = [row | {"id": uuid4().hex} for row in structured_cash(account)]
        for half in (rows[4:], rows[:4]):
            assert server.call("POST", "/api/transactions", half, key=key).status < 300
    wait_for(lambda: not server.call("GET", "/api/stats", key=key).json()["unmonitored"], what="monitoring")
    wait_for_verdicts(server, key, Case.objects.filter(account__in=accounts).values_list("id", flat=True))
    return accounts


def metrics(server, key):
    text = server.call("GET", "/metrics", key=key).body.decode()
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_health_needs_no_key_and_names_each_part(product):
    reply = product.call("GET", "/health")
    assert reply.status == 200
    parts = {"status": "ok", "database": True, "broker": True, "worker": True, "language_model": False}
    assert reply.json().items() >= parts.items()


def test_first_start_prints_a_sign_in_and_keeps_its_secrets_private(product, product_installation):
    assert "Sign in as admin with password " in product.output()
    for name in ("postgres", "run", "logs"):
        assert stat.S_IMODE((product_installation.home / name).stat().st_mode) == 0o700


def test_second_up_on_one_home_is_refused_and_leaves_the_first_running(product, product_installation):
    refused = product_installation.run("up", "--port=0", check=False)
    assert refused.returncode == 1
    assert "already running" in refused.stderr
    assert product.call("GET", "/health").status == 200


def test_metrics_need_a_key_and_count_verdicts(product, key):
    assert product.call("GET", "/metrics").status == 401
    before = metrics(product, key)
    wait_for_verdicts(product, key, submit(product, key, 3))
    after = metrics(product, key)
    assert after["sentrydesk_cases_submitted_total",] == before["sentrydesk_cases_submitted_total",] + 3
    assert after["sentrydesk_verdict_seconds", "0.95"] > 0
    assert after["sentrydesk_up", "worker"] == 1


def test_second_web_and_worker_share_the_work(product, product_installation, key, tmp_path):
    elsewhere = small_installation(tmp_path, **product_installation.urls())
    with elsewhere.serving("web", "--port=0") as second_web, elsewhere.serving("worker"):
        cases = [case for _ in range(5) for web in (product, second_web) for case in submit(web, key, 20)]
        wait_for_verdicts(second_web, key, cases)
        monitored = structure_cash(second_web, key, 12)
        # With the first machine's workers frozen, only the second can decide.
        first_workers = product_installation.pid("quick")
        with frozen(first_workers, *children_of(first_workers)):
            wait_for_verdicts(product, key, submit(product, key, 3))
            monitored += structure_cash(product, key, 2)
    assert Event.objects.filter(stream__in=cases, kind="case.verdict_reached").count() == len(cases)
    assert sorted(Case.objects.filter(account__in=monitored).values_list("account", flat=True)) == sorted(monitored)
    assert not (tmp_path / "postgres").exists()


def test_home_with_another_checkpoint_key_is_refused(product, product_installation, tmp_path):
    refused = Installation(tmp_path, product_installation.urls()).run("create_api_key", "stranger", check=False)
    assert refused.returncode == 1
    assert "another checkpoint key" in refused.stderr


def test_backup_of_the_running_product_restores_with_its_secrets_and_anchor(
    product, product_installation, key, tmp_path
):
    wait_for_verdicts(product, key, submit(product, key, 3))
    streams = Stream.objects.count()
    backup = tmp_path / "backup.zip"
    product_installation.run("backup", backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    restored = Installation(tmp_path / "restored")
    report = restored.run("restore", backup).stdout
    assert "The log verifies" in report
    assert "holds no anchor" not in report
    assert int(re.search(r"in ([\d,]+) streams", report)[1].replace(",", "")) >= streams
