"""A fitted model, as it is logged and as it scores. It is plain JSON around LightGBM's text format."""

import ctypes
import ctypes.util
import importlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from agents.learning.bounds import Tail
from agents.policy.policy import Budgets, MonitoringModel, Policy
from agents.rules.definition import PREFIX
from cases.lifecycle.findings import Finding, Reason, Specialist
from cases.models import Decision
from sentry_site.runtime.programs import prefix

Signals = Mapping[Specialist, Mapping[str, float]]
EVEN_ODDS, TWO_TO_ONE = 50.0, 200 / 3
FAMILIAR_MULTIPLE = 1.25


@cache
def lightgbm() -> Any:
    """Imported late, as it is large. Where the system lacks the OpenMP library that it needs, ours is loaded."""
    if not ctypes.util.find_library("gomp") and (ours := prefix() / "lib" / "libgomp.so.1").exists():
        ctypes.CDLL(str(ours))
    return importlib.import_module("lightgbm")


class Purpose(StrEnum):
    VERDICTS = "verdicts"
    MONITORING = "monitoring"

    @property
    def unit(self) -> str:
        return "case" if self is Purpose.VERDICTS else "transaction"


class Feature(NamedTuple):
    specialist: Specialist
    signal: str


RULES_RISK = Feature(Specialist.PATTERN, "rules_risk")
# No inputs to a verdict: that model has seen the outcomes of past alerts, and changes with each promotion.
FROM_MONITORING_MODEL = {"learned_risk", "learned_pattern", "ordinary_traffic", "unanswered_risk"}


class Period(msgspec.Struct, frozen=True):
    start: datetime
    end: datetime
    cases: int
    frauds: int


class Performance(msgspec.Struct, frozen=True):
    """On cases that the trees had not seen. Hard stops and failures are the same under any model, and left out."""

    auc: float
    average_precision: float
    escalated: float
    missed: float
    wrongly_declined: float


class Watched(msgspec.Struct, frozen=True):
    """A signal that the model leans on, and how it was spread when the model was made."""

    feature: Feature
    importance: float
    edges: list[float]
    shares: list[float]  # absent; then up to each edge; then above the last


class Thresholds(NamedTuple):
    approve_below: float | None
    decline_above: float | None

    def decision(self, risk: float) -> Decision:
        if self.approve_below is not None and risk < self.approve_below:
            return Decision.AUTO_APPROVE
        if self.decline_above is not None and risk > self.decline_above:
            return Decision.AUTO_DECLINE
        return Decision.ESCALATE


class Limit(msgspec.Struct, frozen=True):
    """How far later outcomes have tightened one of a model's thresholds. Without a risk, it may not decide so."""

    risk: float | None
    why: str


class Alerting(msgspec.Struct, frozen=True):
    """How a monitoring model's risks were spread over accounts, as evenly spaced quantiles."""

    ordinary: list[float] = []  # all accounts, in the month before it was trained
    fraudulent: list[float] = []  # each reported scheme's riskiest account, by trees that had not seen it
    noisy: list[str] = []  # the signals that ordinary traffic often sets off

    def alert_above(self, rules: MonitoringModel) -> float | None:
        if not (self.ordinary and rules.monthly_alerts):
            return None
        steps = len(self.ordinary) - 1
        return max(self.ordinary[math.ceil(steps * (1 - rules.monthly_alerts / 1000))], rules.least_risk)

    def close_below(self, policy: Policy) -> float:
        """A model that is blind to some of the reported frauds closes little or nothing."""
        affordable = self.fraudulent[int((len(self.fraudulent) - 1) * policy.budgets.missed_fraud)]
        return min(affordable, policy.monitoring_model.close_below)

    def monthly_alerts(self, above: float) -> float:
        """For 1,000 accounts."""
        return 1000 * _share(self.ordinary, above)

    def missed(self, below: float) -> float:
        return sum(risk < below for risk in self.fraudulent) / len(self.fraudulent)

    def caught(self, above: float) -> float:
        return _share(self.fraudulent, above)


def _share(quantiles: Sequence[float], above: float) -> float:
    return sum(risk > above for risk in quantiles[1:]) / (len(quantiles) - 1)


class Score(NamedTuple):
    risk: float
    contributions: dict[Feature, float]  # to the log-odds


