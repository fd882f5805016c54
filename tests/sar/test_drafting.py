import json
import random
from datetime import date

import pytest
from django.core.management import call_command

from cases import jobs
from cases.log.reading import of_kind
from sar.drafting import analyst, pipeline, reviewing
from sar.drafting.assisted import _pseudonyms
from sar.drafting.editor import keep_safe_edits
from sar.reports import actions, events
from sar.reports.checking import checker_for
from sar.reports.content import NARRATIVE_LIMIT, Line, Paragraph, Section
from sar.reports.document import read_document
from sar.reports.record import read_report
from tests.ledgers import ago, alert, investigate, load, payment, structured_cash
from tests.sar import stories
from tests.sar.desk import sentence_with, set_institution, unsound, watchlist
from tests.screening.lists import clear_hits


def test_a_narrative_gives_who_what_when_where_and_why(report):
    document = read_document(report)
    for fact in (
        "Zoë Marín, born on October 25, 1980",
        "account 7001002003",
        "eight cash deposits totaling $74,880",
        "$9,220 on May 25",
        "Dunewick Trading Ltd (account 97001002003 at Gulf Bank in the United Arab Emirates)",
        "below the $10,000 currency transaction reporting threshold",
        "there were no cash deposits",
        "the expected monthly volume is 4,000.",
    ):
        assert fact in document.text
    assert document.record.narrative.passages[-1].section is Section.CONCLUSION
    assert document.valuation.amount == 74_880 + 60_000
    assert {"Structuring", "FATF Recommendation 20"} <= {
        one.title for one in document.record.get(events.Classified).guidance
    }


def test_all_of_a_customers_accounts_are_read(desk):
    rows = [payment(None, ("7100000001", "7100000002")[n % 2], 9100 + n, ago(n + 1), "cash") for n in range(6)]
    savings = {"id": "7100000002", "customer": "C-7100000001", "kind": "savings"}
    document = read_document(desk.draft(stories.customer("7100000001", rows, accounts=[savings])))
    assert document.filing.subjects[0].accounts == ("7100000001", "7100000002")
    assert "$9,100 on May 31 to account 7100000001" in document.text
    assert unsound(document.record) == []


def test_without_a_pattern_none_is_named(desk):
    rent = payment("7200000001", "5500000009", 1500, ago(2), "ach")
    document = read_document(desk.draft(stories.customer("7200000001", [rent], transaction=rent["id"])))
    assert document.record.get(events.Classified).typologies == ()
    assert document.filing.codes == (9999,)
    assert "$1,500" in document.text
    assert "consistent with" not in document.text.replace("inconsistent", "")
    assert unsound(document.record) == []


def test_an_account_with_no_transactions_gets_a_true_draft(desk):
    found = read_report(desk.draft(alert("7200000002")).id)
    assert unsound(found) == []
    assert "account 7200000002" in found.narrative.passages[0].text


def test_a_typology_chosen_by_hand_sets_the_codes_and_invents_no_facts(desk, report):
    actions.redraft(report_id=report.id, period=None, typologies=("trade_based",), officer=desk.officer)
    document = read_document(desk.drafted(report))
    assert document.filing.codes == (812, 823)
    assert "trade-based money laundering" in document.text
    assert "structuring" not in document.text
    assert unsound(document.record) == []
    assert document.record.narrative.number == 2


def test_a_watchlist_match_is_the_reason_and_its_payments_are_reported(desk, tmp_path):
    watchlist(tmp_path, "KORVANTIS SHIPPING LIMITED", "Orlo Vexmarrow")
    rows = [payment("7600000001", "5610000001", 800 + n, ago(40 * n + 1)) for n in range(2)]
    rows.append(payment("7600000001", "5610000002", 70, ago(3), "ach", memo='Gift for "Orlo Vexmarrow"'))
    payee = {"id": "5610000001", "holder": "Korvantis Shipping S.A."}
    report = desk.draft(stories.customer("7600000001", rows, accounts=[payee]))
    document = read_document(report)
    match = sentence_with(report, "Screening matched the counterparty “Korvantis Shipping S.A.” to “KORVANTIS")
    assert "on the Internal watchlist (entry 7001, program SDGT)" in match.text
    assert match in document.record.narrative.passages[0].sentences
    assert "matched the description “Gift for 'Orlo Vexmarrow'”" in document.text
    assert {row.id for row in document.rows} == {row["id"] for row in rows}
    assert document.filing.other == {9999: "Sanctions or watchlist match"}
    assert unsound(document.record) == []
    prompt = _pseudonyms(analyst.analyse(document.record, document.institution)).hide(match.text).lower()
    assert not any(word in prompt for word in ("korvantis", "7001", "sdgt"))
    checker = checker_for(document.record.scope, ())
    for true, false in {"counterparty": "customer", "“Korvantis": "“Other", "7001": "7002", "SDGT": "IRAN"}.items():
        assert checker.check(match.text.replace(true, false)).verdict != "verified"


