"""Fitting a model on earlier cases, and calibrating and bounding it on later ones."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from agents.learning.bounds import TAIL_KEPT, Tail, trials_needed
from agents.learning.drift import spread
from agents.learning.examples import LEAST_OF_EACH_LABEL, Labelled, Sample, training_cases, weighted
from agents.learning.model import Feature, Model, Performance, Watched, feature_row, lightgbm
from agents.policy.policy import Budgets
from cases.models import Decision

Floats = NDArray[np.floating[Any]]

HELD_OUT_SHARE, MOST_HELD_OUT_SHARE = 0.3, 0.5
# Past this many frauds, a few more teach the trees little, but still tighten the bound.
PLENTY_OF_FRAUDS, PLENTY_HELD_OUT_SHARE = 2_500, 0.4
WATCHED_SIGNALS = 12
ROUNDS, LEARNING_RATE = 500, 0.03
# Small trees that each see part of the data: thresholds sit far out in the tails, where a sharp model is noisy.
BOOSTING = {
    "objective": "binary",
    "num_leaves": 6,
    "feature_fraction": 0.2,
    "bagging_fraction": 0.6,
    "bagging_freq": 1,
    "lambda_l2": 10,
    "max_bin": 1023,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def fit(now: datetime, budgets: Budgets) -> tuple[Model, Sample]:
    """A model from what was known before `now`, and the cases that were held out from it."""
    cases = training_cases(now)
    cut = _first_held_out(cases, budgets)
    model, held_out = _boost(weighted(cases[:cut])), weighted(cases[cut:])
    return (_calibrated(model, held_out) if held_out.cases else model), held_out


def _first_held_out(cases: list[Labelled], budgets: Budgets) -> int:
    """The last 30% or 40% is held out, or up to half where a bound needs that. Where half is too few, nothing is."""
    frauds = [index for index, case in enumerate(cases) if case.fraud]
    needed = min(trials_needed(budgets.missed_fraud, budgets.confidence), len(frauds))
    share = PLENTY_HELD_OUT_SHARE if len(frauds) >= PLENTY_OF_FRAUDS else HELD_OUT_SHARE
    cut = min(int(len(cases) * (1 - share)), frauds[-needed])
    while cut and cases[cut - 1].raised_at == cases[cut].raised_at:
        cut -= 1
    before, after = Counter(case.fraud for case in cases[:cut]), Counter(case.fraud for case in cases[cut:])
    enough = min(before[True], before[False], after[False]) >= LEAST_OF_EACH_LABEL / 2
    return cut if enough and after[True] <= len(frauds) * MOST_HELD_OUT_SHARE + needed / 2 else len(cases)


def _boost(sample: Sample) -> Model:
    features = sorted(
        {
            Feature(specialist, name)
            for case in sample.cases
            for specialist, named in case.signals.items()
            for name in named
        }
    )
    table, period = _table(features, sample.cases), sample.period
    # With few frauds, a leaf that must hold many would never be made, and full steps would learn them by heart.
    rarer = min(period.frauds, period.cases - period.frauds)
    pace = {"min_sum_hessian_in_leaf": min(1.0, rarer / 400), "learning_rate": LEARNING_RATE * min(1.0, rarer / 125)}
    data = lightgbm().Dataset(table, [case.fraud for case in sample.cases], weight=sample.weights)
    booster = lightgbm().train(BOOSTING | pace, data, ROUNDS)
    gains = booster.feature_importance("gain")
    watched = [
        _watch(features[column], gains[column] / gains.sum(), table[len(table) // 2 :, column])
        for column in np.argsort(-gains)[:WATCHED_SIGNALS]
        if gains[column]
    ]
    return Model(features=features, trees=booster.model_to_string(), trained_on=period, watched=watched)


def _watch(feature: Feature, importance: float, values: Floats) -> Watched:
    present = values[~np.isnan(values)]
    # Signals have four significant digits, so a small margin keeps each on its own side of an edge.
    edges = sorted({*(np.quantile(present, [0.2, 0.4, 0.6, 0.8]) + 1e-5).tolist()}) if len(present) else []
    return Watched(feature, float(importance), edges, spread(values.tolist(), edges))


def _calibrated(model: Model, held_out: Sample) -> Model:
    labels, weights = np.array([case.fraud for case in held_out.cases]), np.array(held_out.weights)
    platt = LogisticRegression().fit(_log_odds(model, held_out.cases)[:, None], labels, sample_weight=weights)
    if platt.coef_[0, 0] > 0:
        model = replace(model, slope=float(platt.coef_[0, 0]), intercept=float(platt.intercept_[0]))
    risks = risks_of(model, held_out.cases)

    def tail(*, fraud: bool) -> Tail:
        own_risks, own_weights = risks[labels == fraud], weights[labels == fraud]
        worst = np.argsort(own_risks if fraud else -own_risks)[:TAIL_KEPT]
        # The margin keeps a tie with the threshold from being decided by rounding.
        margin = 1 - 1e-9 if fraud else 1 + 1e-9
        shares = own_weights[worst] / own_weights.sum()
        return Tail((own_risks[worst] * margin).tolist(), shares.tolist(), held_out.trials(fraud=fraud))

    return replace(model, held_out=held_out.period, frauds=tail(fraud=True), legitimate=tail(fraud=False))


def _table(features: Sequence[Feature], cases: Sequence[Labelled]) -> Floats:
    table = np.empty((len(cases), len(features)), dtype=np.float32)
    for index, case in enumerate(cases):
        table[index] = feature_row(features, case.signals)
    return table


def _log_odds(model: Model, cases: Sequence[Labelled]) -> Floats:
    return model.booster.predict(_table(model.features, cases), raw_score=True, num_threads=1)


def risks_of(model: Model, cases: Sequence[Labelled]) -> Floats:
    return np.array([model.risk_of(log_odds) for log_odds in _log_odds(model, cases)])


def performance(model: Model | None, sample: Sample, budgets: Budgets) -> Performance:
    """How a model, or with None the starting rules, does on the sample."""
    labels, weights = np.array([case.fraud for case in sample.cases]), np.array(sample.weights)
    if model is None:
        risks = np.array([case.rules_risk for case in sample.cases])
        decisions = np.array([case.rules_decision for case in sample.cases])
        approved, declined = decisions == Decision.AUTO_APPROVE, decisions == Decision.AUTO_DECLINE
    else:
        risks, (below, above) = risks_of(model, sample.cases), model.thresholds(budgets)
        approved, declined = risks < (below or 0), risks > (above or 100)
    return Performance(
        auc=float(roc_auc_score(labels, risks, sample_weight=weights)),
        average_precision=float(average_precision_score(labels, risks, sample_weight=weights)),
        escalated=float(np.average(~approved & ~declined, weights=weights)),
        missed=float(np.average(approved[labels], weights=weights[labels])),
        wrongly_declined=float(np.average(declined[~labels], weights=weights[~labels])),
    )
