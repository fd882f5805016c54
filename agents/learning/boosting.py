"""Boosted trees, cross-fitted over blocks of time, so that every outcome both teaches and calibrates."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from agents.learning.drift import spread
from agents.learning.model import Feature, Model, Period, Watched, lightgbm
from sentry_site import VERSION

Array = NDArray[Any]

BLOCKS = 5
WATCHED_SIGNALS = 12
# An input whose order follows the calendar this closely tells the trees the date, and the date never comes again.
CALENDAR_CORRELATION = 0.7
ROUNDS, LEARNING_RATE = 300, 0.05
# Small trees that each see part of the data: thresholds sit far out in the tails, where a sharp model is noisy.
BOOSTING = {
    "objective": "binary",
    "num_leaves": 6,
    "feature_fraction": 0.2,
    "bagging_fraction": 0.6,
    "bagging_freq": 1,
    "lambda_l2": 10,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Lessons:
    """What there is to learn from, oldest first: a row of the table for each case."""

    features: Sequence[Feature]
    table: Array
    labels: Array
    weights: Array  # how many cases each stands for
    accounts: Sequence[Hashable]
    period: Period


def cross_fit(lessons: Lessons, *, inputs: str) -> tuple[Model, Array]:
    """A calibrated model of all the cases, and each case's risk by trees that never saw its block of time."""
    kept = [column for column, values in enumerate(lessons.table.T) if not _follows_the_calendar(values)]
    features, table, labels = [lessons.features[column] for column in kept], lessons.table[:, kept], lessons.labels
    emphasis = lessons.weights * _emphasis(lessons)
    # Blocks hold equal numbers of frauds, so that none takes most of them away.
    blocks = (np.cumsum(labels) - labels) * BLOCKS // labels.sum()
    blocks = np.minimum(blocks, BLOCKS - 1)
    unseen = np.empty(len(labels))
    for block in range(BLOCKS):
        held = blocks == block
        trees = _boost(table[~held], labels[~held], emphasis[~held], lessons.period)
        unseen[held] = trees.predict(table[held], raw_score=True, num_threads=1)
    slope, intercept = _calibration(unseen, lessons)

    trees = _boost(table, labels, emphasis, lessons.period)
    gains = trees.feature_importance("gain")
    model = Model(
        inputs=inputs,
        product_version=VERSION,
        features=features,
        trees=trees.model_to_string(),
        slope=slope,
        intercept=intercept,
        trained_on=lessons.period,
        watched=[
            _watch(features[column], gains[column] / gains.sum(), table[len(table) // 2 :, column])
            for column in np.argsort(-gains)[:WATCHED_SIGNALS]
            if gains[column]
        ],
    )
    return model, 100 * expit(slope * unseen + intercept)


def _follows_the_calendar(values: Array) -> bool:
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < len(values) / 2 or values[known].min() == values[known].max():
        return False
    return bool(np.corrcoef(known, rankdata(values[known]))[0, 1] > CALENDAR_CORRELATION)


def _emphasis(lessons: Lessons) -> Array:
    """Nine frauds on one account teach about as much as three on different ones."""
    cases = list(zip(lessons.accounts, lessons.labels, strict=True))
    frauds = Counter(account for account, fraud in cases if fraud)
    return np.array([frauds[account] ** -0.5 if fraud else 1.0 for account, fraud in cases])


def _boost(table: Array, labels: Array, weights: Array, period: Period) -> Any:
    # With few frauds, a leaf that must hold many would never be made, and full steps would learn them by heart.
    rarer = min(period.frauds, period.cases - period.frauds)
    pace = {"min_sum_hessian_in_leaf": min(1.0, rarer / 400), "learning_rate": LEARNING_RATE * min(1.0, rarer / 125)}
    return lightgbm().train(BOOSTING | pace, lightgbm().Dataset(table, labels, weight=weights), ROUNDS)


def _calibration(log_odds: Array, lessons: Lessons) -> tuple[float, float]:
    """Platt scaling. Where the trees rank no better than chance, they are only shifted to the true share of fraud."""
    platt = LogisticRegression().fit(log_odds[:, None], lessons.labels, sample_weight=lessons.weights)
    if platt.coef_[0, 0] > 0:
        return float(platt.coef_[0, 0]), float(platt.intercept_[0])
    share = np.average(lessons.labels, weights=lessons.weights)
    return 1.0, float(np.log(share / (1 - share)) - np.average(log_odds, weights=lessons.weights))


def _watch(feature: Feature, importance: float, values: Array) -> Watched:
    present = values[~np.isnan(values)]
    # Signals have four significant digits, so a small margin keeps each on its own side of an edge.
    edges = sorted({*(np.quantile(present, [0.2, 0.4, 0.6, 0.8]) + 1e-5).tolist()}) if len(present) else []
    return Watched(feature, float(importance), edges, spread(values.tolist(), edges))
