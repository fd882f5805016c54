import pytest

from cases.accounts.api_keys import ACCESS_STREAM
from cases.exports import lists
from cases.log.reading import read
from cases.models import Decision
from review.investigations.gathering import open_investigation
from sentry_site.db.paging import PAGE_SIZE
from tests.review.cases import decide, judged, sampled
from tests.review.lists import exported

FORMULA = '=HYPERLINK("x");@SUM(1)\n+1'


def test_an_export_holds_every_page_of_the_filtered_list_and_is_logged(reviewer, browsing):
    wanted = [judged(rule="Cash", risk=80) for _ in range(PAGE_SIZE + 1)]
    judged(rule="Cash", risk=40), judged(risk=80)
    rows = exported(browsing(reviewer), "/cases?rule=Cash&min_risk=50")
    assert [row["case"] for row in rows] == [str(case.id) for case in reversed(wanted)]
    event = read(ACCESS_STREAM)[-1]
    assert (event.actor, event.payload.what) == (reviewer.actor, "51 rows of cases (rule Cash; min_risk 50)")


def test_text_is_inert_in_every_export(compliance_admin, user_with, browsing):
    decide(judged(account="-2+3"), compliance_admin, reason=FORMULA)
    open_investigation(case_ids=[judged(account="@own").id], title="=1+1", investigator=compliance_admin)
    user_with(name="+plus")
    for url in ("/queue", "/cases", "/investigations", "/dashboard/decisions", "/exports/admin/sentry_site/user"):
        cells = [cell for row in exported(browsing(compliance_admin), url) for cell in row.values()]
        assert any(cell.startswith("'") for cell in cells), url
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells), url


def test_an_export_gives_no_blind_verdict_away(reviewer, browsing):
    for decision in (Decision.AUTO_APPROVE, Decision.AUTO_DECLINE):
        sampled(decision)
    for row in exported(browsing(reviewer), "/cases"):
        assert {row[name] for name in ("verdict", "risk", "amount", "headline", "closed_at")} == {""}
        assert row["status"] == "In blind review"
    queued = exported(browsing(reviewer), "/queue?view=blind")
    assert [row["risk"] + row["amount"] + row["headline"] for row in queued] == ["", ""]
    assert exported(browsing(reviewer), "/cases?decision=auto_approve") == []


@pytest.mark.parametrize(
    ("url", "body"), [("/ledger/transactions.csv", {"account": "a", "since": "0001-01-01"}), ("/cases?since=x", {})]
)
def test_a_bad_date_is_named_on_a_page_of_the_product(reviewer, browsing, url, body):
    page, toast = (browsing(reviewer).post(url, body, headers=headers) for headers in ({}, {"X-Download": "1"}))
    assert (page.status_code, toast.status_code) == (409, 409)
    assert "from: enter a" in toast.text.lower()
    assert toast.text in page.text
    assert "<nav" in page.text


def test_too_long_a_list_is_refused_and_not_cut(reviewer, browsing, monkeypatch):
    monkeypatch.setitem(lists.export_list.__kwdefaults__, "most", 1)
    judged(), judged()
    assert "at most 1 rows" in browsing(reviewer).post("/cases").text


def test_an_admins_list_is_exported_with_its_search_and_no_other_filter(compliance_admin, user_with, browsing):
    user_with(name="ida")
    client = browsing(compliance_admin)
    [row] = exported(client, "/exports/admin/sentry_site/user?q=ida")
    assert "ida" in row.values()
    assert not any("<" in cell for cell in row.values())
    assert client.post("/exports/admin/sentry_site/user?password__startswith=p").status_code == 400
    assert client.post("/exports/admin/cases/customer").status_code == 404
