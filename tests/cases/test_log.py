from contextlib import contextmanager
from hashlib import sha256
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, transaction

from cases.accounts.api_keys import KeyRevoked
from cases.lifecycle.events import FindingMade
from cases.lifecycle.tallies import case_counts
from cases.log import checkpoints, compression, projections
from cases.log.reading import read
from cases.log.replay import rebuild
from cases.log.verifying import verify
from cases.log.writing import record
from cases.models import Case, Event
from sentry_site.db import sql
from tests.ledgers import escalated_case


@pytest.fixture
def case(db, settings, tmp_path, django_capture_on_commit_callbacks):
    settings.SENTRYDESK_HOME = tmp_path
    case = escalated_case()
    with django_capture_on_commit_callbacks(execute=True):
        checkpoints.seal()
    assert verify().problems == []
    return case


@contextmanager
def triggers_off():
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        yield cursor
        cursor.execute("SET LOCAL session_replication_role = origin")


def live_state():
    models = projections.projected_models()
    return {model: {row.pk: projections.columns_of(row) for row in model.objects.all()} for model in models}


@pytest.mark.parametrize("table", ["cases_event", "cases_checkpoint", "cases_transaction", "cases_alert", "cases_load"])
@pytest.mark.parametrize("statement", ["DELETE FROM {}", "TRUNCATE {}"])
def test_the_database_refuses_to_remove_history(case, table, statement):
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement.format(table))


def test_the_database_refuses_to_change_an_event(case):
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        Event.objects.update(actor="user:somebody")


def test_a_rebuild_equals_the_live_state(case):
    other = escalated_case()
    before, counts = live_state(), case_counts()
    Case.objects.filter(id=case.id).update(status="approved", risk=1)
    Case.objects.filter(id=other.id).delete()
    other.id, other.alert = uuid4(), "never raised"
    other.save()
    assert len(verify().problems) == 3
    rebuild()
    assert (live_state(), case_counts()) == (before, counts)
    assert verify().problems == []


@pytest.mark.parametrize(
    ("tampering", "found"),
    [
        ("UPDATE cases_event SET payload = replace(payload, 'escalate', 'auto_approve')", "was changed"),
        ("UPDATE cases_event SET payload = left(payload, -8) WHERE kind = 'case.finding_made'", "was changed"),
        ("UPDATE cases_event SET payload = payload || '?' WHERE kind = 'case.evidence_read'", "was changed"),
        ("UPDATE cases_event SET actor = 'user:somebody' WHERE sequence = 2", "was changed"),
        ("UPDATE cases_event SET at = at - interval '1 second' WHERE sequence = 2", "was changed"),
        ("DELETE FROM cases_event WHERE sequence = 3", "does not follow"),
        ("UPDATE cases_evidencequery SET sql = sql || ' LIMIT 0'", "SQL of evidence"),
        ("UPDATE cases_checkpoint SET heads = substring(heads from 53)", "Checkpoint 1 was changed"),
        ("DELETE FROM cases_checkpoint", "not in the database"),
    ],
)
def test_verify_log_catches_a_change_made_with_the_trigger_off(case, tampering, found):
    with triggers_off() as cursor:
        cursor.execute(tampering)
    with pytest.raises(CommandError, match="does not verify"):
        call_command("verify_log")
    assert any(found in problem for problem in verify().problems)


def test_a_checkpoint_shows_a_tail_that_was_cut_cleanly(case):
    *_, kept, cut = Event.objects.filter(stream_id=case.id).order_by("sequence")
    with triggers_off() as cursor:
        cursor.execute("DELETE FROM cases_event WHERE id = %s", [cut.id])
        cursor.execute(
            ("UPDATE cases_stream SET length = %s, head = %s WHERE id = %s"), [kept.sequence, kept.hash, case.id]
        )
    rebuild()
    assert [problem for problem in verify().problems if "signed in checkpoint" in problem] == verify().problems != []


def test_a_checkpoint_shows_a_stream_that_was_removed_whole(case):
    with triggers_off() as cursor:
        cursor.execute("DELETE FROM cases_event WHERE stream_id = %s", [case.id])
        cursor.execute("DELETE FROM cases_stream WHERE id = %s", [case.id])
    rebuild()
    [problem] = verify().problems
    assert str(case.id) in problem


def test_a_checkpoint_signed_with_another_key_is_refused(case, settings):
    settings.CHECKPOINT_KEY = "another"
    assert "another key" in verify().problems[0]


def test_an_event_cannot_enter_a_stream_of_another_kind(case):
    with pytest.raises(TypeError, match="does not belong"), transaction.atomic():
        record(case.id, KeyRevoked(key="k"), actor="system:tests")


def test_every_event_of_a_case_reads_back_and_describes_itself(case):
    events = read(case.id)
    assert all(event.payload.describe() for event in events)
    assert sum(isinstance(event.payload, FindingMade) for event in events) == 4


def test_findings_are_stored_compressed_and_read_as_json(case):
    findings = Event.objects.filter(kind=FindingMade.kind).values_list("payload", flat=True)
    [(stored,)] = sql.execute("SELECT sum(length(payload)) FROM cases_event WHERE kind = %s", [FindingMade.kind])
    assert all(payload.startswith('{"finding":') for payload in findings)
    assert stored < 0.7 * sum(map(len, findings))


def test_the_dictionary_that_stored_events_need_is_unchanged():
    assert sha256(compression.DICTIONARY).hexdigest().startswith("1e1792d0c68944c3")
