"""Putting a model to work, which takes two admins, and taking it out of use."""

from uuid import UUID

from django.db import transaction

from agents.learning.inputs import inputs_of
from agents.learning.preview import what_would_change
from agents.learning.training import audit_model
from agents.learning.versions import (
    ACTOR,
    STREAMS,
    ModelPromoted,
    ModelRetired,
    PromotionProposed,
    PromotionWithdrawn,
    locked_scoring,
)
from agents.models import ModelVersion, Scoring
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from cases.accounts.second_person import doubt_about
from cases.log.writing import record
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

OUTDATED = "was fitted on inputs that have since changed meaning, through an upgrade or a change to the policy"


class PromotionError(ValueError):
    pass


def stream_of(model: ModelVersion) -> UUID:
    return STREAMS[model.purpose]


def is_outdated(model: ModelVersion, policy: Policy) -> bool:
    return model.inputs != inputs_of(policy, model.purpose)


@transaction.atomic
def propose_promotion(*, model: ModelVersion, reason: str, admin: User) -> None:
    require(admin, Permission.GOVERN)
    _require_current(model)
    change = " ".join(what_would_change(model))
    scoring = locked_scoring(stream_of(model))
    if scoring.model == model.id:
        raise PromotionError(f"{model} is already in use.")
    if scoring.proposed:
        raise PromotionError(f"{ModelVersion.objects.get(id=scoring.proposed)} is already proposed. Withdraw it first.")
    proposal = PromotionProposed(model=model.id, number=model.version, reason=reason, change=change)
    record(scoring.id, proposal, actor=admin.actor)


def why_not_confirm(admin: User, proposed_by: str) -> str | None:
    if proposed_by == admin.actor:
        return "A promotion must be confirmed by another admin than the one who proposed it."
    return doubt_about(admin.actor, [proposed_by])


@transaction.atomic
def confirm_promotion(*, model: ModelVersion, admin: User) -> None:
    scoring = _open_proposal(model, admin)
    if why := why_not_confirm(admin, scoring.proposed_by):
        raise PromotionError(why)
    _require_current(model)
    record(
        scoring.id, ModelPromoted(model=model.id, number=model.version, reason=scoring.proposed_for), actor=admin.actor
    )
    # Outcomes that came after its training count from its first verdict on.
    audit_model()


@transaction.atomic
def withdraw_promotion(*, model: ModelVersion, reason: str, admin: User) -> None:
    record(_open_proposal(model, admin).id, PromotionWithdrawn(number=model.version, reason=reason), actor=admin.actor)


@transaction.atomic
def stop_using(*, model: ModelVersion, reason: str, admin: User) -> None:
    """One admin is enough, as this is the way back from a model that has gone wrong."""
    require(admin, Permission.GOVERN)
    scoring = locked_scoring(stream_of(model))
    if scoring.model != model.id:
        raise PromotionError(f"{model} is not in use.")
    record(scoring.id, ModelPromoted(model=None, number=None, reason=reason), actor=admin.actor)


def retired_by(policy: Policy) -> list[ModelVersion]:
    """The promoted models that cannot be used under this policy."""
    promoted = ModelVersion.objects.filter(id__in=Scoring.objects.values("model"))
    return [model for model in promoted.order_by("version") if is_outdated(model, policy)]


def retirement_notice(model: ModelVersion) -> str:
    return f"{model} is retired: it {OUTDATED}. The rules work alone until you promote a new one."


def retire_outdated() -> None:
    """Records what is already so, since an outdated model is never given a case."""
    for model in retired_by(active_policy().policy):
        with transaction.atomic():
            if (scoring := locked_scoring(stream_of(model))).model == model.id:
                record(scoring.id, ModelRetired(notice=retirement_notice(model)), actor=ACTOR)


def _require_current(model: ModelVersion) -> None:
    if is_outdated(model, active_policy().policy):
        raise PromotionError(f"{model} {OUTDATED}. Train a new one.")


def _open_proposal(model: ModelVersion, admin: User) -> Scoring:
    require(admin, Permission.GOVERN)
    scoring = locked_scoring(stream_of(model))
    if scoring.proposed != model.id:
        raise PromotionError(f"{model} is not proposed.")
    return scoring
