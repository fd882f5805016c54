"""The scheduled work: training a challenger, and holding the starting rules to the budgets."""

from datetime import datetime
from uuid import uuid4

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from agents.learning.bounds import breaks_budget
from agents.learning.examples import labelled_before, weighted
from agents.learning.versions import SCORING_STREAM, ModelTrained, RulesLimited, learned
from agents.models import ModelVersion, Scoring
from agents.policy.policy import Budgets
from agents.policy.versions import active_policy
from cases.log.writing import lock_streams, record
from cases.models import Decision

ACTOR = "system:learning"
AUDITED_OUTCOMES = 20_000


def train_challenger(*, actor: str = ACTOR, now: datetime | None = None) -> ModelVersion:
    """Fits and logs a model. It scores nothing until an admin promotes it. Raises TooFewOutcomesError."""
    from agents.learning.fitting import fit, performance  # scikit-learn is too large to load in every process

    budgets, incumbent = active_policy().policy.budgets, learned()
    model, held_out = fit(now or timezone.now(), budgets)
    ours, theirs = (performance(one, held_out, budgets) if held_out.cases else None for one in (model, incumbent.model))
    with transaction.atomic():
        lock_streams({SCORING_STREAM: "scoring"})
        number = (ModelVersion.objects.aggregate(last=Max("version"))["last"] or 0) + 1
        trained = ModelTrained(
            number=number, model=model, performance=ours, incumbent=theirs, incumbent_number=incumbent.model_version
        )
        return ModelVersion.objects.get(id=record(uuid4(), trained, actor=actor).stream)


def broken_budgets(now: datetime, budgets: Budgets) -> dict[str, str]:
    """The decisions on which known outcomes show the starting rules to be over budget, each with its figures."""
    sample, broken = weighted(labelled_before(now, AUDITED_OUTCOMES)), {}
    for decision, fraud, budget, wrong in (
        (Decision.AUTO_APPROVE, True, budgets.missed_fraud, "approve {:.1%} of known fraud"),
        (Decision.AUTO_DECLINE, False, budgets.wrongly_declined, "decline {:.1%} of known legitimate alerts"),
    ):
        share, errors, _ = sample.share_decided(decision, fraud=fraud, by_rules=True)
        # Each error seen is one observation, however many cases it stands for.
        if errors and breaks_budget(errors, round(errors / share), budget, budgets.confidence):
            broken[decision.value] = f"The starting rules would {wrong.format(share)}, and the budget is {budget:.1%}."
    return broken


def audit_rules(now: datetime | None = None) -> None:
    broken = broken_budgets(now or timezone.now(), active_policy().policy.budgets)
    with transaction.atomic():
        lock_streams({SCORING_STREAM: "scoring"})
        standing = Scoring.objects.values_list("suspended", flat=True).first() or {}
        if broken.keys() != standing.keys():
            record(SCORING_STREAM, RulesLimited(suspended=broken), actor=ACTOR)
