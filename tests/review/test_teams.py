"""Teams' queues, and the quality check of people's decisions."""

import re
from datetime import timedelta
from decimal import Decimal
from unittest.mock import patch

import pytest
from lxml import html
from msgspec.structs import replace

from agents.catalogue.signal import title_of
from agents.policy.policy import Team
from agents.policy.versions import activate_policy, active_policy, policy_of, propose_policy
from cases.ledger.rows import AlertRow
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import ActivityJoined
from cases.log.reading import read
from cases.log.verifying import verify
from cases.log.writing import record
from cases.models import Case, Decision, Outcome, Status
from review.actions import decisions
from review.actions.claims import route_case
from review.actions.guards import ReviewError
from review.events import Action
from review.investigations.deciding import decide_investigation
from review.investigations.gathering import open_investigation
from review.models import Need, QueueItem
from review.queue.teams import team_for
from sentry_site.accounts.roles import Role
from tests.agents.test_monitoring import arrive, cash
from tests.agents.test_policy_admin import propose
from tests.ledgers import NOW, ago, alert, payment
from tests.review.cases import LARGE, decide, fresh, judged
from tests.review.test_queue import listed


@pytest.fixture
def teams(user_with, colleague):
    policy = active_policy().policy
    teams = (
        Team(name="Legal", sources=("legal_process",), members=(colleague.username.upper(),)),
        Team(name="Large cash", rules=("cash", "Structuring"), from_amount=Decimal(5_000), currency="USD"),
        Team(name="Large cash", from_amount=Decimal(700_000), currency="JPY"),
        Team(name="By hand"),
    )
    policy = replace(policy, review=replace(policy.review, teams=teams))
    proposed = propose_policy(policy=policy, note="Teams.", admin=user_with(Role.COMPLIANCE_ADMIN))
    activate_policy(version=proposed.version, admin=user_with(Role.COMPLIANCE_ADMIN))


def drawn():
    return patch("review.queue.admission.draw", lambda: 0.0)


def test_a_case_goes_to_the_first_team_whose_every_condition_it_meets(teams, reviewer):
    expected = {
        judged(source="legal_process", rule="Cash", amount=9_000): "Legal",
        judged(rule="Cash", amount=5_000): "Large cash",
        judged(amount=700_000, currency="JPY"): "Large cash",
        judged(rule="Cash", amount=4_999): "",
        judged(rule="Cash", amount=9_000, currency="JPY"): "",
    }
    assert {case: case.item.team for case in expected} == expected
    assert [len(listed(reviewer, team=team)) for team in ("Legal", "Large cash", "-", "")] == [1, 2, 2, 5]


def test_an_own_alert_is_routed_by_any_of_its_signals():
    alert = AlertRow(id="A", raised_at=NOW, account="own", rule="new_cash, structuring", is_own=True)
    for rule in ("structuring", title_of("new_cash")):
        assert team_for((Team(name="Cash", rules=(rule,)),), alert, Case()) == "Cash"


def test_take_next_leaves_a_teams_cases_to_its_members_unless_asked(teams, reviewer, colleague, browsing):
    legal, other = judged(source="legal_process", risk=90), judged(source="legal_process", risk=80)
    assert browsing(reviewer).post("/queue/next").url == "/queue"
    assert browsing(colleague).post("/queue/next").url == legal.get_absolute_url()
    assert browsing(reviewer).post("/queue/next?team=Legal").url == f"{other.get_absolute_url()}?team=Legal"


def test_a_case_is_moved_to_a_team_that_exists(teams, reviewer):
    case = judged()
    with pytest.raises(ReviewError, match="no such team"):
        route_case(case_id=case.id, team="Nobody", reviewer=reviewer)
    route_case(case_id=case.id, team="By hand", reviewer=reviewer)
    assert (listed(reviewer, team="By hand"), verify().problems) == ([case], [])


@pytest.mark.parametrize("verdict", [Decision.ESCALATE, Decision.AUTO_APPROVE])
def test_a_live_refresh_brings_all_that_a_verdict_adds_to_the_dialogs(teams, reviewer, browsing, verdict):
    row, client = alert("own"), browsing(reviewer)
    [accepted] = intake.submit([intake.Submission(ALERTS.clean(row))], actor="system:tests")

    def never_refreshed():
        page = html.fromstring(client.get(f"/cases/{accepted.id}").text)
        for part in re.findall(r"#([\w-]+)", page.xpath("//@hx-select-oob")[0]):
            page.get_element_by_id(part).drop_tree()
        return page.xpath("//dialog//@name")

    before = never_refreshed()
    judged(verdict, **row)
    assert never_refreshed() == before != []


