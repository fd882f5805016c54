"""Opt-in: real models behind llama.cpp. This shows that the protocol and the guards work, not that a model judges well.

Install the `real-model` dependency group, and set SENTRYDESK_LLAMA_SERVER to the path of `llama-server`.
"""

import json
import os
from dataclasses import replace
from statistics import mean

import pytest

from agents.llm.events import AdviceGiven, FellBack, ModelCalled
from agents.llm.failures import Failure
from agents.llm.panel.routing import ADVISE, JUDGE
from agents.llm.probing import probe
from agents.policy.policy import Routing
from cases import jobs
from cases.ledger.labels import STUDY
from cases.lifecycle import intake
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Mode
from cases.log.reading import of_kind, read
from cases.models import Case, Decision
from evaluation.bank.demo import load_demo
from review.actions.decisions import decide_case
from review.events import Action
from sar.checker import Verdict
from sar.reports import events
from sar.reports.actions import DRAFT_JOB, start_report
from sar.reports.record import read_report
from sar.search.finding import Among, search
from sar.search.indexing import embed_waiting, unembedded
from sentry_site.accounts.roles import Role
from sentry_site.llm_settings import Endpoint
from tests import small_models
from tests.ledgers import alert, escalated_case, investigate, load, structured_cash
from tests.plugins.endpoint import judging

SERVER = os.environ.get("SENTRYDESK_LLAMA_SERVER")
pytestmark = [pytest.mark.skipif(not SERVER, reason="SENTRYDESK_LLAMA_SERVER is not set"), pytest.mark.django_db]


@pytest.fixture(scope="module")
def chat_url(tmp_path_factory):
    options = ["--jinja", "--ctx-size", "16384", "--parallel", "4"]
    with small_models.served(SERVER, small_models.CHAT, tmp_path_factory.mktemp("chat"), *options) as url:
        yield url


@pytest.fixture
def small_model(chat_url, settings, allow):
    settings.LANGUAGE_MODEL = Endpoint(chat_url, "SmolLM2-135M-Instruct", seconds=600, reply_tokens=350, tools=False)
    allow(deadline_seconds=3600)


def structuring_case():
    load(transactions=structured_cash("70031145", 4))
    return investigate(alert("70031145"))[0]


def test_check_finds_that_the_small_model_keeps_to_json_and_calls_no_tools(small_model):
    results = {one.what: one.result for one in probe()}
    assert (results["JSON answers"], results["Tool calls"][:2], results["Counts tokens"]) == ("yes", "no", "yes")


def test_cases_go_through_a_real_model(small_model):
    cases = [escalated_case(), structuring_case()]
    jobs.run_due_jobs(ADVISE)
    trace = [event for case in cases for event in read(case.id)]
    print(*(event.payload.describe() for event in trace if event.actor.startswith("model:")), sep="\n")
    assert all(event.payload.input_tokens and not event.payload.estimated for event in of_kind(ModelCalled, trace))
    assert {event.payload.failure for event in of_kind(FellBack, trace)} <= {Failure.PROTOCOL}
    assert any(event.payload.finding.mode is Mode.LANGUAGE_MODEL for event in of_kind(FindingMade, trace))
    assert of_kind(AdviceGiven, trace)
    assert {case.decision for case in Case.objects.all()} == {Decision.ESCALATE}


def test_report_goes_through_a_real_model(small_model, settings, user_with):
    # As a writer this model rambles until it is cut off, so a longer reply would only take longer.
    settings.LANGUAGE_MODEL = replace(settings.LANGUAGE_MODEL, reply_tokens=100)
    report = start_report(case=structuring_case(), officer=user_with(Role.REPORT_OFFICER))
    jobs.run_due_jobs(DRAFT_JOB)
    found = read_report(report.id)
    print(*(event.payload.describe() for event in found.run), sep="\n")
    assert {event.payload.role for event in of_kind(events.ModelCalled, found.run)} == {
        "compliance_specialist",
        "writer",
        "editor",
    }
    assert {one.failure for one in found.model_fallbacks} <= {Failure.PROTOCOL}
    assert "SmolLM2" in found.drafted_by
    unproven = [one for one in found.narrative.sentences.values() if one.check.verdict is not Verdict.VERIFIED]
    assert found.drafted
    assert not any("SmolLM2" in step.note and step.before for one in unproven for step in one.steps)


def test_search_by_real_embeddings_finds_notes_that_share_no_word_with_the_question(tmp_path, settings, reviewer):
    notes = {
        "romance scam": "She met a man on a dating site, fell in love, and wired him her savings.",
        "automobile purchase": "He bought a used car, and the dealer confirmed the price.",
        "phishing": "A fake text message tricked him into typing his password on a copied website.",
    }
    cases = {question: escalated_case() for question in notes}
    for question, case in cases.items():
        decide_case(case_id=case.id, action=Action.DECLINE, reason=notes[question], reviewer=reviewer)
        assert search(question, user=reviewer, among=Among.NOTES).hits == []
    with small_models.served(SERVER, small_models.EMBEDDING, tmp_path, "--embeddings") as url:
        settings.EMBEDDING_MODEL = Endpoint(url, "all-MiniLM-L6-v2", seconds=120)
        for _ in range(10):
            embed_waiting()
        assert not unembedded().exists()
        for question, case in cases.items():
            assert search(question, user=reviewer, among=Among.NOTES).hits[0].excerpt.case_id == case.id
        assert search("smurfing banknotes under the limit", user=reviewer).hits[0].document.title == "Structuring"


def test_full_panel_on_the_demo_bank_takes_at_most_3500_tokens(llm, allow):
    """Counts each request's messages and tools as JSON, and a scripted reply with two reasons."""
    tokenizer = small_models.tokenizer()

    def counting(asked):
        reply = judging()(asked)
        parts = (
            json.dumps([asked["messages"], asked["tools"]]),
            json.dumps(reply["choices"][0]["message"]["tool_calls"][0]["function"]),
        )
        sent, said = (len(tokenizer.encode(part).ids) for part in parts)
        return reply | {"usage": {"prompt_tokens": sent, "completion_tokens": said}}

    llm.model = counting
    allow(routing=Routing.EVERY_CASE, deadline_seconds=3600)
    load_demo()
    for kind in (STUDY, intake.INVESTIGATE, ADVISE, JUDGE):
        jobs.run_due_jobs(kind)
    calls = [of_kind(ModelCalled, read(case)) for case in Case.objects.values_list("id", flat=True)]
    tokens = [sum(event.payload.tokens for event in one) for one in calls]
    full = [count for count, one in zip(tokens, calls, strict=True) if len(one) >= 5]
    print(f"{len(tokens)} cases: {mean(tokens):.0f}; {len(full)} full panels: {mean(full):.0f}, most {max(tokens)}")
    assert len(full) > 50
    assert max(tokens) <= 3500
