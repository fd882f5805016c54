import re
from datetime import timedelta

import pgtrigger
import pytest
from django.utils import timezone

from cases.ledger.loading import loading
from cases.ledger.withdrawing import withdraw_load
from cases.log.replay import rebuild
from cases.models import Load, Transaction
from review.investigations import gathering
from review.models import SearchTerm
from review.search import indexing, parties, transactions
from review.views.case_list import CaseFilter
from sentry_site.db import sql
from tests.ledgers import ago, load, payment
from tests.review.cases import judged, sampled
from tests.review.lists import exported


def found(text):
    indexing.ready_to_search()
    return parties.describe(parties.parties_matching(text).order_by(*parties.ORDER))


def names(text):
    return [one.name for one in found(text)]


WRITINGS = {
    "José Ñúñez-García": ["jose nunez", "GARCIA, José", "nunezgarcia", "Jose\u0301 garc", "Mr. Jose Garcia"],
    "Seán O'Brien": ["obrien", "O’Brien sean", "o brien", "brien"],
    "Pat Odonnell": ["O'Donnell, Pat"],
    "Jürgen Müller": ["muller", "Mueller jurgen", "MÜLLER"],
    "Hans Schroeder": ["Schröder"],
    "A.B.C. Trading, L.L.C.": ["abc trading", "trading a.b.c.", "ABC LLC"],
    "Łukasz Straße": ["lukasz strasse"],
    "Иван Петров": ["петров иван", "ivan petrov"],
    "王伟": ["王伟", "wei wang"],
    "Maria De La Cruz": ["delacruz maria", "cruz de la"],
}


def test_a_name_is_found_whatever_its_accents_case_punctuation_or_order(db):
    load(customers=[{"id": f"C{n}", "name": name} for n, name in enumerate(WRITINGS)])
    for name, writings in WRITINGS.items():
        assert {typed: names(typed) for typed in writings} == {typed: [name] for typed in writings}
    assert names("jose muller") == []


@pytest.mark.parametrize("text", ["'", "\\", "a:* | !b", "&", "😀", "-" * 200, "a " * 100, "=", "x" * 200, "ﷺ" * 200])
def test_no_text_breaks_a_search(reviewer, browsing, text):
    for path in ("/find", "/cases", "/queue"):
        assert browsing(reviewer).get(path, {"q": text}).status_code == 200


def test_one_or_two_letters_alone_are_a_whole_word(db):
    load(customers=[{"id": name, "name": name} for name in ("Li Wei", "Ann Li", "李娜", "Linda Park")])
    assert sorted(names("LI")) == ["Ann Li", "Li Wei", "李娜"]
    assert names("lind") == names("park l") == ["Linda Park"]


def test_everyone_in_the_ledger_is_found_once(db):
    load(
        customers=[{"id": "C1", "name": "Rowan Vale", "tax_id": "123-45-6789", "address": "12 Elm Street"}],
        accounts=[{"id": "own", "customer": "C1", "holder": "R. Vale"}, {"id": "out", "holder": "Golden Ridge"}],
        relations=[{"customer": "C1", "kind": "attorney", "name": "Ida Quill"}],
        links=[{"account": "own", "kind": "phone", "value": "217-555-0142", "seen_at": ago()}],
        transactions=[
            payment("own", "GB29NWBK60161331926819", 5, ago(), from_name="Rowan Vale", to_name="Tide Mill"),
            payment(
                None, "own", 5, ago(), from_name="Una Sender", conductor="Ned Runner", other_parties="Far Bank|X Y"
            ),
        ],
    )
    for text in ("vale", "c1", "123456789", "elm st 12", "(217) 555 0142", "OWN"):
        assert [(one.name, one.url) for one in found(text)] == [("Rowan Vale", "/customers/C1")], text
    assert names("ridge") == ["Golden Ridge"]
    assert names("tide") == names("gb29 nwbk 6016 1331 9268 19") == ["Tide Mill"]
    assert [one.found_by for one in found("quill")] == ["Related to Rowan Vale"]
    assert [len(found(text)) for text in ("una", "runner", "far bank")] == [1, 1, 1]
    assert "123" not in found("123-45-6789")[0].found_by


def test_somebody_who_is_only_named_leads_to_the_payments_that_name_them(reviewer, browsing):
    rows = [payment(None, "own", 5, ago(), conductor="Ned Runner"), payment(None, "own", 6, ago())]
    load(accounts=[{"id": "own", "customer": "C1"}], transactions=rows)
    assert re.findall(r">(T\d+)<", browsing(reviewer).get(found("ned")[0].url).text) == [rows[0]["id"]]


def test_search_follows_the_ledger(db):
    load(transactions=[payment("own", "out", 5, ago(), from_name="Rowan Vale")])
    assert [one.url for one in found("vale")] == ["/ledger/accounts/own"]
    load(customers=[{"id": "C1", "name": "Rowan Vale"}], accounts=[{"id": "own", "customer": "C1"}])
    load(customers=[{"id": "C1", "name": "Rowan Hill"}])
    assert [(one.name, one.found_by) for one in found("vale")] == [("Rowan Hill", "Name: Rowan Vale")]
    terms = set(SearchTerm.objects.values_list())
    SearchTerm.objects.update(party="wrong")
    rebuild()
    assert set(SearchTerm.objects.values_list()) == terms


def test_a_withdrawn_import_is_no_longer_found(db):
    load(customers=[{"id": "C1", "name": "Rowan Vale"}])
    load(customers=[{"id": "C2", "name": "Ida Vale"}], transactions=[payment("a", "b", 5, ago(), to_name="Vale Co")])
    assert len(names("vale")) == 3
    with loading(source="tests", actor="system:tests") as withdrawal:
        withdraw_load(withdrawal, Load.objects.latest("id").id, gone=[], withdrawals=[])
    assert names("vale") == ["Rowan Vale"]


