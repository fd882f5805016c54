import csv
import re
from datetime import timedelta
from html import unescape

import psycopg
import pytest
from django.db import connection
from django.utils import timezone

from cases import jobs
from cases.ledger.labels import STUDY
from review.actions import decisions
from review.actions.notes import add_note
from review.events import Action
from review.search.indexing import catch_up
from sentry_site.presentation import slots
from sentry_site.presentation.navigation import links_for
from tests.ledgers import ago, alert, investigate, load, payment, steady_history, structured_cash
from tests.review.cases import decide, judged, sampled

MARKUP = '=1+1"><img src=x onerror=alert(1)>'
MOST_QUERIES = 30
COUNTED = (
    "/queue",
    "/queue?q=Rowan",
    "/cases",
    "/dashboard",
    "/dashboard/decisions",
    "/find?q=Rowan",
    "/notices",
    "/requests",
    "/customers/C1",
    "/ledger/transactions?account=own",
    "/cases/{}",
    "/cases/{}/tabs/activity",
    "/cases/{}/tabs/network",
    "/cases/{}/tabs/similar-cases",
    "/cases/{}/tabs/other-cases",
    "/cases/{}/tabs/audit-trail",
    "/cases/{}/node?kind=account&key=payee",
    "/cases/{}/related",
    "/investigations",
    "/ledger/accounts/payee",
    "/admin/review/queueitem/{}/change/",
)


def structuring_case(name="Rowan Vale", account="own", customer="C1", **more):
    paid = payment(account, "payee", 7000, ago(minutes=5), memo=more.pop("memo", None))
    load(
        customers=[{"id": customer, "name": name, "occupation": name, "tax_id": "123-45-6789"}],
        accounts=[{"id": account, "customer": customer}, {"id": "payee", "holder": name}],
        transactions=[*steady_history(account), *structured_cash(account), paid],
        links=[{"account": one, "kind": "device", "value": name, "seen_at": ago(9)} for one in (account, "sharer")],
    )
    return investigate(alert(account, transaction=paid["id"], **more))[0]


def fragments(client, url):
    """The page, and every tab, reason, piece of evidence and node that can be opened from it."""
    pages, waiting = {}, [url]
    while waiting:
        answer = client.get(url := waiting.pop(), follow=True)
        assert answer.status_code == 200, url
        pages[url] = answer.text
        waiting += {unescape(one) for one in re.findall('(?:hx-get|data-url)="(/[^"]+)"', answer.text)} - {*pages}
    return pages


def test_a_reason_opens_its_sql_and_its_rows(reviewer, browsing):
    case, client = structuring_case(), browsing(reviewer)
    html = client.get(case.get_absolute_url()).text
    assert all(words in html for words in ("$7,000", "Why it was escalated", "Ask where the cash came from"))
    evidence = client.get(re.search(r'hx-get="([^"]+/reasons/[^"]+)"', html)[1]).text
    assert "8 cash deposits" in evidence
    assert evidence.count('<tr class="marked">') == 8
    assert all(words in evidence for words in ("FROM transactions_at(:position)", ":as_of", "Same rows as when"))


def test_the_precedents_tab_says_how_like_cases_ended(reviewer, browsing):
    earlier = structuring_case(account="first", customer="C0")
    decide(earlier, reviewer, Action.DECLINE, "Takings hidden from tax")
    jobs.run_due_jobs(STUDY)
    [case] = investigate(alert("first", raised_at=(timezone.now() + timedelta(seconds=1)).isoformat()))
    html = browsing(reviewer).get(f"/cases/{case.id}/tabs/similar-cases").text
    assert all(words in html for words in (earlier.reference, ">Suspicious<", "A reviewer", "Takings hidden from tax"))


def test_markup_stays_text_on_every_page(reviewer, senior, browsing):
    case = structuring_case(MARKUP, account=MARKUP, customer=f"a/{MARKUP}", memo=MARKUP, rule=MARKUP, device=MARKUP)
    add_note(case_id=case.id, text=MARKUP, author=reviewer)
    decide(case, reviewer, reason=MARKUP)
    decisions.reopen_case(case_id=case.id, reason=MARKUP, reviewer=senior)
    client = browsing(senior)
    pages = fragments(client, case.get_absolute_url())
    customer = re.search('href="(/ledger/accounts/%3D[^"]+)"', pages[case.get_absolute_url()])[1]
    for url in ("/queue", "/cases", customer):
        pages |= fragments(client, url)
    assert sum("&lt;img src=x" in html for html in pages.values()) > 12
    assert [url for url, html in pages.items() if "<img src=x" in html] == []


