from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone
from msgspec.structs import replace

from cases.ledger.loading import loading
from cases.ledger.tables import TRANSACTIONS
from cases.log.replay import rebuild
from cases.models import Case, Transaction
from sar.checker import Verdict
from sar.filing.downloads import export
from sar.models import Kind, Report
from sar.reports import actions, revising
from sar.reports.actions import ReportError
from sar.reports.attesting.actions import attest
from sar.reports.content import Subject
from sar.reports.deadlines import undecided_cases
from sar.reports.document import read_document
from sar.reports.record import read_report
from sentry_site.accounts.roles import Role
from tests.ledgers import ago, alert, investigate, load, payment
from tests.sar import stories
from tests.sar.desk import sentence_with, set_institution, unsound

WIRE = "On June 1, 2026, ${} was wired to Dunewick Trading Ltd."
REMARK = "The customer told a teller that the cash came from a car sale."


def test_a_report_goes_from_draft_to_acknowledged_and_replays_the_same(desk, report):
    desk.file(report)
    before = list(Report.objects.values())
    assert (report.status, report.bsa_id, report.filed_on) == ("acknowledged", "31000000000001", timezone.localdate())
    Report.objects.all().delete()
    rebuild()
    assert list(Report.objects.values()) == before


def test_a_wrong_amount_is_caught_and_blocks_approval_until_mended(desk, report):
    [wrong] = desk.rewrite(report, "$60,000", WIRE.format("66,000"))
    assert wrong.check.verdict is Verdict.CONTRADICTED
    assert any("60,000" in claim.found for claim in wrong.check.claims)
    with pytest.raises(ReportError, match="Only an unverified"):
        attest(report_id=report.id, keys=[wrong.key], source="I am sure", officer=desk.officer)
    with pytest.raises(ReportError, match="contradicts 1 sentence"):
        desk.approve(report)
    actions.send_back(report_id=report.id, reason="Wrong amount", officer=desk.approver)
    desk.rewrite(report, "$66,000", WIRE.format("60,000"))
    assert desk.approve(report).status == "approved"


def test_an_unverified_sentence_needs_an_attestation_that_ends_with_its_words(desk, report):
    anchor = sentence_with(report, "occupation on file").text
    [remark] = desk.rewrite(report, anchor, f"{anchor} {REMARK}")
    attest(report_id=report.id, keys=[remark.key], source="Teller's note", officer=desk.officer)
    [changed] = desk.rewrite(report, REMARK, REMARK.replace("car", "house"))
    with pytest.raises(ReportError, match="attest 1 unverified sentence"):
        desk.approve(report)
    actions.send_back(report_id=report.id, reason="Needs a source", officer=desk.approver)
    attest(report_id=report.id, keys=[changed.key], source="Teller's note", officer=desk.officer)
    assert desk.approve(report).status == "approved"


def test_an_edit_can_delete_a_sentence_or_start_a_paragraph(desk, report):
    before = read_report(report.id).narrative
    first = before.passages[0].sentences[0].text
    desk.rewrite(report, "occupation on file", "")
    desk.rewrite(report, first, f"{first}\r\n\r\n{REMARK}")
    after = read_report(report.id).narrative
    assert (len(after.sentences), len(after.passages)) == (len(before.sentences), len(before.passages) + 1)


def test_an_edit_of_a_sentence_that_someone_else_changed_is_refused(desk, report):
    key = sentence_with(report, "$60,000").key
    desk.rewrite(report, "$60,000", WIRE.format("60,000.00"))
    with pytest.raises(ReportError, match="meanwhile"):
        revising.revise(report_id=report.id, key=key, text="Mine.", officer=desk.approver)


def test_nobody_approves_what_they_wrote_or_edited(desk, report, user_with):
    desk.rewrite(report, "$60,000", WIRE.format("60,000.00"), by=desk.approver)
    for author in (desk.officer, desk.approver):
        with pytest.raises(ReportError, match="someone else must approve"):
            desk.approve(report, by=author)
    with pytest.raises(PermissionDenied):
        desk.approve(report, by=user_with(Role.AUDITOR))
    assert desk.approve(report, by=user_with(Role.REPORT_OFFICER)).status == "approved"


