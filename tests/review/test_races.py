"""What a reviewer does while an answer is on its way. Each test holds the answer back, so none depends on timing."""

import re
from contextlib import contextmanager
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from review.actions.claims import claim_case
from review.actions.notes import add_note
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.plugins.installation import wait_for
from tests.review.cases import decide
from tests.review.test_browser import escalated


def person(role=Role.REVIEWER):
    return User.objects.create_user(f"{role}-{uuid4().hex[:8]}", roles=[role])


@pytest.fixture(autouse=True)
def interception(page):
    """Turning it on takes a moment to reach a loaded page, and a request made at once could slip past `held_back`."""
    page.route("**/never-asked-for", lambda route: route.abort())


@pytest.fixture
def case(page, sign_in):
    [case] = escalated(uuid4().hex)
    sign_in(person(Role.COMPLIANCE_ADMIN))
    page.goto(case.get_absolute_url())
    expect(page.locator("#transactions")).to_be_visible()
    return case


@contextmanager
def held_back(page, address):
    """The block ends once the page has asked for the address, and only then is it answered."""
    routes = []
    page.route(re.compile(address), lambda route: routes.append(route), times=1)
    yield
    wait_for(lambda: page.evaluate("1") and routes, what=address)
    with page.expect_request_finished(lambda request: request == routes[0].request):
        routes[0].continue_()


def refresh(page, case):
    text = uuid4().hex
    add_note(case_id=case.id, text=text, author=person())
    expect(page.locator("#notes")).to_contain_text(text)


def test_a_live_refresh_leaves_alone_what_is_being_filled_in(page, case):
    colleague = person(Role.SENIOR_REVIEWER).username
    refresh(page, case)
    page.keyboard.press("h")
    page.get_by_label("Colleague").select_option(colleague)
    refresh(page, case)
    expect(page.locator("#colleagues")).to_have_value(colleague)
    page.get_by_role("button", name="Cancel").click()

    page.get_by_role("radio", name=re.compile("^Suspicious")).click()
    page.keyboard.type("Half a")
    claim_case(case_id=case.id, reviewer=person())
    expect(page.locator("#warnings")).to_contain_text("is working on this case")
    page.keyboard.type(" reason")
    expect(page.locator("#reason")).to_have_value("Half a reason")

    page.get_by_role("button", name="Do not file").click()
    page.keyboard.type("No need")
    refresh(page, case)
    expect(page.get_by_label("Why is no report needed?")).to_have_value("No need")


def test_typing_goes_on_while_a_note_is_sent_and_keeps_the_session_alive(page, case):
    press, note = page.keyboard.press, page.get_by_label("Write a note")
    with held_back(page, "/notes"):
        press("m"), page.keyboard.type("First."), press("Control+Enter"), page.keyboard.type("Second.")
    expect(note).to_have_value("Second.")
    with held_back(page, "/notes"):
        press("Control+Enter"), press("Escape"), press("a")
    expect(note).to_have_value("")
    expect(page.locator("#reason")).to_be_focused()

    page.clock.set_system_time(page.evaluate("Date.now() / 1000 + 61"))
    with page.expect_request("**/accounts/") as asked:
        press("x")
    assert "x-user-activity" in asked.value.headers


def test_a_key_waits_for_its_tab_and_a_late_answer_replaces_no_newer_one(page, case):
    with held_back(page, "/tabs/network$"):
        page.keyboard.press("2"), page.keyboard.press("i")
    expect(page.get_by_label("Names")).to_be_checked()
    expect(page.locator(".viewer")).not_to_contain_text("••••")

    with held_back(page, "days=90"):
        page.get_by_label("Before the alert").select_option("90")
        page.get_by_label("Every account").check()
    expect(page.locator("[name=unfold][checked]")).to_have_count(1)

    first, second = page.locator("#findings .reason").all()[:2]
    with held_back(page, first.get_attribute("hx-get")):
        first.click(), second.click()
        expect(page.locator("#drawer")).to_be_visible()
    expect(first).not_to_have_class(re.compile("htmx-request"))
    assert page.locator("#drawer h2").inner_text() in second.inner_text()


def test_the_queue_catches_up_with_what_happened_before_its_socket_opened(page, sign_in):
    [case] = escalated(uuid4().hex)
    sign_in(user := person())
    with held_back(page, "/live.js"):
        page.goto(f"/queue?rule={case.rule}", wait_until="commit")
        expect(page.locator("[data-row]")).to_have_count(1)
        decide(case, user)
    expect(page.locator("#results")).to_contain_text("No cases here")
