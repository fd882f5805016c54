"""What the scheduled jobs would have learnt during a backtest: a model at its start, and the guard's limits by day."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta

from agents.learning.examples import TooFewOutcomesError
from agents.learning.guard import broken_budgets, later_outcomes, risks_of, tightened
from agents.learning.model import Learned
from agents.learning.preview import what_it_would_raise
from agents.learning.training import train_challenger, train_monitoring_challenger
from agents.learning.versions import ACTOR, MONITORING_MODEL_STREAM, ModelPromoted, training_of
from agents.models import Precedent
from agents.policy.policy import Budgets, Policy
from cases.log.writing import record
from sentry_site.presentation.wording import day, plural


@dataclass
class Timeline:
    """What had been learnt at each time."""

    first: Learned
    changes: list[tuple[datetime, Learned]] = field(default_factory=list)

    def at(self, moment: datetime) -> Learned:
        passed = bisect_right(self.changes, moment, key=lambda change: change[0])
        return self.changes[passed - 1][1] if passed else self.first


def learn(start: datetime | None, last_alert: datetime | None, budgets: Budgets) -> tuple[Timeline, str]:
    """The timeline, and a few sentences on what scored the alerts and what it was allowed to decide."""
    first, scoring = _at_the_start(start, budgets)
    timeline, risks = Timeline(first), dict[str, float]()
    for now in _audit_times(start, last_alert):
        if first.model:
            found = _audit_model(timeline, now, budgets, risks)
        else:
            found = replace(first, suspended=broken_budgets(now, budgets))
        if _restrictions(found) != _restrictions(timeline.at(now)):
            timeline.changes.append((now, found))
    return timeline, " ".join([scoring, *_guards_part(timeline)])


def learn_to_monitor(start: datetime, policy: Policy) -> str:
    """Trains and promotes a monitoring model, in the scratch database, and says what it will do."""
    try:
        version = train_monitoring_challenger(now=start)
    except TooFewOutcomesError as error:
        return str(error)
    promotion = ModelPromoted(model=version.id, number=version.version, reason="Backtest")
    record(MONITORING_MODEL_STREAM, promotion, actor=ACTOR)
    model = training_of(version.id).model
    fitted = f"A monitoring model was fitted on {plural(model.trained_on.frauds, 'transaction')} reported as fraud."
    return " ".join([fitted, *what_it_would_raise(model.alerting, policy)])


def _at_the_start(start: datetime | None, budgets: Budgets) -> tuple[Learned, str]:
    if start is None:
        return Learned(), "Starting rules."
    try:
        training = training_of(train_challenger(now=start).id)
    except TooFewOutcomesError as error:
        return Learned(), f"Starting rules. {error}"
    return Learned(training.model, training.number), training.model.describe(budgets)


def _audit_times(start: datetime | None, last_alert: datetime | None) -> list[datetime]:
    """The start, and the end of each later day that brought an outcome."""
    if last_alert is None:
        return [start] if start else []
    days = Precedent.objects.datetimes("known_at", "day", tzinfo=UTC)
    ends = [datetime.combine(one + timedelta(days=1), time(), UTC) for one in days]
    return [*filter(None, [start]), *(end for end in ends if (not start or end > start) and end <= last_alert)]


def _audit_model(timeline: Timeline, now: datetime, budgets: Budgets, known_risks: dict[str, float]) -> Learned:
    model = timeline.first.model
    assert model
    later = later_outcomes(model, now)
    new = [case for case in later.cases if case.alert not in known_risks]
    known_risks.update(zip([case.alert for case in new], risks_of(model, new), strict=True))
    risks = [known_risks[case.alert] for case in later.cases]
    decisions = [
        timeline.at(case.raised_at).model_thresholds(budgets).decision(risk)
        for case, risk in zip(later.cases, risks, strict=True)
    ]
    return replace(timeline.first, limits=tightened(model, budgets, later, risks, decisions))


def _restrictions(learned: Learned) -> tuple[set[str], dict[str, float | None]]:
    return {*learned.suspended}, {decision: limit.risk for decision, limit in learned.limits.items()}


def _guards_part(timeline: Timeline) -> list[str]:
    if not timeline.changes:
        return []
    (began, _), (_, last) = timeline.changes[0], timeline.changes[-1]
    standing = [*last.suspended.values(), *(limit.why for limit in last.limits.values())]
    return [
        f"The guard acted {plural(len(timeline.changes), 'time')}, first on {day(began)}.",
        *(["At the end:", *standing] if standing else ["By the end it had lifted every limit."]),
    ]
