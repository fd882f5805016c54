import random
import re
from contextlib import suppress
from datetime import date, timedelta
from html import unescape

import msgspec
import pytest
from django.utils import timezone

from agents.policy.versions import activate_policy, active_policy, propose_policy
from cases import jobs
from cases.log.replay import rebuild
from cases.models import Decision
from review.actions import decisions
from review.actions.guards import ReviewError
from review.dashboard import tallies
from review.dashboard.figures import ErrorRate, Figures
from review.dashboard.jobs import RECOUNT
from review.dashboard.monthly import MonthlyReport
from review.dashboard.periods import Period, PeriodFilter
from review.events import Action
from review.models import Act, DayTally
from review.views.case_list import CaseFilter
from sentry_site.accounts.roles import Role
from tests.ledgers import alert, investigate, load, structured_cash
from tests.review.cases import LARGE, decide, judged, sampled
from tests.review.lists import exported, monthly_report


def test_the_dashboard_counts_what_happened(reviewer, later):
    waited, _ = judged(), judged(hard_stop=True)
    decisions.override_verdict(case_id=judged(Decision.AUTO_DECLINE).id, reason="Known to us", reviewer=reviewer)
    for action in Action:
        decisions.review_sample(case_id=sampled().id, action=action, reason="As I see it", reviewer=reviewer)
    with later(hours=10):
        decide(waited, reviewer)
        rows = DayTally.objects.count()
        tallies.compact()
        assert DayTally.objects.count() < rows
        figures = Figures(Period.recent(7))
        assert [figures.total[name] for name in ("verdicts", "waits", "overrides")] == [5, 1, 1]
        assert (figures.automatic_share(), figures.backlog["open"], figures.backlog["overdue"]) == (0.6, 1, 1)
    assert round(figures.mean_wait().total_seconds() / 3600) == 10
    assert figures.error_rates() == [ErrorRate(Action.APPROVE, 1, 2), ErrorRate(Action.DECLINE, 0, 0)]


def test_an_override_that_is_reopened_and_decided_again_is_one_override_and_one_reopening(reviewer, senior):
    case = judged(Decision.AUTO_DECLINE)
    decisions.override_verdict(case_id=case.id, reason="Known to us", reviewer=reviewer)
    decisions.reopen_case(case_id=case.id, reason="Look again", reviewer=senior)
    decide(case, reviewer)
    total = Figures(Period.recent(7)).total
    assert [total[name] for name in ("overrides", "reopenings", "decisions")] == [1, 1, 2]


def test_a_late_confirmation_is_overdue(reviewer, later):
    case = decide(judged(amount=LARGE), reviewer)
    with later(days=3):
        assert Figures(Period.recent(7)).backlog["overdue"] == 1
        assert list(CaseFilter({"waiting": "overdue"}).cases(reviewer)) == [case]


def test_each_figure_equals_the_list_that_it_opens(reviewer, senior, browsing, later, settings):
    settings.TIME_ZONE, settings.SESSION_COOKIE_AGE, rng = "Pacific/Auckland", 10**7, random.Random(1)
    cases = []
    steps = [
        lambda case: decide(case, reviewer, rng.choice(list(Action))),
        lambda case: decisions.confirm_decision(case_id=case.id, reviewer=senior),
        lambda case: decisions.override_verdict(case_id=case.id, reason="Known", reviewer=reviewer),
        lambda case: decisions.reopen_case(case_id=case.id, reason="Again", reviewer=senior),
        lambda case: decisions.review_sample(
            case_id=case.id, action=rng.choice(list(Action)), reason="Seen", reviewer=reviewer
        ),
    ]
    for hours in range(0, 240, 8):
        with later(hours=hours):
            cases.append(rng.choice([judged, sampled])(rng.choice(list(Decision)), amount=rng.choice([900, LARGE])))
            for _ in range(7):
                with suppress(ReviewError):
                    rng.choice(steps)(rng.choice(cases))
    client, today, positive = browsing(senior), timezone.localdate(), set()
    with later(hours=240):
        for query in ("days=30", f"since={today + timedelta(3)}&until={today + timedelta(6)}"):
            links = re.findall(r'href="(/[^"]+\?[^"]+)">(\d+)', client.get(f"/dashboard?{query}").text)
            assert len(links) >= 15
            for url, figure in links:
                assert len(exported(client, unescape(url))) == int(figure), url
                assert f'id="count">{figure}<' in client.get(unescape(url)).text, url
            positive |= {url.partition("&")[0] for url, figure in links if int(figure)}
    assert len(positive) >= 12


@pytest.mark.parametrize("redo", [rebuild, lambda: (jobs.enqueue(RECOUNT, [{}]), jobs.run_due_jobs(RECOUNT))])
def test_a_recount_restores_the_figures_and_their_rows(reviewer, later, redo):
    decisions.review_sample(case_id=sampled().id, action=Action.DECLINE, reason="A mule", reviewer=reviewer)
    waiting = judged()
    with later(days=2):
        decide(waiting, reviewer)
    live, acts = tallies.counts_between(), set(Act.objects.values_list("case", "at", "kind", "due_at"))
    DayTally.objects.filter(measure="verdicts").delete()
    DayTally.objects.update(count=7)
    DayTally.objects.create(day=date(2020, 1, 1), measure="reviewers", detail="nobody", count=3)
    Act.objects.filter(kind="decision").delete()
    redo()
    assert (dict(tallies.counts_between()), len(live)) == (dict(live), 9)
    assert set(Act.objects.values_list("case", "at", "kind", "due_at")) == acts


