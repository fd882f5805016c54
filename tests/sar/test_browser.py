from uuid import uuid4

import pytest
from playwright.sync_api import expect

from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from sar.filing.fincen.rules import check_batch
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
    page.reload()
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


def test_a_fact_is_inserted_and_two_sentences_are_attested_at_once(page, sentence):
    sentence.click()
    page.get_by_role("link", name="Insert fact").click()
    page.get_by_label("Direction").select_option("in")
    page.get_by_label("Channel").select_option("cash")
    page.get_by_label("the cash deposits of Zoë Marín ranged from").check()
    page.get_by_role("button", name="Insert", exact=True).click()
    expect(page.locator(".sentence[aria-current]")).to_contain_text("the cash deposits of Zoë Marín ranged from")
    expect(page.locator("#evidence [data-verdict]")).to_have_text("Verified")
    page.get_by_role("button", name="Edit").click()
    box = page.get_by_label("Sentence")
    box.fill(f"{box.input_value()} She wired $60,000 while her nephew waited. The nephew did the talking.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#problems")).to_contain_text("2 unverified sentences")
    page.locator("#source").fill("Teller's note")
    page.get_by_label("The nephew did the talking.").check()
    page.get_by_role("button", name="Attest as").click()
    expect(page.locator(".sentence.attested")).to_have_count(2)