class Model(msgspec.Struct, frozen=True, kw_only=True, dict=True, eq=False):
    purpose: Purpose = Purpose.VERDICTS
    # See `agents.learning.inputs`. Release 0.1.0 recorded neither.
    inputs: str = ""
    product_version: str = "0.1.0"
    features: list[Feature]
    trees: str
    slope: float = 1.0
    intercept: float = 0.0
    trained_on: Period
    frauds: Tail = Tail()
    legitimate: Tail = Tail()
    watched: list[Watched] = []
    # For each signal, the value that enough examples reached for the trees to have learnt from it.
    reached: dict[str, float] = {}
    alerting: Alerting = Alerting()

    @cached_property
    def booster(self) -> Any:
        return lightgbm().Booster(model_str=self.trees)

    def risk_of(self, log_odds: float) -> float:
        return 100 / (1 + math.exp(-self.slope * log_odds - self.intercept))

    def risks(self, table: Any) -> list[float]:
        """For a table whose columns are the model's features."""
        log_odds = self.booster.predict(table, raw_score=True, num_threads=1).tolist() if len(table) else []
        return [self.risk_of(one) for one in log_odds]

    def score(self, findings: Sequence[Finding]) -> Score:
        return self.explained(feature_table(self.features, [signals_by_specialist(findings)]))

    def explained(self, row: Any) -> Score:
        *parts, base = self.booster.predict(row, pred_contrib=True, num_threads=1)[0].tolist()
        return Score(self.risk_of(base + sum(parts)), dict(zip(self.features, parts, strict=True)))

    def unfamiliar(self, findings: Sequence[Finding]) -> list[Reason]:
        """The concerns that its examples hardly ever showed so strongly. The trees cannot weigh those."""
        # A concern that lost its weight to a stronger one of the same fact counts in full here.
        reasons = [
            replace(reason, weight=finding.signals.get(reason.code, 0))
            for finding in findings
            for reason in finding.reasons
            if finding.specialist is not Specialist.PRECEDENT and not reason.clears
        ]
        # A bank's rule can be rewritten without retiring the model, which therefore never counts as knowing it.
        reached = {code: value for code, value in self.reached.items() if not code.startswith(PREFIX)}
        return [reason for reason in reasons if reason.weight > FAMILIAR_MULTIPLE * reached.get(reason.code, 0)]

    def thresholds(self, budgets: Budgets) -> Thresholds:
        return _thresholds(self, budgets)

    def describe(self, budgets: Budgets) -> str:
        below, above = self.thresholds(budgets)
        approves = "nothing, for want of outcomes" if below is None else f"below a risk of {below:.3g}"
        declines = "nothing, for want of outcomes" if above is None else f"above {above:.3g}"
        return (
            f"A model fitted on {self.trained_on.cases:,} matured alerts, {self.trained_on.frauds:,} of them fraud. "
            f"It approves {approves}, and declines {declines}."
        )


@lru_cache(maxsize=16)
def _thresholds(model: Model, budgets: Budgets) -> Thresholds:
    approve = model.frauds.threshold(budgets.missed_fraud, budgets.confidence)
    decline = model.legitimate.threshold(budgets.wrongly_declined, budgets.confidence)
    # A budget is a ceiling and not a target.
    return Thresholds(
        None if approve is None else min(approve, EVEN_ODDS), None if decline is None else max(decline, TWO_TO_ONE)
    )


@dataclass(frozen=True)
class Learned:
    """What outcomes have taught: a promoted model and its limits, or else what the starting rules may not decide."""

    model: Model | None = None
    model_version: int | None = None
    suspended: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, Limit] = field(default_factory=dict)

    def model_thresholds(self, budgets: Budgets) -> Thresholds:
        """The model's own thresholds, or the guard's where those are tighter."""
        assert self.model
        below, above = self.model.thresholds(budgets)
        if limit := self.limits.get(Decision.AUTO_APPROVE):
            below = None if below is None or limit.risk is None else min(below, limit.risk)
        if limit := self.limits.get(Decision.AUTO_DECLINE):
            above = None if above is None or limit.risk is None else max(above, limit.risk)
        return Thresholds(below, above)


NOTHING_LEARNED = Learned()


def signals_by_specialist(findings: Sequence[Finding]) -> Signals:
    """With the weights' combined risk, so that a model of few examples starts from what the rules know."""
    signals = {finding.specialist: finding.signals for finding in findings}
    reasons = (reason for one in findings if one.specialist is not Specialist.PRECEDENT for reason in one.reasons)
    unlikely = math.prod(1 - reason.weight for reason in reasons if reason.code not in FROM_MONITORING_MODEL)
    specialist, name = RULES_RISK
    return signals | {specialist: {**signals.get(specialist, {}), name: round(100 * (1 - unlikely), 2)}}


def feature_table(features: Sequence[Feature], cases: Iterable[Signals]) -> Any:
    """The one way from signals to a model's input, in training and in scoring. What is absent is not known."""
    import numpy as np

    rows = ([signals.get(specialist, {}).get(name, math.nan) for specialist, name in features] for signals in cases)
    return np.fromiter(rows, dtype=(np.float32, (len(features),)))
