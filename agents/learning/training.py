"""The scheduled work: training a challenger, and recording what the guard finds."""

from datetime import datetime
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from agents.learning.examples import training_cases, weighted
from agents.learning.guard import broken_budgets, model_limits
from agents.learning.inputs import inputs_of
from agents.learning.model import Model
from agents.learning.versions import (
    ACTOR,
    SCORING_STREAM,
    ModelLimited,
    ModelTrained,
    RulesLimited,
    learned,
    locked_scoring,
    scoring_of,
)
from agents.models import ModelVersion
from agents.policy.versions import active_policy
from cases.ledger.loading import current_position
from cases.log.writing import record


def train_challenger(*, actor: str = ACTOR, now: datetime | None = None) -> ModelVersion:
    """Fits and logs a model. It scores nothing until it is promoted. Raises TooFewOutcomesError."""
    from agents.learning.fitting import beside_incumbent, fit  # scikit-learn is too large to load in every process

    policy = active_policy().policy
    sample = weighted(training_cases(now or timezone.now(), policy))
    model, risks = fit(sample, inputs=inputs_of(policy))
    ours, theirs, number = beside_incumbent(model, sample, risks, policy.budgets, learned(policy))
    return log_model(model, actor=actor, performance=ours, incumbent=theirs, incumbent_number=number)


def train_monitoring_challenger(*, actor: str = ACTOR, now: datetime | None = None) -> ModelVersion:
    """The same, for the model that raises alerts."""
    from agents.learning.traffic.fitting import fit

    return log_model(fit(now or timezone.now(), active_policy().policy, current_position()), actor=actor)


@transaction.atomic
def log_model(model: Model, *, actor: str, **comparison: Any) -> ModelVersion:
    locked_scoring(SCORING_STREAM)
    number = (ModelVersion.objects.aggregate(last=Max("version"))["last"] or 0) + 1
    trained = ModelTrained(number=number, model=model, **comparison)
    return ModelVersion.objects.get(id=record(uuid4(), trained, actor=actor).stream)


def audit_rules(now: datetime | None = None) -> None:
    broken = broken_budgets(now or timezone.now(), active_policy().policy.budgets)
    with transaction.atomic():
        if broken.keys() != locked_scoring(SCORING_STREAM).suspended.keys():
            record(SCORING_STREAM, RulesLimited(suspended=broken), actor=ACTOR)


def audit_model() -> None:
    policy, audited = active_policy().policy, scoring_of(SCORING_STREAM)
    taught = learned(policy)
    if not (taught.model and audited.since):
        return
    limits = model_limits(taught.model, timezone.now(), policy.budgets, since=audited.since)
    with transaction.atomic():
        standing = locked_scoring(SCORING_STREAM)
        risks = {decision: limit.risk for decision, limit in limits.items()}
        changed = risks != {decision: limit["risk"] for decision, limit in standing.limits.items()}
        if changed and standing.since == audited.since:
            record(SCORING_STREAM, ModelLimited(limits=limits), actor=ACTOR)
