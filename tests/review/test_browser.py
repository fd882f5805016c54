import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import transaction
from django.utils import timezone
from playwright.sync_api import expect

from cases import jobs
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.log.reading import read, read_kind
from cases.log.writing import record
from cases.models import Case, Job, Status
from review.actions.notes import add_note
from review.events import CaseDecided, CaseSampled
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.accessibility import serious_findings
from tests.ledgers import ago, load, payment, structured_cash
from tests.plugins.installation import wait_for
from tests.review.cases import decide

MARKUP = "<img src=x onerror=alert(1)>"
PASSWORD = "a long phrase for this test"
KEEP_SOCKETS = """window.sockets = []; window.WebSocket = class extends WebSocket {
    constructor(url) { super(url); sockets.push(this) } }"""
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
TRY_SOCKET = """path => new Promise(resolve => {
    const socket = new WebSocket(`ws://${location.host}${path}`)
    socket.onmessage = () => resolve("spoke"); socket.onclose = () => resolve("closed") })"""


@pytest.fixture
def user(product):
    return User.objects.create_user(f"reviewer-{uuid4().hex[:8]}", roles=[Role.REVIEWER])


def submit(rule):
    """An alert that is always escalated."""
    account = uuid4().hex
    rows = [*structured_cash(account), payment(account, f"payee-{account}", 900, ago(minutes=5), memo=MARKUP)]
    load(
        customers=[{"id": account, "name": MARKUP}],
        accounts=[{"id": account, "customer": account}],
        transactions=[row | {"id": uuid4().hex} for row in rows],
    )
    row = ALERTS.clean({"id": account, "account": account, "raised_at": ago(), "rule": rule})
    return Case.objects.get(id=intake.submit([intake.Submission(row)], actor="system:tests")[0].id)


def escalated(rule, count=1):
    cases = [submit(rule) for _ in range(count)]
    wait_for(lambda: not Case.objects.filter(rule=rule, status=Status.PENDING).exists())
    return cases


def test_a_reviewer_signs_in_watches_the_trace_arrive_and_decides(page, user):
    user.set_password(PASSWORD)
    user.save()
    with transaction.atomic():
        case = submit("Live")
        held = Job.objects.filter(argument__id=case.alert)
        held.update(due_at=timezone.now() + timedelta(hours=1))
    page.add_init_script(KEEP_SOCKETS)
    page.goto(case.get_absolute_url())
    page.fill("[name=login]", user.username)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    trace = page.locator("#trace li")
    expect(page.locator("[data-connection=open]")).to_have_count(1)
    expect(trace).to_have_count(1)

    held.update(due_at=timezone.now())
    jobs.wake(intake.INVESTIGATE)
    expect(trace.last).to_contain_text("Queued for review")
    page.get_by_role("radio", name=re.compile("^Suspicious")).click()
    page.keyboard.type("Structuring")

    seen = len(read(case.id))
    page.wait_for_selector(f"[data-after='{seen}']", state="attached")
    page.evaluate("sockets[0].close()")
    add_note(case_id=case.id, text="Written while the page was away", author=user)
    expect(trace.last).to_contain_text("while the page was away")
    expect(trace).to_have_count(seen + 1)
    assert page.evaluate("sockets[1].url").endswith(f"?after={seen}")

    expect(page.locator("#reason")).to_be_focused()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#decision")).to_contain_text("Closed by a reviewer")
    [decided] = read_kind(CaseDecided, [case.id])
    assert (decided.actor, decided.payload.reason) == (user.actor, "Structuring")