def test_a_listed_bank_on_a_payment_is_reported_with_that_payment(desk, tmp_path):
    watchlist(tmp_path, "Orravane Bank")
    wire = payment("7600000003", "far", 7000, ago(1), to_institution="Orravane Bank")
    [case] = investigate(stories.customer("7600000003", [wire], transaction=wire["id"]))
    report = desk.drafted(actions.start_report(case=case, officer=desk.officer))
    assert sentence_with(report, "Screening matched the party “Orravane Bank”").check.verdict == "verified"


def test_a_listed_customer_is_a_subject_until_a_reviewer_clears_the_match(desk, tmp_path):
    watchlist(tmp_path, "Zoe Marin")
    card = payment("7600000002", "shop", 40, ago(1), "card")
    [case] = investigate(stories.customer("7600000002", [card], transaction=card["id"]))
    report = desk.drafted(actions.start_report(case=case, officer=desk.officer))
    assert sentence_with(report, "Screening matched the customer “Zoë Marín”").check.verdict == "verified"
    assert read_report(report.id).filing.subjects
    clear_hits(case)
    actions.redraft(report_id=report.id, period=None, typologies=None, officer=desk.officer)
    assert "Screening" not in read_document(desk.drafted(report)).text


def test_a_misused_card_does_not_make_a_victim_of_a_customer_who_structures(desk):
    trials = [
        payment("7700000001", f"web-{n}", f"1.{n}5", ago(30 - n / 100), "card", status="declined") for n in range(5)
    ]
    found = read_report(desk.draft(stories.customer("7700000001", [*trials, *structured_cash("7700000001")])).id)
    assert found.get(events.Classified).typologies == ("structuring",)
    assert found.filing.subjects


def test_money_that_is_split_and_meets_again_is_layering(desk):
    rows = [payment("7700000002", f"562000000{n}", 9000 + n, ago(9 - n)) for n in range(3)]
    rows += [payment(f"562000000{n}", "5630000000", 8800 + n, ago(4 - n)) for n in range(3)]
    rows.append(payment("5640000000", "7700000002", 27_500, ago(10)))
    document = read_document(desk.draft(stories.customer("7700000002", rows)))
    assert document.record.get(events.Classified).typologies[0] == "layering"
    assert "account 5620000000 sent $8,800 to account 5630000000" in document.text
    assert unsound(document.record) == []


def test_a_pass_through_is_told_by_its_speed_and_its_share(desk):
    text = read_document(desk.draft(stories.rapid_movement())).text
    assert "each reported debit was made within 5 hours of a reported credit" in text
    assert "total $168,000, which is 98% of the reported credits of $171,000" in text


def test_a_thousand_transactions_fit_the_narrative(desk, client):
    document = read_document(desk.draft(stories.collection(senders=1200)))
    assert len(document.rows) == 1201
    assert len(document.text) < NARRATIVE_LIMIT
    assert "1,200 incoming peer-to-peer transfers" in document.text
    client.force_login(desk.officer)
    url = document.report.get_absolute_url()
    assert f'hx-get="{url}/graph"' in client.get(url).text
    assert "others</text>" in client.get(f"{url}/graph").text
    assert unsound(document.record) == []


@pytest.mark.parametrize("seed", range(4))
def test_any_ledger_gets_only_true_sentences(desk, seed):
    rng, account = random.Random(seed), "7300000001"
    names = ["Wire Cash Inc.", "O'Neil & Sons", "May June", "<b>Bold</b>", "No Deposit Ltd", "Zoë Marín", "A"]
    parties = [{"id": f"64000000{n:02}", "holder": name} for n, name in enumerate(names)]
    rows = []
    for _ in range(rng.choice([5, 25, 120])):
        channel = rng.choice(["wire", "wire", "ach", "p2p", "check", "cash", "crypto", None])
        ends = [account, None if channel == "cash" else rng.choice(parties)["id"]]
        rng.shuffle(ends)
        more = {"currency": rng.choice(["USD", "USD", "EUR", "JPY"]), "memo": rng.choice([None, "Loan", "3 wires"])}
        status = rng.choice(["completed"] * 9 + ["declined"])
        amount = f"{rng.lognormvariate(8.5, 1):.2f}"
        rows.append(payment(*ends, amount, ago(rng.uniform(0, 70)), channel, status=status, **more))
    assert unsound(read_report(desk.draft(stories.customer(account, rows, accounts=parties)).id)) == []


