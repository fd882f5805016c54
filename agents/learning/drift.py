"""Whether today's cases, and today's errors, are still like those that the model was made on."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from agents.learning.examples import labelled_before, weighted
from agents.learning.inputs import inputs_of
from agents.learning.model import Model, feature_table, signals_by_specialist
from agents.learning.signal_words import name_of
from agents.panel.run import logged_measurements
from agents.policy.policy import Budgets, Policy
from agents.policy.versions import policy_of
from cases.lifecycle.events import VerdictReached
from cases.log.reading import read_kind
from cases.models import Case, Decision
from sentry_site import VERSION

RECENT_CASES, LEAST_CASES = 400, 100
RECENT_OUTCOMES = 3_000
# By convention, a population stability index from 0.1 is a shift, and from 0.25 a large one.
SHIFTED, DRIFTED = 0.1, 0.25


@dataclass(frozen=True)
class SignalDrift:
    name: str
    index: float

    @property
    def state(self) -> str:
        return "Drifted" if self.index >= DRIFTED else "Shifted" if self.index >= SHIFTED else "Steady"


@dataclass(frozen=True)
class ErrorRate:
    name: str
    share: float
    outcomes: int
    budget: float


def spread(values: Sequence[float], edges: Sequence[float]) -> list[float]:
    counts = [0.5] * (len(edges) + 2)
    for value in values:
        counts[0 if math.isnan(value) else 1 + bisect_left(edges, value)] += 1
    return [count / sum(counts) for count in counts]


def decided_under_these_inputs(cases: Iterable[UUID], policy: Policy) -> list[UUID]:
    """The cases whose logged findings mean what today's would, under this policy."""
    verdicts = read_kind(VerdictReached, cases)
    versions = {event.payload.policy_version for event in verdicts}
    alike = {version for version in versions if inputs_of(policy_of(version)) == inputs_of(policy)}
    return [
        event.stream
        for event in verdicts
        if event.payload.policy_version in alike and event.payload.product_version == VERSION
    ]


def signal_drift(model: Model, policy: Policy) -> list[SignalDrift]:
    """The model's main signals on the latest cases, the most changed first."""
    latest = Case.objects.exclude(decision=None).order_by("-opened_at").values_list("id", flat=True)[:RECENT_CASES]
    findings = logged_measurements(decided_under_these_inputs(latest, policy))
    if len(findings) < LEAST_CASES or not model.watched:
        return []
    features = [watched.feature for watched in model.watched]
    table = feature_table(features, map(signals_by_specialist, findings.values()))
    drifts = []
    for watched, values in zip(model.watched, table.T.tolist(), strict=True):
        pairs = zip(spread(values, watched.edges), watched.shares, strict=True)
        index = sum((now - then) * math.log(now / then) for now, then in pairs)
        drifts.append(SignalDrift(name_of(watched.feature.signal), index))
    return sorted(drifts, key=lambda drift: -drift.index)


def error_rates(now: datetime, budgets: Budgets) -> list[ErrorRate]:
    """The errors of live verdicts among the latest outcomes, with the blind sample standing for the unseen."""
    sample = weighted([case for case in labelled_before(now, limit=RECENT_OUTCOMES) if case.decision])
    rates = []
    for name, fraud, wrong, budget in (
        ("Fraud approved", True, Decision.AUTO_APPROVE, budgets.missed_fraud),
        ("Legitimate declined", False, Decision.AUTO_DECLINE, budgets.wrongly_declined),
    ):
        share, _, outcomes = sample.share_decided(wrong, fraud=fraud, decisions=[c.decision for c in sample.cases])
        if outcomes:
            rates.append(ErrorRate(name, share, outcomes, budget))
    return rates
