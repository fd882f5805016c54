"""What is proposed for an investigation, its page, and its API."""

import pytest
from rest_framework.test import APIClient

from cases.accounts.api_keys import create_key
from cases.models import Decision, Scope
from review.investigations import gathering
from review.investigations.proposed_roles import contents_of
from review.investigations.related import related_to
from review.investigations.selectors import cases_in, current
from tests.ledgers import ago, load, payment
from tests.review.cases import judged, pointing_to, sampled
from tests.review.test_case_page import words
from tests.review.test_investigations import opened
from tests.review.test_pages import MARKUP, fragments


def proposed_with(case):
    contents = contents_of([case])
    related = related_to([case], contents.parties, contents.transactions)
    return {other.account: one.why for one in related.connections for other in one.cases}


def link(account, kind, value):
    return {"account": account, "kind": kind, "value": value, "seen_at": ago(9)}


def test_a_customers_cases_a_ring_and_a_chain_of_money_are_proposed(db):
    load(
        accounts=[{"id": one, "customer": "C1", "holder": "Ada"} for one in ("own", "savings")],
        links=[
            link("own", "device", "d1"),
            link("sharer", "device", "d1"),
            link("own", "ip", "1"),
            link("isp", "ip", "1"),
        ],
        transactions=[
            *(payment("own", "next", 5000, ago(3)), payment("next", "last", 4900, ago(2))),
            *(payment("own", "friend", 20, ago(2)), payment("own", "shop", 900, ago(2), "card")),
            *(payment("own", "no-case", 5000, ago(3)), payment("no-case", "beyond", 5000, ago(2))),
            *(payment(payer, "utility", 400, ago(2)) for payer in ("own", *map(str, range(40)))),
            payment("own", "blind", 5000, ago(3)),
        ],
    )
    case = judged(account="own", customer="C1")
    for account in ("savings", "sharer", "isp", "next", "last", "friend", "shop", "beyond", "utility"):
        judged(account=account)
    sampled(Decision.AUTO_DECLINE, account="blind")
    assert proposed_with(case) == {
        "savings": "Same customer",
        "sharer": "Has the same device as Ada",
        "next": "Was paid $5,000 by Ada",
        "last": "Was paid $4,900 by next",
    }


def test_another_victim_of_the_same_scammer_is_proposed(db):
    rows = [payment(victim, "scammer", 3000, ago(2)) for victim in ("first", "second")]
    load(transactions=rows)
    judged(account="second")
    case = pointing_to("growing_payments", rows[:1], account="first")
    assert proposed_with(case) == {"second": "Paid $3,000 to scammer"}


def test_a_case_offers_the_open_investigation_that_it_may_belong_to(ring, reviewer, browsing):
    investigation, client = opened(reviewer, ring.first), browsing(reviewer)
    assert f"{investigation.get_absolute_url()}/gather" in client.get(f"/cases/{ring.second.id}/related").text
    other = opened(reviewer, ring.second)
    assert f'value="{other.id}"' in client.get(f"{investigation.get_absolute_url()}/related").text
    assert "No investigation has" in client.post(f"{investigation.get_absolute_url()}/merge", {"other": "0" * 8}).text
    client.post(f"{investigation.get_absolute_url()}/merge", {"other": f" {other.reference} "})
    assert client.get(other.get_absolute_url()).url == investigation.get_absolute_url()


def test_a_second_click_opens_no_second_investigation(reviewer, browsing):
    url, client = f"/cases/{judged().id}/investigate", browsing(reviewer)
    assert client.post(url).url == client.post(url).url


def test_a_case_or_an_investigation_is_named_by_its_reference_or_its_address(reviewer, browsing):
    investigation, client = opened(reviewer, judged()), browsing(reviewer)
    url, cases = investigation.get_absolute_url(), [judged() for _ in range(3)]
    assert client.post(f"{url}/gather", {"case": f"{cases[0]} and {cases[1]}"}).status_code == 409
    client.post(f"{url}/gather", {"case": f"{cases[0]}."})
    client.post(f"{url}/gather", {"case": f"https://desk.example{cases[1].get_absolute_url()}?q=12345678"})
    client.post(f"{url}/merge", {"other": f"https://desk.example{opened(reviewer, cases[2]).get_absolute_url()}"})
    assert set(cases) < set(cases_in(investigation))


def test_all_who_have_no_role_get_one_at_once_but_not_from_a_stale_page(ring, reviewer, browsing):
    investigation, client = opened(reviewer, ring.first), browsing(reviewer)
    url, before = investigation.get_absolute_url(), investigation.parties
    gathering.gather(investigation_id=investigation.id, names=["Ann", "Bo"], investigator=reviewer)
    assert "All 2 without a role" in client.get(url).text
    assert (
        client.post(f"{url}/missing-roles", {"role": "victim", "revision": investigation.revision}).status_code == 409
    )
    client.post(f"{url}/missing-roles", {"role": "victim", "revision": current(investigation.id).revision})
    *others, ann, bo = current(investigation.id).parties
    assert (others, {(party.role, party.confirmed) for party in (ann, bo)}) == (before, {("victim", True)})


