"""Nothing typed is lost, and nothing typed runs as a shortcut."""

import re
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from cases.models import Case, Status
from review.actions.claims import claim_case, release_case
from tests.accessibility import serious_findings
from tests.ledgers import load
from tests.review.cases import decide, kinds
from tests.review.test_browser import escalated
from tests.review.test_races import person

SENTENCE = "nothing odd and documented"


@pytest.fixture
def cases(page, sign_in):
    """Two cases in one list, with the first open and unclaimed."""
    found = escalated(rule := uuid4().hex, 2)
    page.user = person()
    sign_in(page.user)
    page.goto(f"{found[0].get_absolute_url()}?rule={rule}")
    expect(page.locator("#transactions")).to_be_visible()
    expect(page.locator("[data-connection=open]")).to_have_count(1)
    return found


def statuses(cases):
    return [Case.objects.get(id=case.id).status for case in cases]


def test_a_reason_for_a_case_that_a_colleague_took_is_kept_and_decides_nothing(page, cases, console_errors):
    page.mouse.wheel(0, 2000)
    claim_case(case_id=cases[0].id, reviewer=(colleague := person()))
    expect(page.locator("#warnings")).to_contain_text(f"{colleague.username} is working")
    page.keyboard.type(f"a{SENTENCE}"), page.keyboard.press("Control+Enter")
    expect(page.locator(".toast.error")).to_contain_text("is claimed by")
    expect(page.locator("#warnings")).to_be_in_viewport()
    expect(page.locator("#reason")).to_have_value(SENTENCE)
    assert statuses(cases) == [Status.IN_REVIEW] * 2

    release_case(case_id=cases[0].id, reviewer=colleague)
    expect(page.locator(".toast.error")).to_have_count(0)
    console_errors[:] = [error for error in console_errors if "409" not in error]


def test_a_second_click_sends_nothing_whatever_is_under_the_pointer_by_then(page, cases):
    page.locator("#claim").click()
    page.locator("#release").hover()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.keyboard.press("r")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.locator("#ask form").evaluate("form => { form.requestSubmit(); form.requestSubmit() }")
    expect(page.locator("#ask")).to_be_hidden()
    expect(page.locator(".htmx-request")).to_have_count(0)
    assert (sum(url.endswith("/ask") for url in sent), "case.released" in kinds(cases[0])) == (1, False)


def test_words_with_no_field_to_go_to_run_as_no_shortcuts(page, cases):
    url = page.url
    decide(cases[0], person())
    expect(page.locator("#decision")).to_contain_text("Closed by a reviewer")
    page.keyboard.type(f"a{SENTENCE}"), page.keyboard.press("Control+Enter")
    expect(page.get_by_label("No field was waiting")).to_have_value(f"a{SENTENCE}")
    assert (page.url, statuses(cases)[1], serious_findings(page)) == (url, Status.IN_REVIEW, [])
    page.keyboard.press("Escape")
    with page.expect_navigation(url=re.compile(str(cases[1].id))):
        page.keyboard.press("n")


def test_words_that_begin_with_a_shortcut_run_none(page, cases):
    url, before = page.url, kinds(cases[0])
    expect(page.locator("#related [data-key=t]")).to_be_visible()
    for words in ("name and address match", "the documents were seen", "checked", "give and take"):
        page.keyboard.type(words), page.keyboard.press("Control+Enter")
        expect(page.get_by_label("No field was waiting")).to_have_value(words)
        page.keyboard.press("Escape")
    assert (page.url, kinds(cases[0])) == (url, before)


def test_words_typed_so_slowly_that_they_reach_the_next_case_do_not_decide_it(page, cases):
    page.add_init_script("Date.now = () => 0")  # however slow the machine, no time passes in which to read
    with page.expect_navigation(url=re.compile(str(cases[1].id))):
        page.keyboard.press("n")
    page.keyboard.type("ame matches"), page.keyboard.press("Control+Enter")
    expect(page.locator(".toast.error")).to_contain_text("You began to type on another page")
    assert statuses(cases) == [Status.IN_REVIEW] * 2
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    assert statuses(cases) == [Status.IN_REVIEW, Status.APPROVED]


def test_drafts_outlive_moving_on_a_reload_and_the_idle_sign_out(page, cases, sign_in, client, console_errors):
    press, url, note, reason = page.keyboard.press, page.url, page.get_by_label("Write a note"), page.locator("#reason")
    press("m"), page.keyboard.type("Half a note"), press("Escape")
    press("d"), page.keyboard.type("Half a reason"), press("Escape")
    page.locator("#decide [name=typology]").select_option("mule")
    page.locator("#decide [name=role]").select_option("unwitting")
    page.locator("#decide [name=role]").blur()
    with page.expect_navigation():
        press("n")
    expect(reason).to_have_value("")
    page.get_by_role("link", name="Return to it").click()
    expect(reason).to_have_value("Half a reason")
    page.reload()
    expect(reason).to_have_value("Half a reason")
    assert [page.locator(f"#decide [name={name}]").input_value() for name in ("typology", "role")] == [
        "mule",
        "unwitting",
    ]

    Session.objects.filter(session_key=client.session.session_key).delete()
    with page.expect_navigation(url=re.compile("/accounts/login")):
        press("d"), press("Control+Enter")
    client.cookies.clear()
    sign_in(page.user)
    page.goto(url)
    expect(reason).to_have_value("Half a reason")
    with page.expect_navigation():
        press("d"), press("Control+Enter")
    page.goto(url)
    expect(note).to_have_value("Half a note")
    assert (statuses(cases)[0], "Half a reason" in page.evaluate("sessionStorage.drafts")) == (Status.DECLINED, False)

    client.cookies.clear()
    sign_in(person())
    page.goto(url)
    assert page.evaluate("sessionStorage.drafts") == "{}"
    console_errors[:] = [error for error in console_errors if "403" not in error]


def test_a_case_is_opened_by_hand_for_a_customer_found_by_name(page, sign_in, tmp_path):
    name = f"Zoë {uuid4().hex}"
    load(customers=[{"id": name, "name": name}], accounts=[{"id": f"own {name}", "customer": name}])
    (letter := tmp_path / "subpoena.txt").write_text("A subpoena")
    sign_in(person())
    page.goto("/cases/new")
    page.get_by_label("Legal process").check()
    page.get_by_label("Customer or account").fill(name.replace("ë", "e"))
    expect(page.locator("#account-choices input")).to_be_checked()
    page.get_by_label("What is known").fill("Records were demanded.")
    page.reload()
    expect(page.get_by_label("Legal process")).to_be_checked()
    expect(page.locator("#account-choices input")).to_be_checked()
    page.get_by_label("Files").set_input_files(letter)
    assert serious_findings(page) == []
    page.get_by_role("button", name="Open the case").dblclick()
    expect(page.locator("#notes")).to_contain_text("subpoena.txt")
    expect(page.locator("#summary")).to_contain_text("Records were demanded.")
    expect(page.locator("#decide")).to_be_visible()
    assert Case.objects.filter(account=f"own {name}").count() == 1
