"""Fitting the model that scores cases, and measuring it beside what scores them now."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from sklearn.metrics import average_precision_score, roc_auc_score

from agents.learning.boosting import Array, Lessons, cross_fit
from agents.learning.bounds import Tail
from agents.learning.examples import LEAST_OF_EACH_LABEL, Sample, signals_of_examples
from agents.learning.guard import risks_of
from agents.learning.model import FROM_MONITORING_MODEL, Feature, Learned, Model, Performance, feature_table
from agents.policy.policy import Budgets
from cases.models import Decision


def fit(sample: Sample, *, inputs: str) -> tuple[Model, list[float]]:
    """A model with the tails that bound its errors, and each case's risk by trees that never saw it."""
    cases = sample.cases
    named = {
        (specialist, name)
        for signals in signals_of_examples(cases)
        for specialist, measured in signals.items()
        for name in measured
        if name not in FROM_MONITORING_MODEL
    }
    features = [Feature(*one) for one in sorted(named)]
    lessons = Lessons(
        features=features,
        table=feature_table(features, signals_of_examples(cases)),
        labels=_labels(sample),
        weights=np.array(sample.weights),
        accounts=[case.account or case.alert for case in cases],
        period=sample.period,
    )
    model, unseen = cross_fit(lessons, inputs=inputs)
    risks = unseen.tolist()
    frauds, legitimate = (Tail.of(sample.trials(risks, fraud=fraud), fraud=fraud) for fraud in (True, False))
    often = np.sort(np.nan_to_num(lessons.table), axis=0)[-LEAST_OF_EACH_LABEL].tolist()
    reached = {feature.signal: value for feature, value in zip(features, often, strict=True) if value > 0}
    return replace(model, frauds=frauds, legitimate=legitimate, reached=reached), risks


def beside_incumbent(
    model: Model, sample: Sample, risks: list[float], budgets: Budgets, incumbent: Learned
) -> tuple[Performance, Performance, int | None]:
    """Beside the promoted model on the cases that it never saw, or where those are too few beside the rules on all."""
    decisions = [model.thresholds(budgets).decision(risk) for risk in risks]
    if incumbent.model:
        later = sample.after(incumbent.model.trained_on.end)
        frauds, count = sum(case.fraud for case in later.cases), len(later.cases)
        if min(frauds, count - frauds) >= LEAST_OF_EACH_LABEL:
            theirs, limits = risks_of(incumbent.model, later.cases), incumbent.model_thresholds(budgets)
            return (
                _performance(later, risks[-count:], decisions[-count:]),
                _performance(later, theirs, [limits.decision(risk) for risk in theirs]),
                incumbent.model_version,
            )
    cases = sample.cases
    rules = _performance(sample, [case.rules_risk for case in cases], [case.rules_decision for case in cases])
    return _performance(sample, risks, decisions), rules, None


def _performance(sample: Sample, risks: Sequence[float], decisions: Sequence[str]) -> Performance:
    labels, weights = _labels(sample), np.array(sample.weights)
    approved, declined = (np.array(decisions) == one for one in (Decision.AUTO_APPROVE, Decision.AUTO_DECLINE))
    return Performance(
        auc=float(roc_auc_score(labels, risks, sample_weight=weights)),
        average_precision=float(average_precision_score(labels, risks, sample_weight=weights)),
        escalated=float(np.average(~approved & ~declined, weights=weights)),
        missed=float(np.average(approved[labels], weights=weights[labels])),
        wrongly_declined=float(np.average(declined[~labels], weights=weights[~labels])),
    )


def _labels(sample: Sample) -> Array:
    return np.array([case.fraud for case in sample.cases])
