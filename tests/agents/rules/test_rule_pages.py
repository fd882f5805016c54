"""Building a rule, testing it on history, and taking it live through two admins."""

import json
import re
from uuid import uuid4

import pytest
from django.test import Client
from msgspec.structs import replace
from playwright.sync_api import expect

from agents.models import PolicyVersion, RuleDraft, RuleHit, RuleTest
from agents.policy.versions import active_policy, policy_of
from agents.rules import history
from agents.rules.definition import Effect, NamedList, State
from agents.rules.drafts import as_typed
from cases import jobs
from cases.models import Case
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.accessibility import serious_findings
from tests.agents.rules.building import MULE, arrive, enact, mule_rows, person, rule, step, where
from tests.html_forms import filled
from tests.ledgers import ago, alert, investigate, load, payment, steady_history

RULES = "/admin/agents/ruledraft/"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def admin(client, compliance_admin):
    client.force_login(compliance_admin)
    return client


def start(admin, **source):
    return admin.post(RULES + "start/", source)["Location"]


def save(admin, builder, one, **more):
    return admin.post(builder, {"draft": json.dumps(as_typed(one)), **more})


def run_test(admin, one):
    save(admin, builder := start(admin), one, action="test", days=365)
    jobs.run_due_jobs()
    return RuleTest.objects.get(), admin.get(builder).text


def submit(admin, url, **changes):
    return admin.post(url, filled(admin.get(url)) | {"note": "Needed"} | changes, follow=True)


def test_a_test_on_history_counts_alerts_frauds_overlap_and_each_figure(admin):
    for account in ("fraud", "four", "two", "slow"):
        load(**person(account))
    fraud, again = mule_rows("fraud"), payment("fraud", None, 20, ago(4), "cash")
    structured = [payment(None, "four", 9800, ago(10 + n), "cash") for n in range(4)]
    rows = [*mule_rows("four", credits=4), *mule_rows("two", credits=2), *mule_rows("slow", hours_to_cash=60)]
    outcomes = [{"label": "fraud", "known_at": ago(), "transaction": row["id"]} for row in (fraud[-1], rows[-1])]
    load(transactions=[*fraud, again, *rows, *structured, *steady_history("two", 62)], outcomes=outcomes)
    test, page = run_test(admin, MULE)
    result = test.result
    assert result["found"] == {"alerts": 2, "a_month": 1, "on_fraud": 1, "caught": 1}
    assert (result["hits"], result["frauds"], result["alone"], len(result["overlaps"])) == (3, 2, 1, 1)
    moves = {
        one["path"]: {s["value"]: s["found"]["alerts"] for s in one["settings"]} for one in result["sensitivities"]
    }
    assert moves["steps.0.thresholds.0.at_least"] == {"2": 3, "3": 2, "4": 1, "5": 0}
    assert moves["steps.1.within"] == {"24": 2, "48": 2, "96": 3}
    assert moves["where.0.values.0"] == {"20": 0, "25": 2, "30": 2}
    opened = admin.get(f"{RULES}hits/{test.samples.get(account='fraud').id}/").text
    assert all(text in opened for text in ("Same rows as when it was read", "4 cited", fraud[0]["id"]))
    assert "Holder of four" in page
    assert not Case.objects.exists()


def test_a_rule_that_acts_on_cases_is_tested_on_past_cases(admin):
    load(**person("a"), transactions=steady_history("a"))
    investigate(alert("a", proxy=True), alert("a", proxy=False, raised_at=ago(30)))
    test, page = run_test(admin, rule(where("alert.proxy", "yes"), effect=Effect.REVIEW))
    assert (test.result["found"]["alerts"], test.result["found"]["a_month"], test.samples.count()) == (1, 1, 1)
    assert "Cases a month" in page


def test_a_test_that_would_take_too_long_is_refused_with_advice(admin, monkeypatch):
    monkeypatch.setattr(history, "MOST_SECONDS", 0)
    monkeypatch.setattr(history, "SECONDS_BEFORE_AN_ESTIMATE", 0)
    monkeypatch.setattr("agents.monitoring.watching.SUBJECTS_AT_ONCE", 1)
    load(transactions=mule_rows("a"))
    assert "Choose a shorter period" in run_test(admin, MULE)[1]


def test_a_second_click_starts_neither_a_second_draft_nor_a_second_test(admin):
    builder = start(admin, starter="surge")
    assert start(admin, starter="surge") == builder
    save(admin, builder, MULE, action="test", days=30)
    first = RuleTest.objects.get().id
    save(admin, builder, MULE, action="test", days=30)
    assert RuleTest.objects.get().id == first
    jobs.run_due_jobs()
    assert "holds no transactions yet" in admin.get(builder).text


def test_an_unfinished_draft_is_kept_and_says_what_is_missing(admin):
    unfinished = rule(step("in", where("transaction.amount", "over", MARKUP)), name=MARKUP)
    response = save(admin, builder := start(admin), unfinished, action="propose")
    assert "Step 1, condition 1: give a number" in response.text
    assert RuleDraft.objects.get().content == as_typed(unfinished)
    assert all(MARKUP not in admin.get(url).text for url in (builder, RULES))
    assert admin.post(builder, {"draft": '{"name": 1}'}).status_code == 400


def test_a_stale_draft_never_undoes_a_colleagues_change(admin, user_with):
    enact(MULE)
    save(admin, builder := start(admin, rule=MULE.name), replace(MULE, weight=60))
    (colleague := Client()).force_login(user_with(Role.COMPLIANCE_ADMIN))
    save(colleague, builder, replace(MULE, weight=10))
    assert "makes a risk of 60" in colleague.get(builder.replace("build", "change")).text
    enact(replace(MULE, state=State.OFF))
    assert "has changed since this draft was opened" in submit(admin, builder.replace("build", "submit")).text
    assert PolicyVersion.objects.filter(activated_at=None).count() == 0


