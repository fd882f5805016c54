"""That each figure on a case's page equals the rows that it opens, and that a decision is shown whole."""

import re
from datetime import timedelta
from html import unescape
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from agents.catalogue.signal import title_of
from cases.ledger.rows import Role
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import ActivityJoined
from cases.log.reading import read
from cases.log.writing import record
from cases.models import Case, Decision, Outcome
from review.actions import decisions
from review.actions.guards import ReviewError
from review.actions.notes import add_note
from review.events import Action
from review.investigations.gathering import open_investigation
from review.investigations.selectors import current
from review.views import case as case_views
from tests.ledgers import NOW, ago, alert, investigate, load, payment
from tests.review.cases import LARGE, decide, fresh, judged, pointing_to, sampled


def words(answer):
    assert answer.status_code == 200
    return " ".join(unescape(strip_tags(answer.text)).split())


def test_a_reason_opens_every_one_of_its_rows_with_their_total(reviewer, browsing):
    rows = [payment(None, "own", 9000, ago(hours=n + 1), "cash") for n in range(130)]
    load(transactions=[*rows, payment(None, "own", 5, ago(1), "cash")])
    case, client = pointing_to("structuring", rows, account="own"), browsing(reviewer)
    url = f"/cases/{case.id}/reasons/{len(read(case.id))}/0"
    pages = [client.get(url), client.get(f"{url}?page=2")]
    assert all("130 transactions In $1,170,000" in words(page) for page in pages)
    assert sorted(re.findall(r">(T\d+)<", pages[0].text + pages[1].text)) == sorted(row["id"] for row in rows)


def test_the_network_adds_up_every_payment_of_a_busy_account(reviewer, browsing):
    load(transactions=[payment(f"payer-{n % 3}", "own", 100, ago(minutes=n + 1), "p2p") for n in range(720)])
    case, client = judged(account="own"), browsing(reviewer)
    assert client.get(f"/cases/{case.id}/tabs/network").text.count("$24,000 in 240 transactions") == 3
    assert "240 transactions Out $24,000" in words(client.get(f"/cases/{case.id}/node?kind=account&key=payer-1"))


def test_a_network_too_large_to_draw_says_so(reviewer, browsing):
    load(transactions=[payment(f"payer-{n}", "own", 100 + n, ago(1), "p2p") for n in range(403)])
    answer = browsing(reviewer).get(f"/cases/{judged(account='own').id}/tabs/network")
    assert "The 3 smallest flows could not be drawn" in words(answer)


def test_what_is_written_on_a_payment_is_shown(reviewer, browsing):
    written = {"branch": "Elm Street", "conductor": "C9", "reference": "1042", "attributes": {"teller_id": 7}}
    deposit = payment("outside", "own", 800, ago(2), "check", from_name="Acme Ltd", to_name="R Vale", **written)
    load(
        customers=[{"id": "C9", "name": "Noor Haddad"}],
        accounts=[{"id": "own", "holder": "Rowan Vale"}],
        transactions=[deposit, payment("own", "outside", 800, ago(1), "check", reverses=deposit["id"])],
    )
    case, client = judged(account="own", transaction=deposit["id"]), browsing(reviewer)
    assert "Rowan Vale $800" in words(client.get(case.get_absolute_url()))
    for url in (case.get_absolute_url(), f"/cases/{case.id}/tabs/activity"):
        shown = words(client.get(url))
        for part in ("Acme Ltd", "Payee given as: R Vale", "Elm Street", "Noor Haddad", "1042", "id: 7", "Returned"):
            assert part in shown, (url, part)


@pytest.mark.parametrize(("status", "choice"), [("pending", "Approve a"), ("completed", "Not suspicious a")])
def test_only_a_payment_that_waits_is_approved_or_declined(reviewer, browsing, status, choice):
    load(transactions=[row := payment("own", "shop", 5, ago(1), status=status)])
    assert choice in words(browsing(reviewer).get(judged(account="own", transaction=row["id"]).get_absolute_url()))


