"""A fitted model, as it is logged and as it scores. It is plain JSON around LightGBM's text format."""

import ctypes
import ctypes.util
import importlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import msgspec

from agents.learning.bounds import Tail
from agents.policy.policy import Budgets
from cases.lifecycle.findings import Finding, Specialist
from sentry_site.runtime.programs import prefix

Signals = Mapping[Specialist, Mapping[str, float]]
EVEN_ODDS, TWO_TO_ONE = 50.0, 200 / 3


@cache
def lightgbm() -> Any:
    """Imported late, as it is large. Where the system lacks the OpenMP library that it needs, ours is loaded."""
    if not ctypes.util.find_library("gomp") and (ours := prefix() / "lib" / "libgomp.so.1").exists():
        ctypes.CDLL(str(ours))
    return importlib.import_module("lightgbm")


class Feature(NamedTuple):
    specialist: Specialist
    signal: str


class Period(msgspec.Struct, frozen=True):
    start: datetime
    end: datetime
    cases: int
    frauds: int


class Performance(msgspec.Struct, frozen=True):
    """On held-out cases. Hard stops and failures are left out, since they are the same under every model."""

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


class Score(NamedTuple):
    risk: float
    contributions: dict[Feature, float]  # to the log-odds


class Model(msgspec.Struct, frozen=True, kw_only=True, dict=True, eq=False):
    features: list[Feature]
    trees: str
    slope: float = 1.0
    intercept: float = 0.0
    trained_on: Period
    held_out: Period | None = None  # None where there were too few frauds to spare any
    frauds: Tail = Tail([], [], 0)
    legitimate: Tail = Tail([], [], 0)
    watched: list[Watched] = []

    @cached_property
    def booster(self) -> Any:
        return lightgbm().Booster(model_str=self.trees)

    def risk_of(self, log_odds: float) -> float:
        return 100 / (1 + math.exp(-self.slope * log_odds - self.intercept))

    def score(self, findings: Sequence[Finding]) -> Score:
        import numpy as np

        row = np.array([feature_row(self.features, signals_by_specialist(findings))], dtype=np.float32)
        *parts, base = self.booster.predict(row, pred_contrib=True, num_threads=1)[0].tolist()
        return Score(self.risk_of(base + sum(parts)), dict(zip(self.features, parts, strict=True)))

    def thresholds(self, budgets: Budgets) -> Thresholds:
        return _thresholds(self, budgets)

    def describe(self, budgets: Budgets) -> str:
        trained, held_out = self.trained_on, self.held_out
        fitted = f"A model fitted on {trained.cases:,} matured alerts, {trained.frauds:,} of them fraud"
        below, above = self.thresholds(budgets)
        if held_out is None:
            return f"{fitted}. That is too few to hold any out and bound its errors, so it decides nothing."
        approves = "nothing, for want of outcomes" if below is None else f"below a risk of {below:.3g}"
        declines = "nothing, for want of outcomes" if above is None else f"above {above:.3g}"
        return (
            f"{fitted}, with thresholds from {held_out.cases:,} later ones, {held_out.frauds:,} of them fraud. "
            f"It approves {approves}, and declines {declines}."
        )


@lru_cache(maxsize=16)
def _thresholds(model: Model, budgets: Budgets) -> Thresholds:
    approve = model.frauds.threshold(budgets.missed_fraud, budgets.confidence)
    decline = model.legitimate.threshold(budgets.wrongly_declined, budgets.confidence)
    # A budget is a ceiling and not a target. Wrong declines also come in clusters, such as a merchant's customers
    # once its breach is over, and the bound takes them to be independent.
    return Thresholds(
        None if approve is None else min(approve, EVEN_ODDS), None if decline is None else max(decline, TWO_TO_ONE)
    )


@dataclass(frozen=True)
class Learned:
    """What outcomes have taught: a promoted model, or else the decisions that the starting rules may not make."""

    model: Model | None = None
    model_version: int | None = None
    suspended: Mapping[str, str] = field(default_factory=dict)


NOTHING_LEARNED = Learned()


def signals_by_specialist(findings: Sequence[Finding]) -> Signals:
    return {finding.specialist: finding.signals for finding in findings}


def feature_row(features: Sequence[Feature], signals: Signals) -> list[float]:
    """The one way from signals to a model's input, in training and in scoring."""
    return [signals.get(specialist, {}).get(signal, math.nan) for specialist, signal in features]