def test_only_what_the_approver_read_can_be_approved(desk, report):
    read = read_document(report).digest
    desk.change(report, codes=(114, 812))
    actions.submit(report_id=report.id, officer=desk.officer)
    with pytest.raises(ReportError, match="changed since you opened it"):
        actions.approve(report_id=report.id, digest=read, approver=desk.approver)


def test_approval_freezes_the_text_and_the_rates(desk):
    report = desk.draft(stories.rapid_movement(currency="EUR"))
    with pytest.raises(ReportError, match="no rate from EUR to USD"):
        desk.approve(report)
    days = {row.day.isoformat() for row in read_document(report).rows}
    load(rates=[{"day": day, "currency": "EUR", "to_currency": "USD", "rate": "1.100001"} for day in days])
    approved = read_document(desk.approve(report))
    assert approved.valuation.amount == 372_901  # 339,000 euros are $372,900.339, rounded up
    load(rates=[{"day": day, "currency": "EUR", "to_currency": "USD", "rate": "2"} for day in days])
    assert read_document(report).digest == approved.record.approval.payload.digest
    with pytest.raises(ReportError, match="Approved"):
        desk.rewrite(report, "occupation on file", "")
    actions.send_back(report_id=report.id, reason="New rates", officer=desk.officer)
    assert read_document(report).valuation.amount == 678_000


def test_a_corrected_ledger_stops_approval(desk, report):
    row = Transaction.objects.filter(channel="cash").values(*TRANSACTIONS.columns)[0]
    with loading(source="tests", actor="system:tests") as correction:
        correction.add(TRANSACTIONS, [TRANSACTIONS.row(**row | {"amount": Decimal(1)})], corrections=True)
    with pytest.raises(ReportError, match="has been corrected"):
        desk.approve(report)


def test_the_deadline_is_30_days_or_60_with_no_subject_and_warns_as_it_nears(desk, report):
    assert (report.days_left, report.urgent) == (30, False)
    desk.change(report, detected_on=timezone.localdate() - timedelta(25))
    report.refresh_from_db()
    assert (report.days_left, report.urgent) == (5, True)
    assert desk.draft(stories.card_fraud()).days_left == 60


def test_a_case_has_one_open_report(desk, report):
    with pytest.raises(ReportError, match="still open"):
        actions.start_report(case=Case.objects.get(id=report.case), officer=desk.approver)


def test_a_bsa_id_has_14_digits(desk, report):
    with pytest.raises(ReportError, match="14 digits"):
        desk.file(report, bsa_id="3100")


def test_an_amendment_opens_with_its_reason_and_keeps_the_filed_text(desk, report):
    desk.rewrite(report, "$60,000", WIRE.format("60,000.00"))
    desk.file(report)
    reason = "This amendment adds the branch."
    amendment = actions.follow_report(report_id=report.id, kind=Kind.AMENDMENT, reason=reason, officer=desk.approver)
    document = read_document(desk.drafted(amendment))
    assert document.text.startswith(
        f"{reason} The institution's records show one earlier report: BSA ID 31000000000001"
    )
    assert WIRE.format("60,000.00") in document.text
    assert unsound(document.record) == [reason]
    assert document.prior_bsa_id == "31000000000001"
    assert actions.authors_of(document.record) == {desk.officer.actor, desk.approver.actor}


def test_a_continuing_report_covers_the_next_90_days_and_adds_up(desk, report):
    desk.file(report)
    load(transactions=[payment(None, "7001002003", 9000, ago(-10 - n), "cash") for n in range(3)])
    following = actions.follow_report(report_id=report.id, kind=Kind.CONTINUING, reason="", officer=desk.officer)
    document = read_document(desk.drafted(following))
    first, last = document.record.scope.period
    assert (first - read_report(report.id).scope.period[1]).days == 1
    assert (last - first).days == 89
    assert (document.valuation.amount, document.cumulative_amount) == (27_000, 27_000 + 134_880)
    assert "$60,000" not in document.text
    assert unsound(document.record) == []