def test_the_form_proposes_the_typology_and_the_customers_role_and_the_outcome_keeps_it(reviewer, browsing):
    case, client = pointing_to("growing_payments", [], account="own"), browsing(reviewer)
    form = client.get(case.get_absolute_url()).text.partition('id="decide"')[2].partition("</form>")[0]
    chosen = dict(zip(("typology", "role"), re.findall(r'<option value="(\w+)"[^>]* selected', form), strict=True))
    assert chosen == {"typology": "romance_scam", "role": "victim"}
    client.post(f"/cases/{case.id}/decide", {"action": "decline", "reason": "A scam", **chosen})
    assert list(Outcome.objects.values_list("label", "role")) == [("fraud", "victim")]


def test_whoever_confirms_sees_the_typology_and_their_remark_stays(reviewer, senior, browsing):
    case, client = judged(amount=LARGE), browsing(senior)
    decisions.decide_case(
        case_id=case.id, action=Action.DECLINE, reason="Used", typology="mule", role=Role.UNWITTING, reviewer=reviewer
    )
    assert "Suspicious · Money mule · the customer is unwitting" in words(client.get(case.get_absolute_url()))
    decisions.confirm_decision(case_id=case.id, reviewer=senior, remark="Spoke to the branch")
    assert f"Spoke to the branch{senior.username}, on confirming" in words(client.get(case.get_absolute_url()))


def test_a_case_that_is_sent_back_returns_to_its_proposer(reviewer, senior, later):
    case = decide(judged(amount=LARGE), reviewer)
    with later(days=5):
        decisions.return_proposal(case_id=case.id, reason="See the invoices", reviewer=senior)
    with later(days=6):
        assert fresh(case).item.holder == reviewer.username


def test_a_case_that_is_sent_back_keeps_what_its_proposer_chose_and_wrote(reviewer, senior, browsing):
    case, client = judged(amount=LARGE), browsing(reviewer)
    said = {"action": "decline", "reason": "She was deceived", "typology": "mule", "role": "unwitting"}
    client.post(f"/cases/{case.id}/decide", said)
    decisions.return_proposal(case_id=case.id, reason="See the invoices", reviewer=senior)
    card = client.get(case.get_absolute_url()).text.partition('id="decision"')[2].partition("</section>")[0]
    assert re.findall(r'value="(\w+)"[^>]* selected', card) == ["mule", "unwitting"]
    assert "She was deceived" in card


def test_a_line_break_counts_as_one_character(reviewer, browsing):
    case, text = judged(), "a\n" * 999 + "a"
    browsing(reviewer).post(f"/cases/{case.id}/notes", {"text": text.replace("\n", "\r\n")})
    assert read(case.id)[-1].payload.text == text


def test_notes_are_paged(reviewer, browsing):
    case, client = judged(), browsing(reviewer)
    for number in range(11):
        add_note(case_id=case.id, text=f"Remark {number}", author=reviewer)
    pages = [client.get(url).text for url in (case.get_absolute_url(), f"/cases/{case.id}/all-notes?page=2")]
    shown = [re.findall(r'class="prose">Remark (\d+)', page) for page in pages]
    assert shown == [[str(n) for n in range(10, 2, -1)], ["2", "1", "0"]]


def test_a_verdict_that_lands_while_the_page_is_made_is_not_half_shown(reviewer, browsing, monkeypatch):
    row = alert("own")
    [accepted] = intake.submit([intake.Submission(ALERTS.clean(row))], actor="system:tests")
    read_case = case_views.open_file

    def then_decided(*arguments):
        file = read_case(*arguments)
        sampled(Decision.AUTO_DECLINE, **row)
        return file

    monkeypatch.setattr(case_views, "open_file", then_decided)
    shown = words(browsing(reviewer).get(f"/cases/{accepted.id}"))
    assert "The panel is analysing it" in shown
    assert "Why it was" not in shown
    assert "ground of the verdict" not in shown