def test_a_rule_is_removed_by_a_proposal_and_a_list_in_use_is_not(admin):
    listed = rule(step("in", where("counterparty.name", "in_list", "Barns")))
    enact(MULE, listed, lists=[NamedList(name="Barns", values=("Coin Barn",))])
    [box] = [name for name in filled(admin.get(RULES + "lists/")) if name.startswith("list_")]
    assert "no list “Barns”" in submit(admin, RULES + "lists/", **{box: ""}).text
    assert (
        "Acme, Inc., Zed added"
        in submit(admin, RULES + "lists/", name="New", values="Acme, Inc.\r\n\r\nZed\r\nZed").text
    )
    submit(admin, start(admin, rule=MULE.name).replace("build", "remove"))
    assert policy_of(RuleDraft.objects.get().proposed_as).rules == (listed,)


def test_a_rules_page_shows_its_hits_in_shadow(admin):
    enact(replace(MULE, name=f"A/B & {MARKUP}", state=State.SHADOW))
    arrive(**person("a"), transactions=mule_rows("a"))
    page = admin.get(re.search(r'href="([^"]*in-force[^"]*)"', admin.get(RULES).text)[1]).text
    assert ("1 hit on 1 customer" in page, MARKUP in page) == (True, False)
    assert "4 cited" in admin.get(f"{RULES}hits/{RuleHit.objects.get().id}/").text


@pytest.fixture
def policy_put_back(product):
    before = active_policy().policy
    yield
    enact(*before.rules, lists=before.lists)


@pytest.mark.usefixtures("policy_put_back")
def test_an_admin_builds_the_young_mule_and_a_second_takes_it_live(page, sign_in):
    tag = uuid4().hex[:8]
    first, second = (User.objects.create_user(f"{n}-{tag}", roles=[Role.COMPLIANCE_ADMIN]) for n in "ab")
    load(**person(f"past-{tag}"), transactions=mule_rows(f"past-{tag}"))
    sign_in(first)
    page.goto(RULES)
    page.get_by_role("button", name="New rule").click()
    page.get_by_label("Name", exact=True).fill(name := f"Young mule {tag}")
    credits = page.locator(".steps > li").first
    credits.get_by_label("Direction").select_option("Money in")
    credits.get_by_role("button", name="Add a condition").click()
    credits.get_by_label("P2P").check()
    credits.get_by_role("button", name="Add a condition").click()
    credits.get_by_label("Field").last.select_option("Counterparty is new")
    credits.get_by_role("button", name="Add a count").click()
    expect(page.locator("#reading")).to_contain_text("Step 1, threshold 1: give a number")
    credits.get_by_label("At least", exact=True).fill("3")
    page.get_by_role("button", name="Add a step").click()
    cash = page.locator(".steps > li").last
    cash.get_by_label("Direction").select_option("Money out")
    cash.get_by_label("Window", exact=True).fill("48")
    cash.get_by_role("button", name="Add a condition").click()
    cash.get_by_label("cash", exact=True).check()
    page.get_by_role("button", name="Add a condition on them").click()
    page.get_by_label("Comparison").last.select_option("is under")
    page.get_by_label("Number", exact=True).last.fill("25")
    page.get_by_label("State", exact=True).select_option("Live")
    words = (
        "Raise an alert on 3 or more P2P credits from new counterparties within 24 hours; then, within 48 hours, "
        "a cash debit; but only if the customer's age is under 25. Alone, it makes a risk of 50.Live."
    )
    expect(page.locator("#reading")).to_contain_text(words)
    page.get_by_role("button", name="Add an exception").click()
    expect(page.locator("#reading")).to_contain_text("unless the 24 hours before it began held a transaction")
    page.reload()
    page.locator(".exceptions").get_by_role("button", name="Remove").click()
    expect(cash.get_by_label("cash", exact=True)).to_be_checked()
    page.get_by_label("Period to test on").select_option("365")
    page.get_by_role("button", name="Test on history").dblclick()
    page.get_by_role("row", name=f"past-{tag}").get_by_role("button", name="Open rows").click()
    expect(page.locator("#drawer")).to_contain_text("4 cited")
    page.keyboard.press("Escape")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Use 96 for Step 2").click()
    expect(page.locator("#test")).to_contain_text("has changed since this test")
    cash.get_by_label("Window", exact=True).fill("48")
    page.get_by_role("button", name="Propose…").click()
    page.get_by_label("Why this change").fill("Mules are recruited at the college.")
    page.get_by_role("button", name="Propose", exact=True).click()
    expect(page.get_by_text("another admin must activate it")).to_be_visible()

    sign_in(second)
    page.get_by_role("link", name="Activate").click()
    expect(page.locator("main")).to_contain_text(re.compile("Tested on .* a month.*3 or more P2P credits", re.DOTALL))
    page.get_by_role("button", name="Activate").click()
    expect(page.get_by_text("is in force.")).to_be_visible()
    load(history=False, **person(tag), transactions=mule_rows(tag))
    decided = Case.objects.filter(account=tag).exclude(decision=None)
    for _ in range(300):
        if not decided.exists():
            page.wait_for_timeout(100)
    page.goto(decided.get().get_absolute_url())
    expect(page.get_by_text(f"Rule: {name}")).to_be_visible()
    page.get_by_role("button", name=f"The bank's rule “{name}” was met").first.click()
    expect(page.locator("#drawer")).to_contain_text("The transactions that meet a step of the bank's rule")
