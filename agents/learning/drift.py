"""Whether today's cases, and today's errors, are still like those that the model was made on."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from agents.learning.examples import labelled_before, weighted
from agents.learning.model import Model, feature_row, signals_by_specialist
from agents.learning.signal_words import name_of
from agents.panel.run import logged_measurements
from agents.policy.policy import Budgets
from cases.models import Case, Decision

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


def signal_drift(model: Model) -> list[SignalDrift]:
    """The model's main signals on the latest cases, the most changed first."""
    latest = Case.objects.exclude(decision=None).order_by("-opened_at").values_list("id", flat=True)[:RECENT_CASES]
    findings = logged_measurements(latest)
    if len(findings) < LEAST_CASES:
        return []
    features = [watched.feature for watched in model.watched]
    rows = [feature_row(features, signals_by_specialist(found)) for found in findings.values()]
    drifts = []
    for watched, values in zip(model.watched, zip(*rows, strict=True), strict=True):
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
        share, _, outcomes = sample.share_decided(wrong, fraud=fraud)
        if outcomes:
            rates.append(ErrorRate(name, share, outcomes, budget))
    return rates
