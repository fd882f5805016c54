"""What scores cases: the models that were trained, the one promoted, and limits on the starting rules."""

from functools import lru_cache
from uuid import UUID

import msgspec
from django.db import transaction

from agents.learning.model import Learned, Model, Performance
from agents.models import ModelVersion, Scoring
from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects
from cases.log.reading import read_kind
from cases.log.writing import record
from cases.models import Decision
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.models import User

SCORING_STREAM = UUID(int=5)


@event_kind("model.trained")
class ModelTrained(Payload, frozen=True, kw_only=True):
    number: int
    model: Model
    performance: Performance | None = None
    # What scored cases when this one was trained, on the same held-out cases. No number means the starting rules.
    incumbent: Performance | None = None
    incumbent_number: int | None = None

    def describe(self) -> str:
        period = self.model.trained_on
        return f"Model {self.number} was trained on {period.cases:,} cases, {period.frauds:,} of them fraud."


@event_kind("scoring.model_promoted")
class ModelPromoted(Payload, frozen=True, kw_only=True):
    model: UUID | None  # None goes back to the starting rules
    number: int | None
    reason: str

    def describe(self) -> str:
        return (
            f"{f'Model {self.number} now scores' if self.model else 'The starting rules now score'} "
            f"cases: {self.reason}"
        )


@event_kind("scoring.rules_limited")
class RulesLimited(Payload, frozen=True, kw_only=True):
    suspended: dict[str, str]

    def describe(self) -> str:
        limits = [f"“{Decision(decision).label}” is suspended. {why}" for decision, why in self.suspended.items()]
        return " ".join(limits) or "The starting rules may again approve and decline."


@projects(ModelVersion, ModelTrained)
def apply_training(row: ModelVersion | None, event: Recorded[ModelTrained]) -> ModelVersion:
    return ModelVersion(id=event.stream, version=event.payload.number, trained_at=event.at, trained_by=event.actor)


@projects(Scoring, ModelPromoted)
def apply_promotion(row: Scoring | None, event: Recorded[ModelPromoted]) -> Scoring:
    row = row or Scoring(id=event.stream)
    row.model, row.since = event.payload.model, event.at
    return row


@projects(Scoring, RulesLimited)
def apply_limits(row: Scoring | None, event: Recorded[RulesLimited]) -> Scoring:
    row = row or Scoring(id=event.stream)
    row.suspended = event.payload.suspended
    return row


@lru_cache(maxsize=8)
def training_of(model: UUID) -> ModelTrained:
    return read_kind(ModelTrained, [model])[0].payload


def learned() -> Learned:
    model, suspended = sql.execute("SELECT model, suspended::text FROM agents_scoring").fetchone() or (None, "{}")
    if model is None:
        return Learned(suspended=msgspec.json.decode(suspended))
    training = training_of(model)
    return Learned(training.model, training.number)


@transaction.atomic
def promote_model(*, model: ModelVersion | None, reason: str, admin: User) -> None:
    require(admin, Permission.GOVERN)
    promotion = ModelPromoted(model=model.id if model else None, number=model.version if model else None, reason=reason)
    record(SCORING_STREAM, promotion, actor=admin.actor)
