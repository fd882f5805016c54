"""Each of the demo's matters, in a browser, from its alert to a closed investigation."""

import re

import pytest
from playwright.sync_api import expect

from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.models import Case, Label, Status
from evaluation.bank.matters import generate_matters
from review.investigations.selectors import investigation_of
from tests.accessibility import serious_findings
from tests.ledgers import NOW, load
from tests.plugins.installation import wait_for
from tests.review.test_races import person


@pytest.fixture(scope="module")
def matters():
    return generate_matters(seed=4243, end=NOW)


@pytest.fixture
def story(matters, page, sign_in):
    """`story(name)` submits its alerts, opens the latest of its cases, and returns them all."""

    def story(name):
        load(**matters.tables)
        alerts = [intake.Submission(ALERTS.clean(alert)) for alert in matters.alerts[name]]
        cases = Case.objects.filter(id__in=[one.id for one in intake.submit(alerts, actor="system:tests")])
        wait_for(lambda: not cases.filter(status=Status.PENDING).exists())
        sign_in(person())
        page.goto(cases.latest("raised_at").get_absolute_url())
        return cases

    return story


def investigate(page):
    with page.expect_navigation(url=re.compile("/investigations/")):
        page.keyboard.press("t")
    expect(page.locator(".viewer[data-ready]")).to_be_visible()
    expect(page.locator("#pane-timeline")).to_contain_text("Alert")


def confirm_roles(page):
    page.keyboard.press("y")
    expect(page.locator("#confirm-roles")).to_have_count(0)


def close_as_suspicious(page, cases):
    page.keyboard.press("d"), page.keyboard.insert_text("As the timeline shows.")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#decision h2")).to_have_text("Closed")
    assert set(cases.values_list("status", flat=True)) == {Status.DECLINED}
    return investigation_of(cases[0].id)


def roles_of(investigation):
    return sorted((party.role, bool(party.customer)) for party in investigation.parties)


def test_the_mule_rings_twelve_cases_become_one_investigation(page, story):
    cases = story("mule_ring")
    expect(page.locator("#related")).to_contain_text("Has the same device as")
    investigate(page)
    expect(page.locator("#members h2")).to_have_text("12 cases")
    assert serious_findings(page) == []

    page.locator("#members [type=checkbox]").first.check()
    page.keyboard.press("r")
    expect(page.locator("#members h2")).to_have_text("11 cases")
    expect(page.locator("#related")).to_contain_text("Same customer")
    page.locator("#related [type=checkbox]").check()
    page.keyboard.press("t")
    expect(page.locator("#members h2")).to_have_text("12 cases")

    expect(page.locator(".htmx-request")).to_have_count(0)
    page.locator("#parties tr").last.get_by_role("button", name="Victim?").click()
    expect(page.locator("#parties [aria-pressed=true]")).to_be_in_viewport()

    expect(page.locator(".htmx-request")).to_have_count(0)
    page.locator(".node").first.focus(), page.keyboard.press("Enter")
    expect(page.locator("#drawer .totals")).to_be_visible()
    assert serious_findings(page) == []
    page.keyboard.press("e")
    expect(page.locator("#network [name=expand]")).to_have_count(1)
    confirm_roles(page)
    closed = close_as_suspicious(page, cases)
    roles = roles_of(closed)
    assert (roles[:5], set(roles[5:])) == ([("subject", False), *[("subject", True)] * 4], {("victim", False)})
    assert closed.typology == "mule"


def test_the_scam_victim_is_recorded_as_a_victim(page, story):
    cases = story("scam_victim")
    expect(page.locator("#decide [name=role]")).to_have_value("victim")
    investigate(page)
    confirm_roles(page)
    closed = close_as_suspicious(page, cases)
    assert roles_of(closed) == [("subject", False), ("victim", True)]
    losses = Label.objects.filter(account=cases[0].account).values_list("about", "role").distinct()
    assert [role for _, role in losses] == ["victim"] * 5


def test_the_referral_gains_a_subject_who_has_no_account(page, story, matters):
    cases = story("branch_referral")
    expect(page.locator("#summary")).to_contain_text("From a teller")
    expect(page.locator("#case-head")).to_contain_text("Mandatory review")
    [helper] = {row["conductor"] for row in matters.tables["transactions"] if "conductor" in row}
    investigate(page)
    page.get_by_role("form", name=f"Role of {helper}").get_by_role("button", name="Subject?").click()
    expect(page.locator("#parties [aria-pressed=true]")).to_have_count(1)
    page.keyboard.press("i")
    page.get_by_label("a person with no account").fill("The driver"), page.keyboard.press("Enter")
    page.get_by_role("form", name="Role of The driver").get_by_role("button", name="Unwitting").click()
    expect(page.locator("#parties [aria-pressed=true]")).to_have_count(2)
    confirm_roles(page)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert roles_of(close_as_suspicious(page, cases)) == [("subject", False), ("unwitting", False), ("victim", True)]
