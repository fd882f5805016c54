"""The guard holds whatever scores cases to the budgets, as outcomes arrive. It only ever sends more to people."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from agents.learning.bounds import breaks_budget, deviations
from agents.learning.examples import Labelled, Sample, labelled_before, signals_of_examples, weighted
from agents.learning.model import Limit, Model, feature_table
from agents.policy.policy import Budgets
from cases.models import Decision
from sentry_site.presentation.wording import percentage

AUDITED_OUTCOMES = 20_000
# However far a model has overspent, it keeps this share of its budget, or else it could never decide again.
LEAST_BUDGET_LEFT = 0.25


class Error(NamedTuple):
    decision: Decision
    fraud: bool
    budget: float
    verb: str
    among: str


def errors_under(budgets: Budgets) -> tuple[Error, Error]:
    return (
        Error(Decision.AUTO_APPROVE, True, budgets.missed_fraud, "approve", "fraud"),
        Error(Decision.AUTO_DECLINE, False, budgets.wrongly_declined, "decline", "legitimate alerts"),
    )


def broken_budgets(now: datetime, budgets: Budgets) -> dict[str, str]:
    """The decisions on which known outcomes show the starting rules to be over budget, each with its figures."""
    sample, broken = weighted(labelled_before(now, AUDITED_OUTCOMES)), {}
    decisions = [case.rules_decision for case in sample.cases]
    for error in errors_under(budgets):
        share, seen, _ = sample.share_decided(error.decision, fraud=error.fraud, decisions=decisions)
        # Each error seen is one observation, however many cases it stands for.
        if seen and breaks_budget(seen, round(seen / share), error.budget, budgets.confidence):
            broken[error.decision.value] = (
                f"The starting rules would {error.verb} {percentage(share)} of known {error.among}, "
                f"and the budget is {percentage(error.budget)}."
            )
    return broken


def later_outcomes(model: Model, now: datetime) -> Sample:
    """The known outcomes of alerts raised after those that the model was fitted on."""
    return weighted(labelled_before(now, AUDITED_OUTCOMES, after=model.trained_on.end, inputs=model.inputs))


def risks_of(model: Model, cases: Sequence[Labelled]) -> list[float]:
    return model.risks(feature_table(model.features, signals_of_examples(cases)))


def model_limits(model: Model, now: datetime, budgets: Budgets, *, since: datetime) -> dict[str, Limit]:
    """For a model that has scored cases since that time. Other alerts count as it would have decided them."""
    later, own = later_outcomes(model, now), model.thresholds(budgets)
    risks = risks_of(model, later.cases)
    decisions = [
        case.decision if case.decided_at and case.decided_at >= since else own.decision(risk)
        for case, risk in zip(later.cases, risks, strict=True)
    ]
    return tightened(model, budgets, later, risks, decisions)


def tightened(
    model: Model, budgets: Budgets, later: Sample, risks: Sequence[float], decisions: Sequence[str | None]
) -> dict[str, Limit]:
    """The thresholds that later outcomes no longer bear out, set anew from the old outcomes and the later together."""
    limits = {}
    sides = zip(errors_under(budgets), (model.frauds, model.legitimate), model.thresholds(budgets), strict=True)
    for error, tail, own in sides:
        share, seen, known = later.share_decided(error.decision, fraud=error.fraud, decisions=decisions)
        if own is None or not known:
            continue
        tail = tail.extended(later.trials(risks, fraud=error.fraud), fraud=error.fraud)
        risk = tail.threshold(_budget_left(error.budget, share, seen, budgets.confidence), budgets.confidence)
        if risk is None or (risk < own if error.fraud else risk > own):
            limits[error.decision.value] = Limit(risk, _why(error, risk, share, known))
    return limits


def _budget_left(budget: float, share: float, errors: int, confidence: float) -> float:
    """What was overspent is paid back over as many cases again, so that the whole period keeps its budget."""
    spent = share * (1 + deviations(confidence) / math.sqrt(errors)) if errors else 0
    return min(budget, max(2 * budget - spent, LEAST_BUDGET_LEFT * budget))


def _why(error: Error, risk: float | None, share: float, known: int) -> str:
    now = "nothing" if risk is None else f"only {'below' if error.fraud else 'above'} a risk of {risk:.3g}"
    return (
        f"Later outcomes have tightened the model, which now {error.verb}s {now}. It {error.verb}d "
        f"{percentage(share)} of the {error.among} reported since its training ({known:,} in all), "
        f"and the budget is {percentage(error.budget)}."
    )
