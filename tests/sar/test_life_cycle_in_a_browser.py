"""Two report officers, with second clicks, reloads and pages that have gone stale."""

import re
from uuid import uuid4

import pytest
from django.test import Client
from lxml import etree
from playwright.sync_api import expect

from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from sar.models import Report
from sar.reports.document import read_document
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.ledgers import ago, alert, load, payment
from tests.sar import stories
from tests.sar.desk import set_institution
from tests.sar.test_browser import report_officer
from tests.sar.test_fincen_guide import acknowledgement

TOAST = ".toast.error"


def digits(count):
    return f"3{uuid4().int % 10 ** (count - 1):0{count - 1}}"


def press(page, name, then=None, **typed):
    """Double-clicks a button. With `then`, that is the button of the dialog that `name` opens."""
    if then:
        page.get_by_role("button", name=name, exact=True).click()
    for field, text in typed.items():
        page.locator(f"dialog[open] [name={field}]").fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name=then or name, exact=True).dblclick()


def drafted(page):
    page.locator(".sentence").first.wait_for()
    return Report.objects.get(id=re.search(r"/reports/([\w-]+)", page.url)[1])


def draft_on(page, story):
    [case] = intake.submit([intake.Submission(ALERTS.clean(story | {"id": uuid4().hex}))], actor="system:tests")
    page.goto(f"/cases/{case.id}")
    press(page, "Draft a report")
    return drafted(page)


def approve(page, colleague):
    press(page, "Send for approval")
    colleague.goto(page.url)
    press(colleague, "Approve", "Approve and freeze")
    page.reload()


def file(page, colleague):
    approve(page, colleague)
    press(page, "Mark as filed", "Record the filing")


def xml_of(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="FinCEN XML").click()
    return etree.fromstring(download.value.path().read_bytes())


@pytest.fixture
def another_officer(browser, product):
    """Opens a page for a new officer, in a session of their own."""

    def opened():
        (client := Client()).force_login(report_officer())
        page = browser.new_page(base_url=product.url)
        page.context.add_cookies([{"name": n, "value": c.value, "url": product.url} for n, c in client.cookies.items()])
        return page

    return opened


@pytest.fixture
def colleague(another_officer):
    return another_officer()


@pytest.fixture
def account(page, sign_in):
    """A new account's number, with an officer signed in on `page` to report on it."""
    set_institution()
    sign_in(report_officer())
    return digits(10)


def test_a_stale_page_undoes_nothing_that_a_colleague_did(page, colleague, another_officer, account):
    report = draft_on(page, stories.structuring(account))
    colleague.goto(f"{page.url}/filing")
    colleague.locator("[name=loss]").fill("4321")
    colleague.get_by_role("button", name="Save the filing").dblclick()
    expect(colleague.get_by_text("fields were saved")).to_be_visible()
    press(page, "Draft again", "Replace the draft")
    expect(page.locator(TOAST)).to_contain_text("since you opened")
    page.get_by_role("link", name="History").click()
    expect(page.locator("ins", has_text="4321")).to_have_count(1)

    # Whoever edited it cannot approve it.
    approve(page, colleague := another_officer())
    press(page, "Do not file", "Record the decision", reason="Explained")
    expect(page.locator(TOAST)).to_contain_text("someone else must cancel")

    press(colleague, "Mark as filed", "Record the filing")
    press(page, "Return to draft", "Return it", reason="One more thing")
    expect(page.locator("#status")).to_have_text("Filed")
    expect(page.locator("#return-reason")).to_have_value("One more thing")

    press(colleague, "Record the acknowledgement", "Record it", bsa_id=(recorded := digits(14)))
    press(page, "Record the acknowledgement", "Record it", bsa_id=digits(14))
    report.refresh_from_db()
    assert report.bsa_id == recorded


