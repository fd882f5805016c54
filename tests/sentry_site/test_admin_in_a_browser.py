"""Sign-in, the admin and the API's page under the Content-Security-Policy, where a violation is a console error."""

import time
from uuid import uuid4

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from playwright.sync_api import expect

from cases.accounts.api_keys import find_key
from cases.accounts.users import create_user
from cases.models import ApiKey
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.accessibility import serious_findings


def test_a_new_admin_sets_up_two_factor_and_proposes_a_policy(page):
    details = {"username": f"admin-{uuid4().hex[:6]}", "roles": [Role.COMPLIANCE_ADMIN], "mfa_required": True}
    user, password = create_user(**details, temporary=False, actor="system:tests")
    page.goto("/admin/")
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    secret = page.locator("#secret").inner_text()
    page.get_by_label("Authenticator code").fill(format_hotp_value(hotp_value(secret, int(time.time() // 30))))
    page.get_by_role("button", name="Turn on").dblclick()
    page.get_by_role("button", name="I have saved them").click()

    page.goto("/admin/sentry_site/user/")
    assert serious_findings(page) == []
    page.get_by_role("heading", name="Users").click()
    with page.expect_request("**/accounts/") as asked:
        page.evaluate("htmx.ajax('GET', '/accounts/', {swap: 'none'})")
    assert "x-user-activity" in asked.value.headers

    page.goto("/admin/agents/policyversion/add/")
    cut_off = "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.value ?? one.innerText)"
    page.set_viewport_size({"width": 1440, "height": 900})
    assert page.locator(".rows :is(.scroll, [type=number])").evaluate_all(cut_off) == []
    weights = page.get_by_role("group", name="Merchant-category weights")
    weights.get_by_role("button", name="Remove").first.click()
    weights.get_by_role("button", name="Add a row").click()
    page.keyboard.type("1234")
    page.keyboard.press("Tab")
    page.keyboard.type("0.25")
    page.get_by_label("Why this change").fill("A new category")
    page.get_by_role("button", name="Propose a change").click()
    expect(page.locator("ins")).to_have_text("0.25 (new)")
    expect(page.locator("del")).to_have_count(1)
    assert serious_findings(page) == []


def test_a_double_click_and_a_reload_make_one_key_and_show_it(page, sign_in):
    sign_in(User.objects.create_user(uuid4().hex, roles=[Role.COMPLIANCE_ADMIN]))
    page.goto("/admin/cases/apikey/add/")
    page.get_by_label("Name").fill(name := uuid4().hex)
    page.get_by_role("button", name="Create a key").dblclick(delay=5)
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    assert list(ApiKey.objects.filter(name=name)) == [find_key(f"Bearer {secret}")]
    page.get_by_role("button", name="I have copied it").click()
    expect(page.get_by_role("link", name="Revoke")).to_be_visible()


def test_the_api_page_works_under_the_policy(page):
    assert "script-src 'self'" in page.goto("/api/docs").headers["content-security-policy"]
    page.get_by_text("/api/cases/batch").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