def test_a_search_says_so_while_a_large_import_is_not_yet_indexed(reviewer, browsing, monkeypatch):
    monkeypatch.setattr(indexing, "ROWS_WHILE_SEARCHING", 2)
    load(customers=[{"id": f"C{n}", "name": "Sam Lee"} for n in range(3)])
    for path in ("/find", "/cases", "/queue"):
        assert "still being indexed" in browsing(reviewer).get(f"{path}?q=lee").text
    indexing.catch_up()
    html = browsing(reviewer).get("/find?q=lee").text
    assert ("still being indexed" in html, html.count(">Sam Lee<")) == (False, 3)


def test_a_common_name_pages_through_everyone_with_the_whole_name_first(reviewer, browsing):
    load(customers=[{"id": f"C{n}", "name": f"Al Lee{'' if n == 30 else 'son'}"} for n in range(45)])
    client, seen, query = browsing(reviewer), [], "?q=lee+al"
    while query:
        html = client.get(f"/find{query}").text.replace("&amp;", "&")
        seen += re.findall('href="/customers/(C[0-9]+)"', html)
        query = "".join(re.findall(r'href="(\?[^"]+)" data-key="]"', html))
    assert (seen[0], len(seen), len(set(seen))) == ("C30", 45, 45)
    assert [row["customer"] for row in exported(client, "/find?q=lee+al")] == seen


def test_a_pasted_reference_finds_its_case_investigation_or_transaction(reviewer, browsing):
    load(transactions=[payment("own", "out", 5, ago(), id="TX-77a", reference="chk1042")])
    case, _ = judged(account="own", id="AL-9"), judged()
    investigation = gathering.open_investigation(case_ids=[case.id], investigator=reviewer)
    client, reference = browsing(reviewer), case.reference
    for text in (f"Case {reference}.", f"#{reference.lower()}", f"https://x.example/cases/{case.id}?a=1", "(al-9),"):
        assert list(CaseFilter({"q": text}).cases(reviewer)) == [case], text
        assert investigation.reference in client.get("/find", {"q": text}).text
    assert investigation.get_absolute_url() in client.get("/find", {"q": f" {investigation.reference} "}).text
    for text in ("see TX-77a, please", "CHK1042"):
        assert ">TX-77a<" in client.get("/find", {"q": text}).text


def test_a_payment_is_found_by_its_end_to_end_id_and_on_request_by_its_memo(reviewer, browsing, monkeypatch):
    load(transactions=[payment("own", "out", 5, ago(), id="TX-1", memo="Invoice 100%_paid, Zoë")])
    with pgtrigger.ignore("cases.Transaction:append_only"):
        Transaction.objects.update(end_to_end="e2e/2026/0077")

    def finds(text, **more):
        return ">TX-1<" in browsing(reviewer).get("/find", {"q": text, **more}).text

    assert (finds("Re: E2E/2026/0077"), finds("invoice")) == (True, False)
    assert [finds(text, memos="on") for text in ("zoë INVOICE", "100%_", "1%d", "invoice rent")] == [1, 1, 0, 0]
    monkeypatch.setattr(transactions, "MEMO_SECONDS", 0.01)
    monkeypatch.setattr(transactions, "_latest", lambda *_: sql.execute("SELECT pg_sleep(0.5)"))
    assert transactions.by_memo("invoice", 1) is None


def test_an_investigation_is_found_by_its_title_and_its_parties(reviewer, browsing):
    load(customers=[{"id": "C1", "name": "Zoë Vale"}], accounts=[{"id": "own", "customer": "C1"}])
    case = judged(account="own", customer="C1")
    investigation = gathering.open_investigation(case_ids=[case.id], title="Café ring", investigator=reviewer)
    for url in ("/find?q=ring+cafe", "/find?q=zoe", "/find?q=C1", "/customers/C1"):
        assert investigation.get_absolute_url() in browsing(reviewer).get(url).text, url


def test_search_gives_no_blind_verdict_away(reviewer, browsing):
    case = sampled()
    html = browsing(reviewer).get(f"/find?q={case.reference}").text
    assert ("In blind review" in html, "headline" in html, "Not suspicious" in html) == (True, False, False)


def test_the_customers_page_shows_age_rating_relations_and_attributes(auditor, browsing):
    born = (timezone.localdate() - timedelta(days=81 * 365 + 60)).isoformat()
    rowan = {"id": "C1", "name": "Rowan Vale", "born_on": born, "risk_rating": "high", "tax_id": "123-45-6789"}
    load(
        customers=[rowan | {"attributes": {"home_branch": "<Elm>", "staff": False}}, {"id": "C2", "name": "Vale Co"}],
        accounts=[{"id": "own", "customer": "C1", "attributes": {"product": "Gold"}}],
        relations=[
            {"customer": "C2", "kind": "owner", "other_customer": "C1", "share": 60},
            {"customer": "C1", "kind": "attorney", "name": "Ida Quill", "account": "own"},
        ],
    )

    def text(url):
        return " ".join(re.sub("<[^>]+>", " ", browsing(auditor).get(url, follow=True).text).split())

    shown = text("/ledger/accounts/own")
    for words in ("Age 81", "Risk rating High", "Home branch &lt;Elm&gt;", "Staff No", "Product Gold", "•••• 6789"):
        assert words in shown
    assert "Owner of Vale Co (60%)" in shown
    assert "Power of attorney held by Ida Quill on own" in shown
    assert "123-45" not in shown
    assert "Owned by Rowan Vale (60%)" in text("/customers/C2")