def test_neither_a_filed_twin_nor_a_narrative_that_counts_removed_rows_is_approved(
    page, colleague, another_officer, account
):
    first = draft_on(page, stories.structuring(account))
    twin = draft_on(page, alert(account))
    press(page, "Send for approval")
    waiting = another_officer()
    waiting.goto(page.url)

    page.goto(f"{first.get_absolute_url()}/transactions")
    for box in page.locator("[name=transaction]").all()[:2]:
        box.check()
    press(page, "Take the ticked out of the report")
    page.reload()
    press(page, "Send for approval")
    colleague.goto(page.url)
    expect(colleague.get_by_role("button", name="Approve", exact=True)).to_be_disabled()
    expect(colleague.locator("#problems")).to_contain_text("2 transactions taken out")
    press(page, "Return to draft", "Return it", reason="Totals")
    press(page, "Draft again", "Replace the draft")
    drafted(page)
    file(page, colleague)
    amount = xml_of(page).findtext(".//{*}TotalSuspiciousAmountText")
    expect(page.locator(".sentence", has_text=f"which total ${int(amount):,}")).to_have_count(1)

    press(waiting, "Approve", "Approve and freeze")
    expect(waiting.locator(TOAST)).to_contain_text("already covers 7 of these")
    twin.refresh_from_db()
    assert twin.status == "in_review"
    page.goto("/search?q=Dunewick")
    expect(page.get_by_text(first.reference).first).to_be_visible()


def test_a_series_takes_its_ids_from_the_acknowledgement(page, colleague, account):
    name = {"name": "SMITH, JOHN, Jr.", "country": "PR", "region": "PR", "postcode": "00901"}
    first = draft_on(page, stories.structuring(account, profile=name))
    file(page, colleague)
    xml = xml_of(page)
    subject = xml.find(".//{*}Party[{*}ActivityPartyTypeCode='33']")
    tags = ("RawEntityIndividualLastName", "RawIndividualFirstName", "RawIndividualNameSuffixText")
    assert [subject.findtext(f".//{{*}}{tag}") for tag in tags] == ["SMITH", "JOHN", "Jr"]
    assert subject.findtext(".//{*}PartyIdentificationTypeCode") == "1"
    press(page, "Report continuing activity")
    expect(page.locator(TOAST)).to_contain_text("nothing to continue")
    load(transactions=[payment(None, account, 9000, ago(-10 - n), "cash") for n in range(3)])
    press(page, "Report continuing activity")
    later = drafted(page)

    answer = acknowledgement([xml.find("{*}Activity").get("SeqNum")]).replace(b"31000000000000", digits(14).encode())
    colleague.goto("/reports/acknowledgement")
    colleague.get_by_label("Acknowledgement file").set_input_files(
        {"name": "answer.xml", "mimeType": "text/xml", "buffer": answer}
    )
    press(colleague, "Read it")
    colleague.locator("form", has_text=first.reference).get_by_role("button").dblclick()
    expect(colleague.get_by_text("Recorded 1 BSA ID")).to_be_visible()
    colleague.goto(first.get_absolute_url())
    expect(colleague.get_by_text("C21, on RawZIPCode")).to_be_visible()
    press(colleague, "Correct the identifier", "Record it", bsa_id=(corrected := digits(14)))

    page.reload()
    file(page, colleague)
    xml = xml_of(page)
    assert xml.findtext(".//{*}EFilingPriorDocumentNumber") == corrected
    assert int(xml.findtext(".//{*}CumulativeTotalViolationAmountText")) == 134_880 + 27_000

    page.goto(first.get_absolute_url())
    press(page, "Amend", "Open the amendment", reason="The loss is now known.")
    amendment = drafted(page)
    page.get_by_role("link", name="Filing").first.click()
    page.locator("[name=loss]").fill("100")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("fields were saved")).to_be_visible()
    assert (read_document(amendment).filing.loss, read_document(amendment).report.due_on) == (100, amendment.due_on)
    assert later.prior == amendment.prior == first.id


def test_the_admins_forms_name_what_is_mistyped_and_keep_it(page, sign_in):
    sign_in(User.objects.create_user(uuid4().hex, roles=[Role.COMPLIANCE_ADMIN]))
    set_institution()
    page.goto("/admin/sar/exchangerate/record/")
    page.get_by_label("Rates").fill(typed := "2026-03-03 EUR USD 1.08\n2026-03-04 EUR 1.09")
    page.get_by_label("Source").fill("ECB")
    press(page, "Record rates")
    expect(page.get_by_text("Line 2:")).to_be_visible()
    expect(page.get_by_label("Rates")).to_have_value(typed)

    page.goto("/admin/sar/institution/enter/")
    page.locator("[name=tax_id]").fill("12345")
    page.locator("[name=control_code]").fill("12345678")
    press(page, "Enter the details")
    expect(page.locator("[aria-invalid=true]")).to_have_count(2)
