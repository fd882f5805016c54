import pytest
from rest_framework.test import APIClient

from cases import jobs
from cases.accounts.api_keys import create_key, revoke_key
from cases.log.verifying import verify
from cases.models import Alert, ApiKey, Case, Customer, Job, Scope, Transaction
from tests.ledgers import ago, alert, payment


def test_the_same_alert_again_is_the_same_case(api):
    body = alert("a", transactions=[payment("a", "b", "10.50", ago(1))])
    first, second = api.post("/api/cases", body), api.post("/api/cases", body)
    assert (first.status_code, second.status_code) == (202, 202)
    assert first.json() == second.json() == {"id": str(Case.objects.get().id), "status": "pending"}
    assert Job.objects.filter(kind="investigate").count() == 1
    assert verify().problems == []


@pytest.mark.parametrize("change", [{"rule": "other"}, {"customers": [{"id": "c", "name": "Name"}]}])
def test_the_same_id_with_another_body_is_a_conflict(api, change):
    body = alert("a")
    api.post("/api/cases", body)
    response = api.post("/api/cases", body | change)
    assert response.status_code == 409
    assert "id" in response.json()["error"]["fields"]
    assert not Customer.objects.exists()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"raised_at": "yesterday"}, "raised_at"),
        ({"account": ""}, "account"),
        ({"account": {"a": {"b": 1}}}, "account"),
        ({"rule": "nul\x00"}, "rule"),
        ({"proxy": "maybe"}, "proxy"),
        ({"acount": "a"}, "acount"),
        ({"transactions": [payment("a", "b", "-1", ago())]}, "transactions[0].amount"),
        ({"transactions": [payment(None, None, "1", ago())]}, "transactions[0].from_account"),
        ({"links": "none"}, "links"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, change, field):
    response = api.post("/api/cases", alert("a", customers=[{"id": "c", "name": "Name"}]) | change)
    assert response.status_code == 400
    assert list(response.json()["error"]["fields"]) == [field]
    assert not any(model.objects.exists() for model in (Alert, Customer, Case))


@pytest.mark.parametrize("body", [b"{", b"[" * 100_000, b"\xff\xfe", b"[]", b'{"id": 1e999999999999999999999}', b""])
def test_a_body_that_is_no_alert_is_refused(api, body):
    assert api.post("/api/cases", body, content_type="application/json").status_code == 400


def test_limits_are_enforced(api, settings):
    assert api.post("/api/cases/batch", {"alerts": [{}] * 1001}).status_code == 400
    assert api.post("/api/cases", b" " * (10 * 2**20 + 1), content_type="application/json").status_code == 413
    settings.API_CALLS_A_MINUTE = 0
    response = api.get("/api/stats")
    assert response.status_code == 429
    assert int(response["Retry-After"]) <= 60


def test_a_json_number_is_stored_exactly(api):
    row = b'[{"id": "t", "occurred_at": "2026-01-01", "to_account": "007", '
    row += b'"amount": 0.123456789012345678, "currency": "eth"}]'
    assert api.post("/api/transactions", row, content_type="application/json").json() == {"new": 1, "repeated": 0}
    stored = Transaction.objects.get()
    assert (str(stored.amount), stored.to_account, stored.currency) == ("0.123456789012345678", "007", "ETH")


def test_a_batch_answers_each_alert_in_order_and_keeps_nothing_of_a_bad_one(api):
    shared = payment("a", "b", 10, ago(1))
    good, clash = alert("a", transactions=[shared]), alert("a", transactions=[shared | {"amount": "11"}])
    alerts = [good, {"id": "x"}, clash, good, good | {"rule": "changed"}, alert("b")]
    results = api.post("/api/cases/batch", {"alerts": alerts}).json()["results"]
    codes = [result.get("error", {}).get("code") for result in results]
    assert codes == [None, "invalid", "conflict", None, "conflict", None]
    assert results[0] == results[3]
    assert set(Alert.objects.values_list("id", flat=True)) == {good["id"], alerts[-1]["id"]}
    assert Transaction.objects.get().amount == 10


def test_a_case_shows_its_verdict_findings_and_trace(api):
    case_id = api.post("/api/cases", alert("a")).json()["id"]
    assert api.get(f"/api/cases/{case_id}").json()["decision"] is None
    jobs.run_due_jobs("investigate")
    case = api.get(f"/api/cases/{case_id}").json()
    assert (case["decision"], case["status"], len(case["findings"])) == ("escalate", "in_review", 4)
    trace = api.get(f"/api/cases/{case_id}/trace").json()
    assert [event["sequence"] for event in trace] == list(range(1, len(trace) + 1))
    assert trace[0]["actor"] == ApiKey.objects.get().actor
    assert "case.verdict_reached" in [event["kind"] for event in trace]
    assert api.get("/api/stats").json().items() >= {"submitted": 1, "decided": 1, "escalate": 1}.items()


def test_the_list_pages_through_every_case_once_and_filters(api):
    api.post("/api/cases/batch", {"alerts": [alert(f"account-{n % 2}") for n in range(7)]})
    seen, url = [], "/api/cases?limit=2&account=account-0"
    while url:
        page = api.get(url).json()
        seen, url = seen + [case["id"] for case in page["results"]], page["next"]
    assert len(seen) == len(set(seen)) == 4
    assert "status" in api.get("/api/cases?status=lost").json()["error"]["fields"]


def test_keys_are_hashed_scoped_and_revocable(db):
    key, secret = create_key(name="reader", scopes=[Scope.READ], actor="system:tests")
    client = APIClient()
    assert client.get("/api/stats").status_code == 401
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    assert client.get("/api/stats").status_code == 200
    assert client.post("/api/cases", alert("a"), format="json").status_code == 403
    assert secret not in str(ApiKey.objects.values().get())
    revoke_key(key=key, actor="system:tests")
    assert client.get("/api/stats").status_code == 401


def test_the_schema_and_its_page_need_no_key(client):
    assert b"/api/cases/batch" in client.get("/api/schema").content
    assert client.get("/api/docs").status_code == 200


def test_a_list_skips_no_case_of_a_batch_while_those_already_read_leave_it(api):
    sent = api.post("/api/cases/batch", {"alerts": [alert("a") for _ in range(7)]}).json()["results"]
    seen, url = [], "/api/cases?status=pending&limit=2"
    while url:
        page = api.get(url).json()
        seen, url = seen + [case["id"] for case in page["results"]], page["next"]
        Case.objects.filter(id__in=seen).update(status="approved")
    assert sorted(seen) == sorted(case["id"] for case in sent)
