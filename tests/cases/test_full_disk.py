"""The database takes no writes for a while. Here a trigger raises what PostgreSQL raises when its disk is full."""

import pytest
from django.db import connection

from cases import jobs
from cases.lifecycle.intake import INVESTIGATE
from cases.models import Case, Job
from sentry_site.broker import redis
from sentry_site.db import sql, storage
from sentry_site.observability.health import QUEUES, record_heartbeat
from tests.ledgers import alert


@pytest.fixture
def fill_disk(db, monkeypatch):
    def fill():
        sql.execute(
            """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$""",
            prepare=False,
        )
        sql.execute("CREATE TRIGGER no_room BEFORE INSERT ON cases_event EXECUTE FUNCTION no_room()", prepare=False)
        monkeypatch.setattr(storage, "can_store", lambda: False)

    yield fill
    redis().delete(storage.OUT)


def test_accepted_alerts_wait_for_room_and_then_get_a_true_verdict(api, fill_disk, monkeypatch):
    api.post("/api/cases", alert("a"))
    fill_disk()
    for _ in range(8):
        jobs.work(INVESTIGATE)
    assert (Job.objects.get(kind=INVESTIGATE).attempts, Case.objects.get().status) == (0, "pending")

    api.raise_request_exception = False
    refused = api.post("/api/cases", alert("b"))
    assert (refused.status_code, "out of disk space" in refused.json()["error"]["message"]) == (503, True)

    sql.execute("DROP TRIGGER no_room ON cases_event", prepare=False)
    monkeypatch.setattr(storage, "can_store", lambda: True)
    jobs.work(INVESTIGATE)
    assert Case.objects.get().decision
    assert "failed" not in Case.objects.get().headline


@pytest.mark.parametrize("setting", ["default_transaction_read_only = on", "temp_file_limit = '100kB'"])
def test_health_is_503_while_the_database_cannot_write(committing_db, client, setting):
    for queue in QUEUES:
        record_heartbeat(queue=queue)
    assert client.get("/health").json()["storage"] is True
    connection.cursor().execute(f"SET {setting}")
    health = client.get("/health")
    assert (health.status_code, health.json()["database"], health.json()["storage"]) == (503, True, False)