def test_a_case_is_opened_by_hand_once_with_its_files(reviewer, browsing):
    load(transactions=[row := payment("own", "shop", 5, ago(1))])
    client = browsing(reviewer)
    form = {"token": uuid4(), "origin": "hunch", "account": "own", "text": "Card 4111 1111 1111 1111\r\nwas odd"}

    def send(**changes):
        return client.post("/cases/new", form | {"file": SimpleUploadedFile("letter.txt", b"A letter")} | changes)

    for changes, why in (
        ({"account": "nobody"}, "no account nobody"),
        ({"account": ""}, "Find the customer"),
        ({"text": " "}, "description is required"),
        ({"transaction_id": "T0"}, "no transaction T0"),
    ):
        assert why in send(**changes).text
    assert send(transaction_id=row["id"]).url == send().url == Case.objects.get().get_absolute_url()
    opened, attached = (event.payload for event in read(Case.objects.get().id))
    assert (opened.alert.source, attached.name) == ("referral", "letter.txt")
    assert re.fullmatch(r"Card card-1111-\w+\nwas odd", opened.alert.note)
    assert "already opened another case" in send(text="Something else").text


def test_a_decline_that_needs_a_person_waits_in_the_queue(reviewer, senior, browsing):
    case = sampled(Decision.AUTO_DECLINE, needs_person=True)
    assert (case.status, case.item.need) == ("declined", "decision")
    assert "Awaits a person" in words(browsing(reviewer).get(case.get_absolute_url()))
    with pytest.raises(ReviewError, match="is not closed"):
        decisions.reopen_case(case_id=case.id, reason="Again", reviewer=senior)
    assert (decide(case, reviewer).status, read(case.id)[-1].payload.overrides) == ("approved", True)


def test_what_monitoring_adds_is_shown_and_a_form_from_before_it_is_refused(reviewer, browsing):
    load(transactions=(rows := [payment(None, account, 9000, ago(-3), "cash") for account in ("own", "other")]))
    alone, gathered, client = judged(account="own"), judged(account="other"), browsing(reviewer)
    investigation = open_investigation(case_ids=[gathered.id], investigator=reviewer)
    for case, row in zip((alone, gathered), rows, strict=True):
        added = {"until": NOW + timedelta(3), "signals": ["structuring"], "rows": [row["id"]], "text": "More cash."}
        record(case.id, ActivityJoined(**added, hard_stop=True), actor="system:tests")
    assert fresh(alone).item.hard_stop
    assert "$9,000" in client.get(f"/cases/{alone.id}/tabs/activity").text
    assert "has added 1 transaction" in words(client.get(investigation.get_absolute_url()))
    client.post(f"{investigation.get_absolute_url()}/gather-added")
    assert current(investigation.id).transactions == [rows[1]["id"]]
    for url in (alone.get_absolute_url(), investigation.get_absolute_url()):
        said = {"action": "approve", "reason": "Fine"}
        assert "Monitoring has added" in client.post(f"{url}/decide", said | {"additions": 0}).text
        assert 'name="additions" value="1"' in client.get(url).text
        assert client.post(f"{url}/decide", said | {"additions": 1}).status_code == 302


def test_an_own_alerts_rule_is_shown_by_its_signals_titles(reviewer, browsing):
    shown = words(browsing(reviewer).get(judged(rule="rapid_movement, fan_in").get_absolute_url()))
    assert f"Rule: {title_of('rapid_movement')}; {title_of('fan_in')}" in shown
    assert "rapid_movement" not in shown.partition("Trace")[0]


@pytest.mark.parametrize(
    ("rows", "words_in_reason", "heading"),
    [
        (
            [payment(None, "own", 9000, ago(hours=n * 5 + 1), "cash") for n in range(70)],
            "$630,000",
            "70 transactions In $630,000",
        ),
        (
            [payment("own", "landlord", 1200, ago(n * 14, hours=1), "ach") for n in range(9)],
            "like 8 earlier",
            "8 transactions Out $9,600",
        ),
    ],
)
def test_the_panels_reasons_add_up_to_the_rows_that_they_open(reviewer, browsing, rows, words_in_reason, heading):
    load(transactions=rows)
    [case], client = investigate(alert("own", transaction=rows[0]["id"])), browsing(reviewer)
    reasons = re.findall(
        r'hx-get="([^"]+/reasons/[^"]+)"(.*?)</button>', client.get(case.get_absolute_url()).text, re.S
    )
    assert heading in words(client.get(next(url for url, text in reasons if words_in_reason in text)))