def test_the_export_keeps_the_filters_and_runs_no_formula(reviewer, browsing):
    structuring_case("@SUM(A1)", memo=MARKUP)
    answer = browsing(reviewer).post(
        "/ledger/transactions.csv", {"account": "own", "direction": "out", "min_amount": 99}
    )
    [row] = csv.DictReader(answer.content.decode("utf-8-sig").splitlines())
    assert (row["memo"], row["to_name"], row["amount"]) == (f"'{MARKUP}", "'@SUM(A1)", "7000")


def test_the_transaction_table_pages_through_every_row_once(reviewer, browsing):
    rows = [payment(*pair, 5, ago(n // 9)) for n in range(20) for pair in (("a", "b"), ("x", "a"), ("b", None))]
    load(transactions=rows)
    pages = fragments(browsing(reviewer), "/ledger/transactions?account=a&account=b")
    assert sorted(re.findall(r">(T\d+)<", "".join(pages.values()))) == sorted(row["id"] for row in rows)


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("channel=cash", 8),
        ("direction=in", 8),
        ("words=ROWAN", 1),
        ("words=rent", 1),
        ("status=declined", 0),
        ("since=2026-05-31&until=2026-05-31", 2),
    ],
)
def test_the_transaction_table_filters(reviewer, browsing, query, count):
    structuring_case(memo="Rent")
    assert len(re.findall(r">T\d+<", browsing(reviewer).get(f"/ledger/transactions?account=own&{query}").text)) == count


def test_bad_input_is_named_and_breaks_no_page(reviewer, browsing):
    case, client = judged(), browsing(reviewer)
    for url in (
        "/queue?min_risk=NaN",
        "/cases?since=9999-12-31&q=%00",
        "/ledger/transactions?account=a&until=0001-01-01",
    ):
        assert re.search("errorlist|notice bad", client.get(url).text), url
    for url in ("/queue?cursor=x", "/ledger/transactions?account=%00"):
        assert client.get(url).status_code == 400
    for url in ("/customers/nobody", "/customers/a%00", "/ledger/accounts/none", f"/cases/{case.id}/reasons/2/0"):
        assert client.get(url).status_code == 404
    for body in (
        {"action": "approve"},
        {"action": "x", "reason": "y"},
        {"action": "approve", "reason": "y", "role": "z"},
    ):
        assert client.post(f"/cases/{case.id}/decide", body).status_code == 409


def test_each_page_makes_a_fixed_number_of_queries(compliance_admin, browsing, monkeypatch):
    # Panels of other apps answer for their own queries.
    monkeypatch.setattr(
        slots, "_panels", [one for one in slots._panels if one.context.__module__.startswith("review.")]
    )
    case, client, statements = structuring_case(), browsing(compliance_admin), []
    judged(customer="C1")
    add_note(case_id=case.id, text="First", author=compliance_admin)
    execute = psycopg.Cursor.execute

    def counting(cursor, query, *args, **kwargs):
        # A test never commits, so evidence queries go on storing their SQL, which they otherwise do once.
        if cursor.connection is connection.connection and "INTO cases_evidencequery" not in str(query):
            statements.append(query)
        return execute(cursor, query, *args, **kwargs)

    def count(url):
        statements.clear()
        # Not as a navigation, which saves the session whenever a new minute has begun.
        assert client.get(url.format(case.id), headers={"Sec-Fetch-Mode": "cors"}).status_code == 200
        return len(statements)

    add_note(case_id=case.id, text="One", author=compliance_admin)
    catch_up()
    client.get(f"/admin/review/queueitem/{case.id}/change/")  # Django looks up a content type once.
    monkeypatch.setattr(psycopg.Cursor, "execute", counting)
    drawers = re.findall('hx-get="([^"]+/(?:reasons|evidence)/[^"]+)"', client.get(case.get_absolute_url()).text)
    assert len(drawers) > 10
    counts = {url: count(url) for url in (*COUNTED, *drawers)}
    assert {url: made for url, made in counts.items() if made > MOST_QUERIES} == {}
    for _ in range(5):
        add_note(case_id=case.id, text="More", author=compliance_admin)
        judged(customer="C1", account="own"), sampled()
    catch_up()
    assert {url: count(url) for url in counts} == counts


def test_no_two_links_at_the_top_share_a_key(compliance_admin):
    keys = [link.key for link in links_for(compliance_admin) if link.key]
    assert len(keys) == len(set(keys))
