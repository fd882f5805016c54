import pytest

from agents.models import Precedent
from cases.jobs import run_due_jobs
from cases.models import Case, Event, Outcome, Transaction
from evaluation.bank.demo import load_demo
from evaluation.models import BankCase
from sentry_site.accounts.roles import Role
from tests.ledgers import load, steady_history


@pytest.fixture
def demo(db):
    return load_demo(cases=20, history=3)


def test_demo_loads_once_and_opens_no_case_for_history(db):
    loaded = load_demo(cases=50, history=3)
    stored = Transaction.objects.count(), Event.objects.count()
    assert load_demo(cases=50, history=3) is None
    assert (Transaction.objects.count(), Event.objects.count()) == stored
    assert Case.objects.filter(synthetic=True).count() == Case.objects.count() == loaded.submitted > 0
    assert BankCase.objects.count() == loaded.submitted + loaded.waiting >= 50
    assert Outcome.objects.count() == Precedent.objects.count() == 3


def test_invented_outcomes_are_kept_out_of_a_ledger_that_holds_other_data(db):
    load(transactions=steady_history("real"))
    assert load_demo(cases=4, history=3).history == 0
    assert not Outcome.objects.exists()


def test_a_reviewer_submits_a_demo_case_and_is_taken_to_it(demo, client, reviewer, api):
    entry = BankCase.objects.filter(held_back=True).first()
    client.force_login(reviewer)
    assert f'action="/demo/{entry.alert}"' in client.get("/demo").text

    first, again = (client.post(f"/demo/{entry.alert}") for _ in range(2))
    run_due_jobs("investigate")

    case = Case.objects.get(alert=entry.alert)
    assert first.url == again.url == case.get_absolute_url()
    assert case.synthetic
    assert Event.objects.get(stream=case.id, sequence=1).actor == reviewer.actor
    assert f"Open case {case.reference}" in client.get("/demo").text
    listed = {row["alert"]: row for row in api.get("/api/case-bank").json()["results"]}
    assert (listed[entry.alert]["case"], listed[entry.alert]["decision"]) == (str(case.id), case.decision)


def test_a_listed_submission_is_accepted_by_the_intake_api(demo, api):
    waiting = next(row for row in api.get("/api/case-bank").json()["results"] if row["case"] is None)
    assert waiting["synthetic"] is True
    assert api.post("/api/cases", waiting["submission"]).status_code == 202


def test_an_auditor_cannot_submit_and_an_empty_demo_says_how_to_load_it(client, user_with):
    client.force_login(user_with(Role.AUDITOR))
    assert "up --demo" in client.get("/demo").text
    assert client.post("/demo/SYN-A1").status_code == 403
