import re
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from review.actions.notes import add_note
from sar.filing.fincen.rules import check_batch
from sar.models import Report
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.sar import stories
from tests.sar.desk import set_institution

PRESS_E_AT_FIRST_SIGHT = """() => new MutationObserver((_, observer) => {
    observer.disconnect()
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "e", bubbles: true}))
}).observe(document.getElementById("evidence"), {childList: true})"""


def report_officer():
    return User.objects.create_user(f"officer-{uuid4().hex}", roles=[Role.REPORT_OFFICER])


@pytest.fixture
def sentence(page, sign_in):
    """A sentence of a report that has just been drafted from a case's page."""
    set_institution()
    alert = stories.structuring(f"{uuid4().int % 10**10:010}", id=uuid4().hex)
    [case] = intake.submit([intake.Submission(ALERTS.clean(alert))], actor="system:tests")
    sign_in(report_officer())
    page.goto(f"/cases/{case.id}")
    page.get_by_role("button", name="Draft a report").click()
    # Nothing is reloaded by hand: the page follows the stages, and becomes the draft.
    sentence = page.locator(".sentence", has_text="eight cash deposits totaling $74,880")
    sentence.wait_for()
    return sentence


def test_a_key_works_the_moment_that_its_button_appears(page, sentence):
    page.evaluate(PRESS_E_AT_FIRST_SIGHT)
    sentence.click()
    expect(page.get_by_label("Sentence")).to_be_focused()


def test_from_a_case_to_an_approved_report_and_both_exports(page, sign_in, sentence):
    sentence.click()
    evidence = page.locator("#evidence")
    expect(evidence.locator("[data-verdict]")).to_have_text("Verified")
    expect(evidence.locator("details[open] tr.marked")).to_have_count(8)

    def retype(old, new, verdict):
        page.keyboard.press("e")
        box = page.get_by_label("Sentence")
        box.fill(box.input_value().replace(old, new))
        expect(evidence.locator("[data-verdict]")).to_have_text(verdict)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".sentence[aria-current]")).to_contain_text(new)
        expect(page.locator(".sentence[aria-current]")).to_be_focused()

    retype("$74,880", "$78,480", "Contradicted")
    expect(evidence.locator(".notice.bad strong").first).to_contain_text("74,880")
    expect(page.locator("#problems")).to_contain_text("The ledger contradicts 1 sentence")
    retype("$78,480", "$74,880", "Verified")
    expect(page.locator("#problems")).to_have_count(0)
    page.get_by_role("button", name="Send for approval").click()
    expect(page.get_by_text("someone else must approve it")).to_be_visible()

    sign_in(report_officer())
    page.get_by_role("button", name="Approve", exact=True).click()
    page.get_by_role("button", name="Approve and freeze").click()
    expect(page.locator("#status")).to_have_text("Approved")
    files = []
    for name in ("PDF", "FinCEN XML"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        files.append(download.value.path().read_bytes())
    assert files[0].startswith(b"%PDF")
    assert b"$74,880" in files[1]
    assert check_batch(files[1]) == []


def type_after(page, words):
    page.get_by_role("button", name="Edit").click()
    box = page.get_by_label("Sentence")
    box.fill(f"{box.input_value()} {words}")
    page.keyboard.press("Control+Enter")
    expect(box).to_have_count(0)


def test_a_fact_is_inserted_from_a_filter_and_from_picked_rows(page, sentence):
    sentence.click()
    page.get_by_role("link", name="Insert fact").click()
    page.get_by_label("Direction").select_option("in")
    page.get_by_label("Channel").select_option("cash")
    page.get_by_label("the cash deposits of Zoë Marín ranged from").check()
    page.get_by_role("button", name="Insert", exact=True).dblclick()
    inserted = page.locator(".sentence[aria-current]")
    expect(inserted).to_contain_text("the cash deposits of Zoë Marín ranged from")
    expect(page.locator("#evidence [data-verdict]")).to_have_text("Verified")
    expect(page.locator(".sentence", has_text="of Zoë Marín ranged from")).to_have_count(1)

    page.keyboard.press("i")
    page.get_by_label("Channel").select_option("cash")
    expect(page.locator("#fact-rows tbody tr")).to_have_count(8)
    # The rows stay as they are while the sentences change, so that no tick can be lost.
    third = page.locator("#row-3").element_handle()
    page.locator("#row-1").check()
    expect(page.locator("#fact-offers")).to_contain_text("included")
    third.check()
    page.get_by_label("included two cash deposits").check()
    page.get_by_role("button", name="Insert", exact=True).click()
    expect(inserted).to_contain_text("included two cash deposits")
    expect(page.locator("#evidence details[open] tr.marked")).to_have_count(2)


def test_one_attestation_covers_two_sentences_and_cites_a_file(page, sentence, console_errors):
    report = Report.objects.get(id=re.search(r"/reports/([\w-]+)", page.url)[1])
    reviewer = User.objects.create_user(f"reviewer-{uuid4().hex}", roles=[Role.REVIEWER])
    add_note(case_id=report.case, text="Spoke to the teller.", author=reviewer)
    add_note(case_id=report.case, text="", author=reviewer, file=SimpleUploadedFile("teller.txt", b"Her nephew"))
    sentence.click()
    type_after(page, "She wired $60,000 while her nephew waited. The nephew did the talking.")
    expect(page.locator("#problems")).to_contain_text("2 unverified sentences")
    page.get_by_label("The nephew did the talking.").check()
    page.get_by_role("button", name="Attest as").click()
    expect(page.get_by_text("Say how you know, or cite")).to_be_visible()
    console_errors[:] = [error for error in console_errors if "409" not in error]
    cites = page.get_by_label("Note or file to cite")
    cites.select_option(cites.locator("option", has_text="teller.txt").get_attribute("value"))
    page.get_by_role("button", name="Attest as").dblclick()
    expect(page.locator(".sentence.attested")).to_have_count(2)

    page.reload()
    page.locator(".sentence.attested").last.click()
    expect(page.locator("#evidence blockquote")).to_have_text("The nephew did the talking.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the file").click()
    assert download.value.path().read_bytes() == b"Her nephew"


def test_a_second_person_overrules_a_contradiction_and_approves(page, sign_in, sentence):
    sentence.click()
    type_after(page, "The customer wired $61,000 to Dunewick Trading Ltd.")
    expect(page.locator("#evidence")).to_contain_text("an approver who did not write or edit this report")
    page.get_by_role("button", name="Send for approval").click()
    expect(page.get_by_text("someone else must approve it")).to_be_visible()

    sign_in(report_officer())
    page.locator(".sentence", has_text="$61,000").click()
    page.get_by_label("the checker has misread it").fill("The <b>sum</b> includes a fee of $1,000.")
    page.get_by_role("button", name="Overrule as").dblclick()
    expect(page.locator("#evidence")).to_contain_text("The <b>sum</b> includes a fee")
    expect(page.locator("#problems")).to_have_count(0)
    page.get_by_role("button", name="Approve", exact=True).click()
    page.get_by_role("button", name="Approve and freeze").click()
    expect(page.locator("#status")).to_have_text("Approved")
