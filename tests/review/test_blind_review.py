import re

import pytest

from cases.accounts.api_keys import create_key
from cases.models import Decision, Outcome, Status
from review.actions import decisions
from review.actions.guards import ReviewError
from review.events import Action
from review.models import Need, QueueItem
from review.queue.selectors import is_blind
from tests.ledgers import ago, alert, investigate, load, payment, steady_history
from tests.review.cases import fresh, judged, sampled

OPPOSITES = [
    {"decision": Decision.AUTO_APPROVE, "risk": 3, "amount": 11},
    {"decision": Decision.AUTO_DECLINE, "risk": 97, "amount": 222_222},
]
FILTERS = ["", "status=approved", "status=declined", "decision=auto_decline", "min_risk=50", "min_amount=1000"]


def test_the_policys_share_of_automatic_verdicts_is_drawn(db, monkeypatch):
    draws = iter([0.019, 0.021])
    monkeypatch.setattr("review.queue.admission.draw", lambda: next(draws))
    drawn, _, escalated = judged(Decision.AUTO_APPROVE), judged(Decision.AUTO_DECLINE), judged()
    needs = dict(QueueItem.objects.values_list("pk", "need"))
    assert needs == {drawn.id: Need.BLIND_REVIEW, escalated.id: Need.DECISION}
    assert (drawn.decision, drawn.status) == (Decision.AUTO_APPROVE, Status.APPROVED)


def test_a_blind_review_is_an_outcome_and_changes_nothing_else(reviewer):
    case = sampled()
    assert not decisions.review_sample(case_id=case.id, action=Action.DECLINE, reason="A mule", reviewer=reviewer)
    after = fresh(case)
    assert (after.decision, after.status, after.closed_at) == (case.decision, case.status, case.closed_at)
    assert list(Outcome.objects.values_list("alert", "label", "source")) == [(case.alert, "fraud", "sample")]
    assert not is_blind(reviewer, case.id)


def test_a_blind_reviewer_sees_the_same_pages_whatever_the_verdict(reviewer, browsing):
    client, seen = browsing(reviewer), []
    for number, verdict in enumerate(OPPOSITES):
        case = sampled(account=f"acct{number}", id=f"alert{number}", **verdict)
        urls = [f"/cases/{case.id}{part}" for part in ("", "/tabs/activity", "/tabs/network", "/tabs/other-cases")]
        urls += [f"/{page}q=acct{number}&{one}" for page in ("cases?", "queue?view=blind&") for one in FILTERS]
        text = "".join(client.get(url).text for url in [*urls, f"/ledger/accounts/acct{number}"])
        assert case.reference in text
        varying = rf"{case.id}|{case.id.hex}|{case.reference}|(acct|alert|cct){number}|\w{{64}}|<time.*?>|>\d<"
        seen.append(re.sub(varying, "", text))
    assert seen[0] == seen[1]


def test_findings_evidence_and_trail_are_closed_to_a_blind_reviewer(reviewer, auditor, browsing, monkeypatch):
    monkeypatch.setattr("review.queue.admission.draw", lambda: 0.0)
    usual = payment("steady", "shop-1", 44, ago(minutes=1), "card", mcc="5411")
    load(transactions=[*steady_history("steady"), usual])
    [case] = investigate(alert("steady", transaction=usual["id"]))
    blind, sighted = browsing(reviewer), browsing(auditor)
    pattern = rf"/cases/{case.id}/(?:reasons/\d+/\d+|evidence/\w+|tabs/audit-trail|tabs/similar-cases)"
    urls = re.findall(pattern, sighted.get(case.get_absolute_url()).text)
    assert len(urls) > 6
    assert {(sighted.get(url).status_code, blind.get(url).status_code) for url in urls} == {(200, 404)}
    assert blind.post(f"/cases/{case.id}/trail").status_code == 404


def test_whoever_can_see_the_verdict_cannot_review_it(reviewer, colleague, compliance_admin, senior):
    case = sampled()
    with pytest.raises(ReviewError, match="awaits a blind review"):
        decisions.override_verdict(case_id=case.id, reason="To find out", reviewer=reviewer)
    decisions.unblind_case(case_id=case.id, reviewer=reviewer)
    create_key(name="reads verdicts", actor="system:tests", scopes=["read"], user=colleague)
    for user in (reviewer, colleague, compliance_admin):
        assert not is_blind(user, case.id)
        with pytest.raises(ReviewError, match="cannot review it blind"):
            decisions.review_sample(case_id=case.id, action=Action.APPROVE, reason="Fine", reviewer=user)
    assert is_blind(senior, case.id)
