from uuid import uuid4

import pytest
from rest_framework.test import APIClient

from agents.panel.reanalysis import DETAIL
from cases import jobs
from cases.accounts.api_keys import create_key
from cases.log.reading import read
from tests.ledgers import escalated_case, load, structured_cash
from tests.review.cases import LARGE, judged, sampled

APPROVE = {"action": "approve", "reason": "Confirmed by phone"}


def acting_as(user):
    secret = create_key(name="desk", actor="system:tests", scopes=["read", "decide"], user=user)[1]
    client = APIClient(headers={"Authorization": f"Bearer {secret}"})
    return lambda case, body: client.post(f"/api/review-queue/{getattr(case, 'id', case)}", body, format="json")


def test_the_queue_is_paged_and_filtered_and_holds_no_samples(api):
    cases = [judged(risk=risk) for risk in (90, 70, 50)]
    sampled()
    first = api.get("/api/review-queue?limit=2").json()
    second = api.get(first["next"]).json()
    assert [one["id"] for one in first["results"] + second["results"]] == [str(case.id) for case in cases]
    assert (second["next"], second["results"][0]["overdue"]) == (None, False)
    assert len(api.get("/api/review-queue?min_risk=60").json()["results"]) == 2
    assert api.get("/api/review-queue?view=mine").json()["results"] == []
    assert list(api.get("/api/review-queue?min_risk=high").json()["error"]["fields"]) == ["min_risk"]
    assert api.get("/api/review-queue?cursor=stale").status_code == 404


def test_a_key_without_a_reviewer_is_refused_before_any_lookup(api):
    assert {api.post(f"/api/review-queue/{one}", APPROVE).status_code for one in (judged().id, uuid4(), "no-id")} == {
        403
    }


def test_a_reviewers_key_decides_once(reviewer):
    case, post = judged(), acting_as(reviewer)
    answer = post(case, APPROVE).json()
    assert (answer["status"], answer["decision"], answer["need"]) == ("approved", "escalate", None)
    decided = read(case.id)[-1]
    assert (decided.actor.partition(" ")[0], decided.payload.reviewer) == ("key:desk", reviewer.username)
    assert [post(one, APPROVE).status_code for one in (case, sampled(), uuid4())] == [409, 409, 404]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"action": "approve"}, "reason"),
        ({"action": "delete", "reason": "x"}, "action"),
        ({"action": "request_detail", "specialist": "oracle"}, "specialist"),
    ],
)
def test_bad_input_names_its_field(reviewer, body, field):
    answer = acting_as(reviewer)(judged(), body)
    assert (answer.status_code, list(answer.json()["error"]["fields"])) == (400, [field])


def test_a_key_does_not_make_its_owner_a_second_person(senior, compliance_admin):
    case = judged(amount=LARGE)
    assert acting_as(senior)(case, APPROVE).json()["need"] == "confirmation"
    assert acting_as(senior)(case, {"action": "confirm"}).status_code == 409
    assert acting_as(compliance_admin)(case, {"action": "confirm"}).json()["status"] == "approved"


def test_a_request_for_detail_sees_todays_ledger(reviewer, browsing):
    case = escalated_case()
    load(transactions=structured_cash(case.account))
    body = {"action": "request_detail", "specialist": "transaction_pattern", "reason": "Any cash?"}
    assert acting_as(reviewer)(case, body).json()["status"] == "in_review"
    jobs.run_due_jobs(DETAIL)
    assert "structuring" in [reason.code for reason in read(case.id)[-1].payload.finding.reasons]
    assert "Looked again" in browsing(reviewer).get(case.get_absolute_url()).text