def test_the_case_list_finds_where_people_disagreed_with_the_panel(reviewer):
    overridden, doubted, upheld, _ = judged(Decision.AUTO_DECLINE), sampled(), sampled(), judged(Decision.AUTO_DECLINE)
    decisions.override_verdict(case_id=overridden.id, reason="Known to us", reviewer=reviewer)
    for case, action in ((doubted, Action.DECLINE), (upheld, Action.APPROVE)):
        decisions.review_sample(case_id=case.id, action=action, reason="As I see it", reviewer=reviewer)
    found = [list(CaseFilter({"dissent": dissent}).cases(reviewer)) for dissent in ("override", "sample")]
    assert found == [[overridden], [doubted]]


def test_an_error_rate_has_wilsons_interval():
    assert ErrorRate(Action.APPROVE, 1, 10).bounds == pytest.approx((0.0179, 0.4042), abs=1e-4)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"month": "2024-02"}, "February 2024"),
        ({"since": "2024-02-01", "until": "2024-02-28"}, "1 Feb 2024 to 28 Feb 2024"),
        ({"until": "2024-03-07", "days": "7"}, "1 Mar 2024 to 7 Mar 2024"),
        ({"since": "2024-03-07", "until": "2024-03-07"}, "7 Mar 2024"),
    ],
)
def test_a_period_is_a_month_or_any_days(asked, words):
    assert str(PeriodFilter(asked).period) == words


def test_a_long_or_bad_period_breaks_no_page(reviewer, browsing):
    client, _ = browsing(reviewer), judged()
    for query in ("since=1900-01-01&until=2199-12-31", "days=400", "month=1900-01"):
        html = client.get(f"/dashboard?{query}").text
        assert ("notice bad" in html, "Escalated: 1" in html) == (False, "month" not in query)
    for query in ("since=2026-02-30", "month=2026-13", "days=0", "since=2026-03-02&until=2026-03-01"):
        assert "last 30 days instead" in client.get(f"/dashboard?{query}").text
    assert "Month: Enter a valid date" in client.post("/dashboard/report.pdf", {"month": "x"}).text


def test_a_past_periods_ageing_is_as_it_stood_then(reviewer, later):
    decided_since, _, decided_then = judged(), judged(), judged()
    with later(days=9):
        decide(decided_then, reviewer)
        judged()
        period = Period.recent(30)
    with later(days=40):
        decide(decided_since, reviewer)
        judged()
        ages = [age for age in MonthlyReport(period).ages if age.cases]
    assert ages == [("Under 2 days", 1, 0), ("7 to 30 days", 2, 2)]


def test_a_blind_review_stands_for_the_verdicts_that_nobody_checked(reviewer):
    for _ in range(6):
        judged(Decision.AUTO_APPROVE)
    judged(Decision.AUTO_DECLINE)
    for _ in range(4):
        decide(judged(), reviewer, Action.DECLINE)
    assert [use.estimate for use in MonthlyReport(Period.recent(7)).budgets()] == [None, None]
    for action in Action:
        decisions.review_sample(case_id=sampled().id, action=action, reason="As I see it", reviewer=reviewer)
    missed, _ = MonthlyReport(Period.recent(7)).budgets()
    assert (missed.errors, missed.known, missed.estimate, missed.is_over) == (1, 5, 0.5, True)


def test_the_monthly_report_holds_volumes_yield_and_policy_changes(compliance_admin, user_with, reviewer, browsing):
    for account, action in (("a", Action.DECLINE), ("b", Action.DECLINE), ("c", Action.APPROVE)):
        load(transactions=structured_cash(account), accounts=[{"id": account, "holder": "Rowan Vale"}])
        decide(investigate(alert(account, rule="<b>Large cash"))[0], reviewer, action)
    policy = active_policy().policy
    changed = msgspec.structs.replace(policy, review=msgspec.structs.replace(policy.review, due_hours=77))
    version = propose_policy(policy=changed, note="Longer for the holidays", admin=compliance_admin).version
    activate_policy(version=version, admin=user_with(Role.COMPLIANCE_ADMIN))
    month = f"{timezone.localdate():%Y-%m}"
    text = monthly_report(browsing(compliance_admin), month=month)
    for words in ("Cases analysed 3 0", "Decisions by people 3 0", "arge cash 3 3 3 2 67%", "holidays", "48 77"):
        assert words in text
    assert re.search(r"Signal Decided Suspicious Yield [A-Z][^_\d]+ 3 2 67%", text)
    assert "Rowan" not in text
    assert "holidays" not in monthly_report(browsing(reviewer), month=month)
    assert "Cases analysed 0 0" in monthly_report(browsing(reviewer), month="2020-01")