def test_a_team_with_an_amount_needs_its_currency():
    with pytest.raises(ValueError, match="amount and its currency"):
        Team(name="Large", from_amount=Decimal(1))


def test_a_drawn_decision_is_checked_by_a_senior_who_had_no_part_in_it(reviewer, senior, user_with, api):
    case = decide(judged(amount=LARGE), reviewer, Action.DECLINE)
    with drawn():
        decisions.confirm_decision(case_id=case.id, reviewer=senior)
    assert (fresh(case).status, listed(senior, view="quality"), listed(senior)) == (Status.DECLINED, [case], [])
    for user in (reviewer, senior):
        with pytest.raises(ReviewError, match="had no part"):
            decisions.check_quality(case_id=case.id, agrees=True, reason="Fine", reviewer=user)
    checker = user_with(Role.SENIOR_REVIEWER)
    decisions.check_quality(case_id=case.id, agrees=False, reason="The reason says nothing", reviewer=checker)
    checked = read(case.id)[-1].payload
    assert (checked.decided_by, checked.agrees, fresh(case).status) == (reviewer.username, False, Status.DECLINED)
    assert (QueueItem.objects.count(), Outcome.objects.count(), verify().problems) == (0, 1, [])


def test_an_investigation_is_drawn_once_and_a_reopening_ends_the_check(reviewer, senior):
    investigation = open_investigation(case_ids=[judged().id, judged().id], investigator=reviewer)
    with drawn():
        decide_investigation(
            investigation_id=investigation.id, action=Action.APPROVE, reason="A family", investigator=reviewer
        )
        alone = decide(judged(), reviewer)
    assert QueueItem.objects.filter(need=Need.QUALITY_CHECK).count() == 2
    decisions.reopen_case(case_id=alone.id, reason="Wrong", reviewer=senior)
    assert fresh(alone).item.need == Need.DECISION


def test_a_team_is_entered_in_the_policys_form(compliance_admin, browsing):
    row = {"name": "Legal", "members": "ann, bo", "rules": "", "from_amount": "", "currency": ""}

    def send(sources):
        cells = {f"review-teams-{column}": [value] for column, value in (row | {"sources": sources}).items()}
        return propose(browsing(compliance_admin), cells)

    assert "“subpoena” is not a source" in send("subpoena").text
    send("legal_process")
    assert policy_of(2).review.teams == (Team(name="Legal", members=("ann", "bo"), sources=("legal_process",)),)


def joined(case, **more):
    record(case.id, ActivityJoined(until=NOW, signals=[], rows=[], text="More.", **more), actor="system:tests")
    return fresh(case).item


def test_activity_that_joins_a_case_counts_towards_the_confirmation_limit(reviewer):
    [case] = arrive(transactions=[cash("a", 9800, 41), cash("a", 9700, 40)])
    assert case.amount == 19_500
    for days in (range(39, 34, -1), range(34, 29, -1)):
        assert arrive(transactions=[cash("a", 9500, day) for day in days]) == []
    # Money that goes out again is the same money.
    assert arrive(transactions=[payment("a", "far", 90_000, ago(29))]) == []
    assert (fresh(case).amount, fresh(case).item.amount, fresh(case).item.size) == (114_500, 114_500, 1.145)
    assert decide(case, reviewer).item.need == Need.CONFIRMATION
    assert verify().problems == []


def test_activity_that_joins_a_case_routes_it_and_brings_its_due_time_nearer(teams, reviewer):
    case, moved = judged(rule="Cash"), judged(rule="Cash")
    route_case(case_id=moved.id, team="By hand", reviewer=reviewer)
    larger = [joined(one, amount=Decimal(9_000), currency="USD") for one in (case, moved)]
    assert ([item.team for item in larger], larger[0].due_at) == (["Large cash", "By hand"], case.item.due_at)
    urgent = joined(case, hard_stop=True)
    assert (urgent.amount, round((case.item.due_at - urgent.due_at) / timedelta(hours=1))) == (9_000, 40)
    assert verify().problems == []


def test_activity_that_joins_before_the_verdict_is_not_lost(db):
    added = ActivityJoined(
        until=NOW, signals=[], rows=[], text="", hard_stop=True, amount=Decimal(LARGE), currency="USD"
    )

    def after_activity(stream, verdict, actor):
        for payload in (added, verdict):
            record(stream, payload, actor=actor)

    with patch("tests.review.cases.record", after_activity):
        case = judged(amount=900)
    assert (case.amount, case.item.amount, case.item.hard_stop) == (LARGE, LARGE, True)