def declined(amount, currency="USD"):
    [case] = investigate(alert(f"account-{amount}-{currency}"))
    Case.objects.filter(id=case.id).update(
        status="declined", closed_at=timezone.now(), amount=amount, currency=currency
    )
    return Case.objects.get(id=case.id)


def test_a_declined_case_that_may_reach_the_threshold_awaits_a_decision(desk):
    load(rates=[{"day": ago(2)[:10], "currency": "USD", "to_currency": "EUR", "rate": "0.5"}])
    listed = [declined(5000), declined(2500, "EUR"), declined(1, "CHF"), declined(None, None)]
    declined(4999), declined(2499, "EUR")
    assert set(undecided_cases()) == set(listed)
    with pytest.raises(ReportError, match="reason"):
        actions.decide_not_to_file(case=listed[0], reason=" ", officer=desk.officer)
    assert actions.decide_not_to_file(case=listed[0], reason="A gift", officer=desk.officer).status == "not_filed"
    actions.start_report(case=listed[1], officer=desk.officer)
    assert set(undecided_cases()) == set(listed[2:])
    set_institution(threshold=2000)
    assert undecided_cases().count() == 4


def test_drafting_again_keeps_what_the_officer_entered_and_picked(desk, report):
    before = read_document(report)
    wire, [customer] = before.rows[-1].id, before.filing.subjects
    subjects = (replace(customer, id_kind="6", id_number="X1", id_country="US"), Subject(last_name="Roe"))
    desk.change(report, subjects=subjects, loss=500, detected_on=date(2026, 6, 2), codes=(701,))
    revising.pick_rows(report_id=report.id, transactions=[wire], reported=False, officer=desk.approver)
    actions.redraft(report_id=report.id, period=None, typologies=None, officer=desk.officer)
    after = read_document(desk.drafted(report))
    assert (after.filing.subjects, after.filing.loss, report.due_on) == (subjects, 500, date(2026, 7, 2))
    assert after.filing.codes == (114, 812)
    assert after.valuation.amount == 74_880
    assert "Dunewick" not in after.text
    with pytest.raises(ReportError, match="someone else must approve"):
        desk.approve(report)


def test_an_amendment_keeps_the_attestations_of_the_sentences_that_it_keeps(desk, report):
    [remark] = desk.rewrite(report, "source of the cash", "The customer told the teller that she sold a boat.")
    attest(report_id=report.id, keys=[remark.key], source="Teller's note", officer=desk.officer)
    desk.file(report)
    amendment = actions.follow_report(report_id=report.id, kind=Kind.AMENDMENT, reason="A typo.", officer=desk.officer)
    assert list(read_report(desk.drafted(amendment).id).attestations) == [remark.key]


def test_a_rejected_filing_returns_to_draft_and_a_mistyped_identifier_is_corrected(desk, report):
    actions.mark_filed(report_id=desk.approve(report).id, filed_on=timezone.localdate(), officer=desk.officer)
    actions.send_back(report_id=report.id, reason="Rejected: wrong control code", officer=desk.officer)
    found = read_report(report.id)
    assert (found.report.filed_on, found.filed, found.approval) == (None, None, None)
    actions.acknowledge(report_id=desk.file(report).id, bsa_id="31000000000009", officer=desk.officer)
    assert read_report(report.id).report.bsa_id == "31000000000009"
    with pytest.raises(ReportError, match="Acknowledged"):
        actions.send_back(report_id=report.id, reason="Too late", officer=desk.officer)


def test_deciding_not_to_file_voids_the_approval_and_never_closes_an_unseen_report(desk, report):
    case = Case.objects.get(id=desk.approve(report).case)
    with pytest.raises(ReportError, match="meanwhile"):
        actions.decide_not_to_file(case=case, reason="Explained", officer=desk.officer, seen="")
    actions.decide_not_to_file(case=case, reason="Explained", officer=desk.approver, seen=str(report.id))
    with pytest.raises(ReportError, match="not been approved"):
        export(documents=[read_document(report)], extension="xml", user=desk.officer)
