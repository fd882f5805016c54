from datetime import date
from decimal import Decimal
from enum import StrEnum
from html.parser import HTMLParser
from typing import Annotated, Literal

import pytest
from django.http import QueryDict
from django.test import Client
from msgspec import Meta
from msgspec.structs import replace

from agents.admin.policy_form import PolicyForm
from agents.admin.policy_layout import differences
from agents.models import PolicyVersion
from agents.policy.policy import Policy, Section, about
from agents.policy.versions import active_policy, policy_of
from sentry_site.accounts.roles import Role

VERSIONS = "/admin/agents/policyversion/"


class Filled(HTMLParser):
    """What a browser would post from a page."""

    def __init__(self, html):
        super().__init__()
        self.data, self.open = QueryDict(mutable=True), None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag in ("select", "textarea"):
            self.open = attrs.get("name")
        elif tag == "option" and "selected" in attrs:
            self.data.appendlist(self.open, attrs["value"])
        elif tag == "input" and "name" in attrs and (attrs["type"] != "checkbox" or "checked" in attrs):
            self.data.appendlist(attrs["name"], attrs.get("value", "on" if "checked" in attrs else ""))

    def handle_data(self, text):
        if self.lasttag == "textarea" and self.open:
            self.data.appendlist(self.open, text.strip())
            self.open = None


@pytest.fixture
def admins(user_with):
    clients = Client(), Client()
    for client in clients:
        client.force_login(user_with(Role.COMPLIANCE_ADMIN))
    return clients


def propose(admin, changes):
    """A list of values is added to the rows that are there, in place of the blank row. Any other value replaces."""
    form = dict(Filled(admin.get(VERSIONS + "add/").text).data.lists()) | {"note": "Quarterly review"}
    for name, value in changes.items():
        form[name] = [*form[name][:-1], *value] if isinstance(value, list) else value
    return admin.post(VERSIONS + "add/", form, follow=True)


def page_of(version, name):
    return f"{VERSIONS}{PolicyVersion.objects.get(version=version).pk}/{name}/"


def activate(admin, version):
    return admin.post(page_of(version, "activate"), Filled(admin.get(page_of(version, "activate")).text).data)


def new_list(**cells):
    row = {"name": "Own list", "countries": "PA, KY", "weight": "0.5", "as_of": "2026-05-01"} | cells
    return {f"country_lists-{column}": [value] for column, value in row.items()}


def test_the_untouched_form_is_exactly_the_policy_in_force(admins):
    response = propose(admins[0], {})
    assert response.context["form"].cleaned_data["policy"] == active_policy().policy
    assert "same as the policy in force" in response.text


def test_a_proposal_shows_its_changes_and_needs_a_second_admin(admins):
    first, second = admins
    limit = {"hard_stops-approval_limits-key": ["BTC"], "hard_stops-approval_limits-value": ["0.123456789012345678"]}
    page = propose(first, {"decisions-approve_below": "22.5", **limit, **new_list(since="2026-06-01")})
    assert [(each.setting, each.before, each.after) for each in page.context["differences"]] == [
        ("Approve below", f"{Policy().decisions.approve_below:g}", "22.5"),
        ("Approval limits: BTC", "", "0.123456789012345678 (new)"),
        ("Country lists: Own list", "", "Countries: PA, KY; As of: 2026-05-01; Since: 2026-06-01; Weight: 0.5 (new)"),
    ]
    assert "another admin" in first.post(page_of(2, "activate"), {"replacing": 1}, follow=True).text
    assert active_policy().version == 1
    activate(second, 2)
    policy = active_policy().policy
    assert policy.hard_stops.approval_limits["BTC"] == Decimal("0.123456789012345678")
    assert policy.country_lists[-1].holds("KY", date(2026, 6, 2))


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"decisions-approve_below": "101"}, "less than or equal to 100"),
        ({"decisions-approve_below": "nan"}, "Enter a number"),
        ({"decisions-approve_below": "99"}, "must not be above the risk to decline from."),
        ({"detection-cash_thresholds-key": ["USD"], "detection-cash_thresholds-value": ["5"]}, "USD is given more"),
        ({"detection-cash_thresholds-key": ["XAU"], "detection-cash_thresholds-value": ["0"]}, "above zero"),
        ({"detection-category_weights-key": ["54"], "detection-category_weights-value": ["1"]}, "not a category code"),
        (new_list(countries="GB, UK"), "“UK” is not a country code"),
        (new_list(since="2026-02-01", until="2026-01-01"), "ends before it starts"),
        (new_list(weight=""), "Own list, weight: This field is required"),
    ],
)
def test_a_bad_value_is_named_and_what_was_typed_is_kept(admins, changes, problem):
    page = propose(admins[0], changes).text
    assert problem in page
    kept = Filled(page).data
    for name, value in changes.items():
        assert (value[0] if isinstance(value, list) else value) in kept.getlist(name)
    assert PolicyVersion.objects.count() == 1


def test_activating_on_a_stale_comparison_is_refused(admins):
    first, second = admins
    propose(first, {"decisions-approve_below": "10"})
    propose(first, {"decisions-decline_from": "95"})
    read_earlier = Filled(second.get(page_of(3, "activate")).text).data
    activate(second, 2)
    refusal = second.post(page_of(3, "activate"), read_earlier).text
    assert "activated meanwhile" in refusal
    assert "<del>10</del>" in refusal
    assert active_policy().version == 2


def test_a_withdrawn_version_cannot_be_activated_but_can_be_proposed_again(admins):
    first, second = admins
    propose(first, {"decisions-approve_below": "10"})
    second.post(page_of(2, "withdraw"), {"reason": "Too strict"})
    second.post(page_of(2, "activate"), {"replacing": 1})
    assert active_policy().version == 1
    first.post(
        page_of(2, "revise"), dict(Filled(first.get(page_of(2, "revise")).text).data.lists()) | {"note": "Again"}
    )
    assert policy_of(3) == policy_of(2)


def test_a_changed_country_list_shows_only_the_countries_that_came_and_went():
    before = Policy()
    listed, *others = before.country_lists
    after = replace(before, country_lists=(replace(listed, countries=("IR", "KP", "CU")), *others))
    assert [(each.before, each.after) for each in differences(before, after)] == [("MM removed", "CU added")]


class Routing(StrEnum):
    ESCALATED = "escalated_only"
    EVERY = "every_case"


class Later(Section, frozen=True, kw_only=True):
    routing: Routing = Routing.ESCALATED
    authority: Literal["advise", "resolve"] = "advise"
    enabled: Annotated[bool, about("Switched on", "Explained here.")] = True
    budget: Annotated[int, Meta(ge=1)] | None = 5
    price: Annotated[Decimal | None, about("Price", "")] = None
    routes: tuple[Routing, ...] = (Routing.EVERY,)


class LaterPolicy(Section, frozen=True, kw_only=True):
    later: Later = Later()


def test_a_new_section_gets_its_form_by_itself():
    html = str(PolicyForm(initial={"policy": LaterPolicy()}))
    assert "Explained here." in html
    data = Filled(html).data
    data.update({"note": "n", "later-routing": "every_case", "later-budget": "", "later-price": "0.15"})
    del data["later-enabled"]
    form = PolicyForm(data, initial={"policy": LaterPolicy()})
    assert form.errors == {}
    expected = Later(routing=Routing.EVERY, enabled=False, budget=None, price=Decimal("0.15"))
    assert form.cleaned_data["policy"].later == expected
