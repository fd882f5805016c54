from uuid import uuid4

import pytest
from playwright.sync_api import expect

from cases.models import Case, Status
from cases.watchlists.loading import retire_watchlist
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.accessibility import serious_findings
from tests.ledgers import ago, load, payment
from tests.plugins.installation import wait_for


def user(role):
    return User.objects.create_user(f"{role}-{uuid4().hex[:8]}", roles=[role])


@pytest.fixture
def full_list(page, sign_in, reference_dir):
    sign_in(user(Role.COMPLIANCE_ADMIN))
    page.goto("/imports/watchlists")
    page.get_by_label("Files").set_input_files(sorted((reference_dir / "reference/ofac/full").iterdir()))
    page.get_by_role("button", name="Load", exact=True).click(timeout=120_000)
    expect(page.get_by_text("OFAC SDN holds 8,976 entries").first).to_be_visible()
    yield
    retire_watchlist("OFAC SDN", actor="system:tests")


def test_a_name_in_a_memo_opens_a_case_whose_hit_two_people_clear(page, sign_in, full_list):
    page.get_by_label("Name or number").fill("Mahan Aer")
    page.get_by_role("button", name="Screen", exact=True).click(timeout=120_000)
    expect(page.get_by_text("“aer” for “air”").first).to_be_visible()
    assert serious_findings(page) == []

    key = uuid4().hex
    load(
        history=False,
        customers=[{"id": key, "name": "Ada Oak"}],
        accounts=[{"id": key, "customer": key}],
        transactions=[payment(None, key, 4000, ago(1), id=key, memo="WIRE FROM NEDA INDUSTRIAL GROUP REF 7")],
    )
    cases = Case.objects.filter(account=key, rule="watchlist", status=Status.IN_REVIEW)
    wait_for(cases.exists)

    def clear(title, label):
        sign_in(user(Role.REVIEWER))
        page.goto(cases.get().get_absolute_url())
        page.get_by_text(title, exact=True).click()
        page.get_by_label(label).fill("Another firm, in Ohio")
        assert serious_findings(page) == []
        page.get_by_role("button", name="Clear this hit").click()

    clear("This is somebody else", "How you know")
    expect(page.get_by_text("Awaits a second person")).to_be_visible()
    expect(page.get_by_text("1 payment: $4,000")).to_be_visible()
    clear("I agree that this is somebody else", "What you checked")
    expect(page.get_by_text("Cleared", exact=True)).to_be_visible()
