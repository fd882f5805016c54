"""Reports drafted with a scripted model."""

import re

import pytest

from agents.llm.failures import Failure
from agents.models import ModelUsage, Purpose
from cases import jobs
from cases.lifecycle.findings import Mode
from cases.log.reading import read
from cases.models import Job
from sar.checker import Verdict
from sar.reports import events
from sar.reports.actions import DRAFT_JOB, start_report
from sar.reports.record import read_report
from sentry_site.accounts.roles import Role
from tests.ledgers import ago, alert, investigate, load, payment, steady_history, structured_cash
from tests.plugins.endpoint import refusal

ACCOUNT = "70031145"


@pytest.fixture
def case(db):
    wires = [payment(ACCOUNT, "88120455", 30_000, ago(hours=n), memo="for tobias wrenfield") for n in (1, 2)]
    customer = {"id": "CUST-88213", "name": "Marisol Quenneville", "tax_id": "078-05-1120", "born_on": "1971-02-17"}
    load(
        customers=[customer | {"address": "1822 Larkspur Hollow", "city": "Duluth", "occupation": "Florist"}],
        accounts=[{"id": ACCOUNT, "customer": "CUST-88213"}, {"id": "88120455", "holder": "okonkwo imports"}],
        transactions=[*steady_history(ACCOUNT, 10), *structured_cash(ACCOUNT), *wires],
    )
    return investigate(alert(ACCOUNT))[0]


@pytest.fixture
def draft(case, user_with):
    def run():
        report = start_report(case=case, officer=user_with(Role.REPORT_OFFICER))
        jobs.run_due_jobs(DRAFT_JOB)
        return read_report(report.id)

    return run


def role_of(asked):
    return re.search("compliance|write|edit", asked["messages"][0]["content"])[0]


def rewording(write=None, edit=None, again=None, typologies=()):
    """A model that passes each sentence through its role's function, or through `again` once it has been refused."""

    def model(asked):
        if (role := role_of(asked)) == "compliance":
            return asked.answer({"reason": "The deposits stay under the threshold.", "typologies": list(typologies)})
        change = (again if "It was refused" in asked.text else None) or {"write": write, "edit": edit}[role] or str
        facts = re.findall(r"^(\d+)\. (.+)$", asked.material, re.MULTILINE)
        return asked.answer({"changes": [{"replaces": [int(n)], "text": change(text)} for n, text in facts]})

    return model


def inflated(text):
    return re.sub(r"\$[\d,.]*\d", "$123,456.78", text)


def reworded(text):
    return text.replace("totaling", "amounting to")


def text_of(found):
    return " ".join(sentence.text for sentence in found.narrative.sentences.values())


def test_verified_wording_of_the_model_is_used_and_says_where_it_came_from(llm, draft):
    llm.model = rewording(write=reworded)
    found = draft()
    own = [one for one in found.narrative.sentences.values() if "amounting to" in one.text]
    assert own
    assert all(one.check.verdict is Verdict.VERIFIED and "scripted-1" in repr(one.steps) for one in own)
    assert "Marisol Quenneville" in text_of(found)
    assert found.get(events.Written).mode is Mode.LANGUAGE_MODEL
    assert found.drafted_by == "rules and the language model scripted-1"
    assert all("Structuring is dividing cash" in one.text for one in llm.requests if role_of(one) == "write")


@pytest.mark.parametrize("role", ["write", "edit"])
def test_invented_amount_goes_back_once_and_never_reaches_the_report(llm, draft, role):
    llm.model = rewording(**{role: inflated})
    found = draft()
    assert "123,456" not in repr(found.events)
    assert "$74,880" in text_of(found)
    first, again = (
        [one for one in llm.requests if role_of(one) == role and ("refused" in one.text) == sent]
        for sent in (False, True)
    )
    assert 0 < len(again) <= len(first)
    assert "the ledger has" in again[0].text


def test_sentence_mended_at_the_second_attempt_is_used(llm, draft):
    llm.model = rewording(write=inflated, again=reworded)
    assert "amounting to" in text_of(draft())


@pytest.mark.parametrize(
    "said",
    [
        "The activity appears innocent.",
        "The account holder is NAME_99.",
        "The institution's records show no earlier report.",
    ],
)
def test_model_cannot_replace_facts_with_an_opinion_a_stranger_or_another_truth(llm, draft, said):
    llm.model = rewording(write=lambda text: said)
    found = draft()
    assert found.get(events.Written).by_model == 0 < found.get(events.Written).unverified


def test_model_cannot_hang_its_own_view_on_a_true_sentence(llm, draft):
    llm.model = rewording(write=lambda text: f"{text[:-1]}, which appears consistent with money laundering.")
    assert "money laundering" not in text_of(draft())


def test_typology_that_only_the_model_sees_is_suggested_and_not_filed(llm, draft):
    llm.model = rewording(typologies=["terrorist_financing"])
    classified = draft().get(events.Classified)
    assert classified.suggested == ("terrorist_financing",)
    assert "structuring" in classified.typologies
    assert 701 not in classified.filing.codes


def test_requests_for_a_report_hold_no_identifier(llm, draft):
    llm.model = rewording(write=inflated, edit=lambda text: text.replace("NAME_1", "NAME_2"))
    draft()
    sent = llm.everything_sent.lower()
    secrets = f"{ACCOUNT} 88120455 cust-88213 marisol quenneville 078-05 1971 larkspur 1822 duluth okonkwo tobias"
    assert [secret for secret in secrets.split() if secret in sent] == []


def test_outage_leaves_the_rule_based_draft_after_one_call_and_no_trace_on_the_case(llm, case, draft):
    llm.model, before = refusal(503), len(read(case.id))
    found = draft()
    assert found.drafted
    assert found.drafted_by == "rules alone"
    assert [one.failure for one in found.model_fallbacks] == [Failure.SERVER]
    assert len(llm.requests) == 1
    assert len(read(case.id)) == before
    assert [row.purpose for row in ModelUsage.objects.all()] == [Purpose.REPORTS]


def test_draft_whose_worker_was_killed_goes_on_without_the_model(llm, case, user_with):
    report = start_report(case=case, officer=user_with(Role.REPORT_OFFICER))
    Job.objects.filter(kind=DRAFT_JOB).update(attempts=1)
    jobs.run_due_jobs(DRAFT_JOB)
    found = read_report(report.id)
    assert (found.drafted, found.model_fallbacks[0].failure, llm.requests) == (True, Failure.INTERRUPTED, [])
