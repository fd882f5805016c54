import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from cases.api import group_commit
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.models import Case, Load
from tests.ledgers import alert


@pytest.fixture
def together(committing_db, request):
    """Submits each alert from a thread of its own, so that they form one group."""

    def together(bodies):
        groups = group_commit._groups_of(request.node.name, False)
        groups.callers, groups.expected_until = len(bodies), time.monotonic() + 60

        def submit(body):
            try:
                return groups.submit(intake.Submission(ALERTS.clean(body)))
            except ValueError as error:
                return error
            finally:
                connection.close()

        with ThreadPoolExecutor(len(bodies)) as pool:
            return list(pool.map(submit, bodies))

    return together


def test_alerts_that_come_together_share_a_commit_and_each_gets_its_own_answer(together):
    bodies = [alert(f"a{n}") for n in range(8)]
    assert [one.id for one in together(bodies)] == [intake.case_id(body["id"]) for body in bodies]
    assert (Case.objects.count(), Load.objects.count()) == (8, 1)
    answers = together([bodies[0], bodies[1] | {"rule": "changed"}, alert("new")])
    assert [type(one) for one in answers] == [intake.Accepted, intake.Refused, intake.Accepted]


def test_an_alert_that_raises_fails_no_other(together, monkeypatch):
    def submit(submissions, store=intake.submit, **options):
        if any(one.alert.account == "poison" for one in submissions):
            raise ValueError
        return store(submissions, **options)

    monkeypatch.setattr(intake, "submit", submit)
    answers = together([alert("a"), alert("poison"), alert("b")])
    assert [type(one) for one in answers] == [intake.Accepted, ValueError, intake.Accepted]
    assert Case.objects.count() == 2
