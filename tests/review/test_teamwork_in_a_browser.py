import re
from uuid import uuid4

from playwright.sync_api import expect

from review.actions.claims import assign_case
from review.models import InformationRequest
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.accessibility import serious_findings
from tests.ledgers import ago, load, payment
from tests.review.test_browser import escalated


def member(role):
    return User.objects.create_user(f"{role}-{uuid4().hex[:8]}", roles=[role])


def test_a_notice_leads_to_a_case_where_information_is_asked_for_and_recorded(page, sign_in):
    reviewer, [case] = member(Role.REVIEWER), escalated(uuid4().hex)
    assign_case(case_id=case.id, assignee=reviewer, reviewer=member(Role.SENIOR_REVIEWER))
    sign_in(reviewer)
    page.goto("/notices")
    expect(page.locator("#unread")).to_have_text("1")
    assert serious_findings(page) == []
    with page.expect_navigation(url=re.compile(str(case.id))):
        page.get_by_role("link", name="assigned case").click()
    card = page.locator("#panel-requests-for-information")
    page.keyboard.press("q")
    expect(card.get_by_label("Ask")).to_be_focused()
    page.keyboard.type("The Elm branch")
    card.get_by_label("Question").fill("Who came in?")
    card.get_by_role("button", name="Record the request").dblclick()
    card.get_by_text("Record the answer").click()
    expect(card.get_by_label("The answer")).to_be_focused()
    page.keyboard.type("Her nephew")
    assert serious_findings(page) == []
    page.keyboard.press("Control+Enter")
    expect(card.locator("blockquote")).to_contain_text("Her nephew")
    expect(page.locator("#unread")).to_be_hidden()
    assert InformationRequest.objects.filter(subject=case.id).count() == 1


def test_a_customer_without_a_case_is_found_and_a_refused_export_keeps_the_page(page, sign_in, console_errors):
    key = uuid4().hex
    load(
        customers=[{"id": key, "name": f"Zoë O'Neil-{key}"}],
        accounts=[{"id": key, "customer": key}],
        transactions=[payment(key, None, 5, ago(), id=key)],
    )
    sign_in(member(Role.REVIEWER))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/dashboard")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("/")
    with page.expect_navigation():
        page.keyboard.type(f"{key[:12]}, oneil ZOE\n")
    assert serious_findings(page) == []
    with page.expect_navigation():
        page.get_by_role("link", name="Zoë").click()
    # As in a browser that does not check a date itself.
    page.locator("[name=since]").evaluate("field => field.min = ''")
    page.locator("[name=since]").fill("0001-01-01")
    page.get_by_role("button", name="Export CSV").click()
    expect(page.locator(".toast.error")).to_contain_text("From: Enter a date from 1900")
    console_errors[:] = [error for error in console_errors if "409" not in error]
    page.locator("[name=since]").fill("2020-01-01")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert key in download.value.path().read_text()
    expect(page.locator(".toast.error")).to_have_count(0)
