"""Approval checks a report against the record of the day, and a series of reports stays in step."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from lxml import etree
from msgspec.structs import replace

from cases.models import Case
from sar.drafting.subjects import named
from sar.drafting.updating import bring_up_to_date
from sar.filing.downloads import export
from sar.models import Kind
from sar.reports import actions, revising
from sar.reports.actions import ReportError
from sar.reports.document import read_document
from sar.reports.history import FieldChange, history_of
from sar.reports.record import read_report
from sar.search.finding import search
from tests.ledgers import ago, alert, load, payment
from tests.sar import stories
from tests.sar.desk import sentence_with, unsound, watchlist
from tests.screening.lists import clear_hits

ACCOUNT = "7001002003"


def more_cash(day):
    load(transactions=[payment(None, ACCOUNT, 9000, ago(-day - n), "cash") for n in range(3)])


def follow(desk, report, kind):
    reason = "Typo." if kind == Kind.AMENDMENT else ""
    later = desk.drafted(actions.follow_report(report_id=report.id, kind=kind, reason=reason, officer=desk.officer))
    if reason:
        desk.rewrite(later, reason, "")
    return later


def in_xml(desk, report, tag):
    xml = export(documents=[read_document(report)], extension="xml", user=desk.officer).content
    return etree.fromstring(xml).findtext(f".//{{*}}{tag}")


def pick(desk, report, ids, *, reported):
    revising.pick_rows(report_id=report.id, transactions=ids, reported=reported, officer=desk.officer)


def redraft(desk, report, period=None):
    actions.redraft(report_id=report.id, period=period, typologies=None, officer=desk.officer)
    return desk.drafted(report)


def test_the_same_transactions_are_not_filed_twice(desk, report):
    twin = desk.draft(alert(ACCOUNT))
    desk.approve(report)
    with pytest.raises(ReportError, match=r"\(approved\) already covers 9 of these"):
        desk.approve(twin)
    actions.mark_filed(report_id=report.id, filed_on=timezone.localdate(), officer=desk.officer)
    with pytest.raises(ReportError, match="reports filed on these accounts have changed"):
        desk.approve(twin)
    bring_up_to_date(report_id=twin.id, officer=desk.approver)
    text = read_document(twin).text
    assert report.reference in text
    assert "no earlier report" not in text
    with pytest.raises(ReportError, match=r"\(filed\) already covers 9 of these"):
        desk.approve(twin)


def test_a_transaction_that_arrives_late_undoes_a_total(desk, report):
    load(transactions=[payment(None, ACCOUNT, 9100, ago(3), "cash")])
    with pytest.raises(ReportError, match="no longer bears out"):
        desk.approve(report)
    bring_up_to_date(report_id=report.id, officer=desk.approver)
    assert any("$74,880" in text for text in unsound(read_report(report.id)))


def test_a_party_that_was_listed_after_the_draft_is_told_before_approval(desk, report, tmp_path):
    desk.rewrite(report, "occupation on file", "")
    desk.change(report, subjects=(*read_report(report.id).filing.subjects, named("Orlo Vexmarrow", entity=False)))
    watchlist(tmp_path, "Dunewick Trading Limited", "Orlo Vexmarrow", "Nobody Concerned")
    with pytest.raises(ReportError, match="watchlists match “Dunewick Trading Ltd” and “Orlo Vexmarrow”, and"):
        desk.approve(report)
    for _ in range(2):
        bring_up_to_date(report_id=report.id, officer=desk.approver)
    text = read_document(desk.approve(report)).text
    assert (text.count("Screening matched"), "occupation on file" in text) == (2, False)


def test_a_match_that_was_cleared_after_the_draft_is_taken_out(desk, tmp_path):
    watchlist(tmp_path, "Dunewick Trading Limited")
    report = desk.draft(stories.structuring())
    clear_hits(Case.objects.get(id=report.case))
    with pytest.raises(ReportError, match="match on “Dunewick Trading Ltd” no longer stands"):
        desk.approve(report)
    bring_up_to_date(report_id=report.id, officer=desk.approver)
    assert "Screening matched" not in read_document(desk.approve(report)).text


def test_an_amendment_tells_of_a_party_that_was_listed_after_the_filing(desk, report, tmp_path):
    desk.file(report)
    watchlist(tmp_path, "Dunewick Trading Limited")
    amendment = desk.approve(follow(desk, report, Kind.AMENDMENT))
    assert "Screening matched the counterparty “Dunewick Trading Ltd”" in read_document(amendment).text


def test_a_further_payment_to_a_party_of_the_report_is_shown_before_approval(desk, report):
    late = payment(ACCOUNT, f"9{ACCOUNT}", 5000, ago(40))
    load(transactions=[late, payment(ACCOUNT, "grocer", 20, ago(40), "card")])
    with pytest.raises(ReportError, match=f"gained 1 transaction with this report's parties: {late['id']}[.]"):
        desk.approve(report)
    bring_up_to_date(report_id=report.id, officer=desk.approver)
    assert late["id"] in read_report(report.id).reviewed_ids


def test_a_corrected_record_reaches_the_fields_that_no_officer_changed(desk, report):
    [subject] = read_report(report.id).filing.subjects
    desk.change(report, subjects=(replace(subject, postcode="45403"),))
    corrected = {"id": f"C-{ACCOUNT}", "tax_id": "987-65-4321", "kyc_flags": "ofac_match", "city": "Xenia"}
    load(customers=[stories.PERSON | corrected])
    with pytest.raises(ReportError, match=r"sanctions flags .* have changed.* record of Zoë Marín has changed"):
        desk.approve(report)
    bring_up_to_date(report_id=report.id, officer=desk.approver)
    document = read_document(desk.approve(report))
    assert [(one.tax_id, one.postcode) for one in document.filing.subjects] == [("987-65-4321", "45403")]
    assert document.text.count("carries the sanctions flag ofac match") == 1
    assert "resides at 2 Example Avenue, Xenia" in document.text


def test_drafting_again_does_not_keep_a_number_that_was_since_corrected(desk, report):
    desk.change(report, loss=100)
    load(customers=[stories.PERSON | {"id": f"C-{ACCOUNT}", "tax_id": "987-65-4321"}])
    filing = read_report(redraft(desk, report).id).filing
    assert (filing.loss, filing.subjects[0].tax_id) == (100, "987-65-4321")


def test_other_customers_transactions_hold_nothing_up(desk, report):
    load(transactions=[payment(None, "7999", 9100, ago(3), "cash")])
    assert desk.approve(report).status == "approved"


def test_the_narrative_must_follow_the_transactions_that_are_picked(desk, report):
    pick(desk, report, [row.id for row in read_document(report).rows[:2]], reported=False)
    desk.rewrite(report, "occupation on file", "")
    with pytest.raises(ReportError, match="counts 2 transactions taken out"):
        desk.approve(report)
    actions.send_back(report_id=report.id, reason="Totals", officer=desk.approver)
    found = read_report(redraft(desk, report).id)
    other = next(row for row in found.reviewed_ids if row not in found.transactions)
    pick(desk, report, [other], reported=True)
    with pytest.raises(ReportError, match=f"does not tell of {other}"):
        desk.approve(report)
    actions.send_back(report_id=report.id, reason="Untold", officer=desk.approver)
    pick(desk, report, [other], reported=False)
    assert desk.approve(report).status == "approved"


@pytest.mark.parametrize("kind", [Kind.CONTINUING, Kind.AMENDMENT])
def test_the_prior_id_is_the_recorded_one_until_the_report_is_filed(desk, report, kind):
    def acknowledge(bsa_id):
        actions.acknowledge(report_id=report.id, bsa_id=bsa_id, officer=desk.officer)

    actions.mark_filed(report_id=desk.approve(report).id, filed_on=timezone.localdate(), officer=desk.officer)
    more_cash(10)
    later = follow(desk, report, kind)
    acknowledge("31000000000007")
    acknowledge("31000000000008")
    assert sentence_with(later, "31000000000008").check.verdict == "verified"
    assert in_xml(desk, desk.approve(later), "EFilingPriorDocumentNumber") == "31000000000008"
    acknowledge("31000000000009")
    with pytest.raises(ReportError, match="31000000000008, which was since corrected"):
        in_xml(desk, later, "EFilingPriorDocumentNumber")
    actions.send_back(report_id=later.id, reason="The ID", officer=desk.officer)
    bring_up_to_date(report_id=later.id, officer=desk.officer)
    desk.file(later, bsa_id="31000000000002")
    acknowledge("31000000000001")
    assert in_xml(desk, later, "EFilingPriorDocumentNumber") == "31000000000009"


def test_a_late_amendment_is_not_continued_and_counts_in_the_next_cumulative_amount(desk, report):
    desk.file(report)
    more_cash(10)
    more_cash(110)
    second = desk.file(follow(desk, report, Kind.CONTINUING), bsa_id="31000000000002")
    first, last = read_report(second.id).scope.period
    dates = [in_xml(desk, second, f"SuspiciousActivity{end}DateText") for end in ("From", "To")]
    assert dates == [f"{first:%Y%m%d}", f"{last:%Y%m%d}"]
    amendment = follow(desk, report, Kind.AMENDMENT)
    pick(desk, amendment, [read_document(amendment).rows[-1].id], reported=False)
    desk.rewrite(redraft(desk, amendment), "Typo.", "")
    desk.file(amendment, bsa_id="31000000000003")
    with pytest.raises(ReportError, match="already covers the days after"):
        follow(desk, amendment, Kind.CONTINUING)
    third = follow(desk, second, Kind.CONTINUING)
    assert read_document(third).cumulative_amount == 74_880 + 27_000 + 27_000
    with pytest.raises(ReportError, match="Choose days outside"):
        redraft(desk, third, (last, last + timedelta(30)))


def test_nothing_is_continued_without_transactions(desk, report):
    desk.file(report)
    with pytest.raises(ReportError, match="nothing to continue"):
        follow(desk, report, Kind.CONTINUING)
    more_cash(10)
    later = follow(desk, report, Kind.CONTINUING)
    pick(desk, later, read_report(later.id).transactions, reported=False)
    with pytest.raises(ReportError, match="needs at least one transaction"):
        desk.approve(redraft(desk, later))


def test_saving_the_loss_moves_no_deadline(desk):
    amendment = follow(desk, desk.file(desk.draft(stories.card_fraud())), Kind.AMENDMENT)
    desk.change(amendment, loss=100)
    amendment.refresh_from_db()
    assert amendment.days_left == 30


def test_the_author_alone_cannot_cancel_what_was_approved(desk, report, client):
    case = Case.objects.get(id=desk.approve(report).case)
    actions.send_back(report_id=report.id, reason="Second thoughts", officer=desk.officer)
    client.force_login(desk.officer)
    refused = client.post(reverse("sar:not_to_file", args=[case.id]), {"reason": "Explained"}, follow=True)
    assert (refused.context["report"], "someone else must cancel" in refused.text) == (report, True)
    assert actions.decide_not_to_file(case=case, reason="Explained", officer=desk.approver).status == "not_filed"


def test_narratives_and_reasons_are_found_only_by_those_who_may_see_reports(desk, report, reviewer, client):
    actions.decide_not_to_file(case=Case.objects.get(id=report.case), reason="An inheritance", officer=desk.officer)
    client.force_login(desk.officer)
    for words in ("Dunewick", "inheritance"):
        assert [hit.excerpt.report for hit in search(words, user=desk.officer).hits] == [report]
        assert search(words, user=reviewer).hits == []
        assert report.reference in client.get("/reports", {"q": words}).text


def test_history_names_the_field_and_the_words_that_changed(desk, report, client):
    desk.change(report, loss=500, subjects=())
    desk.rewrite(report, "occupation on file", "She is a barber.")
    *_, saved, _, edited = history_of(read_report(report.id))
    assert saved.fields == [FieldChange("Loss", "", "500"), FieldChange("Subject", "Zoë Marín", "")]
    assert any(kind == "ins" and "She" in words for kind, words in edited.rewordings[0])
    client.force_login(desk.officer)
    assert "<ins>500</ins>" in client.get(f"{report.get_absolute_url()}/history").text