def test_currencies_are_never_added_together(desk):
    rows = [
        payment("7400000001", "5590001111", amount, ago(day), from_country="US", to_country="MM", currency=currency)
        for day, amount, currency in ((9, 7000, "USD"), (8, 5000, "EUR"), (7, 1000, "USD"))
    ]
    document = read_document(desk.draft(stories.customer("7400000001", rows)))
    assert "$8,000 and €5,000" in document.text
    assert "13,000" not in document.text


def test_outside_the_us_there_are_no_fincen_codes(desk):
    set_institution(country="IN", currency="INR", threshold=0, filing_days=7)
    rows = [payment(None, "7500000001", 950_000 - n, ago(n + 1), "cash", currency="INR") for n in range(5)]
    document = read_document(desk.draft(stories.customer("7500000001", rows)))
    assert document.filing.codes == ()
    assert "₹1,000,000 cash reporting threshold" in document.text
    assert "31 May" in document.text
    assert document.report.days_left == 7
    assert any("Money-laundering Act" in one.title for one in document.record.get(events.Classified).guidance)
    assert unsound(document.record) == []


def test_an_edit_that_changes_a_claim_is_dropped(report):
    found = read_report(report.id)
    text = "On June 1, 2026, $60,000 was wired to Dunewick Trading Ltd."
    paragraphs = [Paragraph(Section.BODY, (Line(text, ()),) * 2)]
    style, fact = text.replace("June 1, 2026", "1 June 2026"), text.replace("60,000", "66,000")
    edited = keep_safe_edits(paragraphs, [Line(style, ()), Line(fact, ())], checker_for(found.scope, ()))
    assert [line.text for line in edited.paragraphs[0].lines] == [style, text]
    assert edited.dropped == (fact,)


def test_a_job_that_died_resumes_on_the_ledger_that_it_first_read(desk, monkeypatch):
    report = actions.start_report(case=investigate(stories.structuring())[0], officer=desk.officer)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "edit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            pipeline.draft(report.id)
    load(transactions=structured_cash("7001002003", 2))
    found = read_report(desk.drafted(report).id)
    assert [len(of_kind(kind, found.events)) for kind in pipeline.STAGES.values()] == [1] * 5
    assert unsound(found) == []


def test_too_long_a_period_fails_with_advice_and_can_be_drafted_again(desk, monkeypatch):
    monkeypatch.setattr(reviewing, "MOST_ROWS", 40)
    report = desk.draft(stories.structuring())
    assert report.status == "failed"
    assert "Choose a shorter period" in read_report(report.id).get(events.DraftingFailed).cause
    period = (date(2026, 5, 20), date(2026, 6, 1))
    actions.redraft(report_id=report.id, period=period, typologies=None, officer=desk.officer)
    assert desk.drafted(report).status == "draft"


def test_a_report_closed_while_it_waited_is_not_drafted(desk):
    [case] = investigate(stories.structuring())
    report = actions.start_report(case=case, officer=desk.officer)
    actions.decide_not_to_file(case=case, reason="Opened by mistake", officer=desk.officer)
    jobs.run_due_jobs(actions.DRAFT_JOB)
    assert not read_report(report.id).drafted


def test_draft_sars_verifies_every_sentence_and_stays_in_its_folder(committing_db, tmp_path):
    deposits = "".join(f"T{n},2026-05-0{n + 1}T10:00:00Z,0012345678,{9400 + n},USD,cash\n" for n in range(4))
    (tmp_path / "transactions.csv").write_text(f"id,occurred_at,to_account,amount,currency,channel\n{deposits}")
    (tmp_path / "alerts.csv").write_text("id,raised_at,account\n../A1,2026-05-06T10:00:00Z,0012345678\n")
    call_command("draft_sars", tmp_path, out=tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["..%2FA1.json", "..%2FA1.pdf"]
    result = json.loads((tmp_path / "out" / "..%2FA1.json").read_text())
    assert result["activity_codes"] == [114]
    assert {one["verdict"] for one in result["sentences"]} == {"verified", "opinion"}
    assert ["T0", "T1", "T2", "T3"] in [one["transactions"] for one in result["sentences"]]


def test_the_reference_subjects_get_their_codes_and_only_verified_facts(committing_db, reference_dir, tmp_path):
    call_command("draft_sars", reference_dir / "data" / "aml", out=tmp_path, no_pdf=True)
    results = {path.stem: json.loads(path.read_text()) for path in tmp_path.iterdir()}
    assert {one["verdict"] for result in results.values() for one in result["sentences"]} == {"verified", "opinion"}
    for code, alerts in {114: ["AL-STRUCT"], 824: ["AL-FUNNEL"], 928: ["AL-FATF"], 305: ["AL-CARD"]}.items():
        assert [name for name, result in results.items() if code in result["activity_codes"]] == alerts