def test_five_cases_are_cleared_from_the_keyboard_alone(page, sign_in, user):
    rule, press = uuid4().hex, page.keyboard.press
    escalated(rule, 5)
    sign_in(user)
    page.goto(f"/queue?rule={rule}")
    assert serious_findings(page) == []
    with page.expect_navigation():
        press("n")
    for number, key in enumerate("adada"):
        expect(page.locator("#transactions")).to_contain_text(MARKUP)
        if number == 0:
            assert serious_findings(page) == []
            press("j"), press("Enter")
            expect(page.locator("#drawer .transactions tbody tr")).to_have_count(8)
            assert serious_findings(page) == []
            press("Escape")
            expect(page.locator("#drawer")).to_be_hidden()
        if number == 1:
            page.emulate_media(color_scheme="dark")
            press("2")
            expect(page.locator(".viewer[data-ready] .node")).to_have_count(3)
            press("r")
            page.keyboard.press("Control+Enter")
            expect(page.locator("#ask")).to_be_hidden()
            expect(page.locator("#findings")).to_contain_text("Looked again")
            press("m"), page.keyboard.type(MARKUP), press("Control+Enter")
            expect(page.locator("#notes")).to_contain_text(MARKUP)
            expect(page.get_by_label("Write a note")).not_to_be_focused()
            assert serious_findings(page) == []
        press(key), page.keyboard.insert_text(f"Reason {number}")
        with page.expect_navigation():
            press("Control+Enter")
    expect(page.locator("#results")).to_contain_text("No cases here")
    closed = Case.objects.filter(rule=rule).order_by("closed_at").values_list("status", flat=True)
    assert list(closed) == ["approved", "declined", "approved", "declined", "approved"]
    press("g")
    with page.expect_navigation(url=re.compile("/dashboard")):
        press("d")
    assert serious_findings(page) == []


def test_the_queue_follows_the_log_and_keeps_the_focus(page, sign_in, user):
    rule = uuid4().hex
    [first] = escalated(rule)
    sign_in(user)
    page.goto(f"/queue?rule={rule}")
    expect(page.locator("[data-connection=open]")).to_have_count(1)
    page.keyboard.press("j")
    submit(rule)
    expect(page.locator("[data-row]")).to_have_count(2)
    expect(page.locator(f"#case-{first.id.hex}")).to_be_focused()


def test_a_refused_decision_says_why_and_keeps_what_was_typed(page, sign_in, user, console_errors):
    [case] = escalated(uuid4().hex)
    sign_in(user)
    page.route_web_socket(re.compile("/ws/"), lambda socket: None)
    page.goto(case.get_absolute_url())
    page.keyboard.press("a"), page.keyboard.insert_text("Too late")
    decide(case, user)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".toast.error")).to_contain_text("has already been decided")
    expect(page.locator("#reason")).to_have_value("Too late")
    console_errors[:] = [error for error in console_errors if "409" not in error]


def test_the_graph_pans_zooms_and_opens_rows(page, sign_in, user):
    [case] = escalated(uuid4().hex)
    sign_in(user)
    page.goto(case.get_absolute_url())
    page.keyboard.press("2")
    node = page.get_by_role("button", name="Cash in")
    expect(page.locator(".viewer[data-ready]")).to_be_visible()
    page.evaluate(NEXT_FRAME)  # in which the graph is fitted to its box
    node.hover()
    start = node.bounding_box()
    page.mouse.down(), page.mouse.move(start["x"] + 200, start["y"], steps=3), page.mouse.up()
    assert node.bounding_box()["x"] > start["x"] + 100
    page.keyboard.press("-")
    assert node.bounding_box()["width"] < start["width"] * 0.9
    node.click()
    expect(page.locator("#drawer tbody tr")).to_have_count(8)


def test_the_trace_socket_is_closed_to_a_blind_reviewer(page, sign_in, user, console_errors):
    [case] = escalated(uuid4().hex)
    sign_in(user)
    page.goto(case.get_absolute_url())
    assert page.evaluate(TRY_SOCKET, f"/ws/cases/{case.id}") == "spoke"
    record(case.id, CaseSampled(due_at=timezone.now()), actor="system:tests")
    expect(page.locator("#decision")).to_contain_text("Blind review")
    expect(page.locator("#trace")).to_have_count(0)
    assert page.evaluate(TRY_SOCKET, f"/ws/cases/{case.id}") == "closed"
    wait_for(lambda: page.evaluate("1") and console_errors, what="the refused handshake to be logged")
    assert all("403" in error for error in console_errors)
    console_errors.clear()