def test_the_trail_says_which_case_and_transaction_were_removed(ring, reviewer, browsing):
    investigation, client = opened(reviewer, ring.first, case := judged()), browsing(reviewer)
    url, row = investigation.get_absolute_url(), investigation.transactions[0]
    client.post(f"{url}/remove", {"case_ids": case.id, "transactions": row})
    assert f"case {case.reference} and transaction {row}." in words(client.get(f"{url}/history"))


def test_a_node_is_expanded_and_what_it_shows_is_added(ring, reviewer, browsing):
    load(transactions=[payment("collector", "boss", 700, ago(hours=n + 1)) for n in range(2)])
    investigation, client = opened(reviewer, ring.first, ring.second), browsing(reviewer)
    url = investigation.get_absolute_url()
    assert "boss" not in client.get(f"{url}/network").text
    assert "$1,400 in 2 transactions" in client.get(f"{url}/network?expand=collector").text
    client.post(f"{url}/gather-node?kind=account&key=boss&expand=collector")
    client.post(f"{url}/gather", {"accounts": "boss", "names": ["", "Kim  Doe"]})
    assert [party.name for party in current(investigation.id).parties][-2:] == ["boss", "Kim Doe"]
    timeline = words(client.get(f"{url}/timeline"))
    assert "6 transactions" in timeline
    assert "In $1,600 (2) Out $1,500 (1) $2,250 (3)" in timeline
    assert timeline.index("$900") < timeline.index("$850") < timeline.rindex("$700") < timeline.index("Alert")


def test_markup_stays_text_on_an_investigations_pages(reviewer, auditor, browsing):
    rows = [payment(MARKUP, f"{MARKUP}2", 900, ago(2), memo=MARKUP, branch=MARKUP)]
    load(transactions=rows, accounts=[{"id": MARKUP, "holder": MARKUP}])
    case = pointing_to("growing_payments", rows, account=MARKUP)
    investigation = gathering.open_investigation(case_ids=[case.id], title=MARKUP, investigator=reviewer)
    gathering.gather(investigation_id=investigation.id, names=[MARKUP], investigator=reviewer)
    gathering.add_note(investigation_id=investigation.id, text=MARKUP, author=reviewer)
    judged(account=f"{MARKUP}2")
    for user in (reviewer, auditor):
        pages = {}
        for url in (investigation.get_absolute_url(), "/investigations", "/queue", f"/cases/{case.id}/related"):
            pages |= fragments(browsing(user), url)
        assert sum("&lt;img src=x" in html for html in pages.values()) > 8
        assert [url for url, html in pages.items() if "<img src=x" in html] == []


def test_an_investigation_that_has_lost_everything_still_opens(reviewer, browsing):
    investigation = opened(reviewer, case := judged())
    gathering.remove(investigation_id=investigation.id, case_ids=[case.id], investigator=reviewer)
    assert (
        "0 parties" in fragments(browsing(reviewer), investigation.get_absolute_url())[investigation.get_absolute_url()]
    )


@pytest.fixture
def as_reviewer(reviewer):
    client = APIClient()
    client.default_format = "json"
    _, secret = create_key(name="desk", actor="system:tests", user=reviewer, scopes=[Scope.READ, Scope.DECIDE])
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    return client


def test_an_investigation_is_worked_through_the_api(ring, as_reviewer, api):
    made = as_reviewer.post("/api/investigations", {"cases": [str(ring.first.id)], "title": "Ring"})
    assert (made.status_code, made.json()["parties"][0]["role"]) == (201, "subject")
    url = f"/api/investigations/{made.json()['id']}"
    assert api.get("/api/review-queue").json()["results"][0].keys() >= {"team", "investigation"}
    for body, status in (
        ({"action": "add", "cases": [str(ring.second.id)]}, 200),
        ({"action": "decline"}, 400),
        ({"action": "decline", "reason": "Mules"}, 409),
        ({"action": "set_role", "party": "customer M1", "role": "unwitting"}, 200),
        ({"action": "confirm_roles", "revision": 1}, 409),
        ({"action": "confirm_roles"}, 200),
        ({"action": "note", "text": "Spoke to both"}, 200),
        ({"action": "decline", "reason": "Mules", "typology": "mule"}, 200),
    ):
        assert as_reviewer.post(url, body).status_code == status, body
    closed = api.get(url).json()
    assert (closed["stage"], closed["action"], closed["parties"][0]["role"]) == ("closed", "decline", "unwitting")
    assert closed["cases"] == [str(case.id) for case in cases_in(current(closed["id"]))]
    assert api.get(f"{url}/trace").json()[-1]["actor"].startswith("key:")
    filters = ("customer=M2", "customer=none", f"case={ring.first.id}", "stage=open")
    assert [len(api.get(f"/api/investigations?{one}").json()["results"]) for one in filters] == [1, 0, 1, 0]
    assert api.get("/api/investigations/nothing").status_code == 404
