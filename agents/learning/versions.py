"""What scores cases: the models that were trained, the ones promoted, and the guard's limits."""

from functools import lru_cache
from uuid import UUID

import msgspec

from agents.learning.inputs import inputs_of
from agents.learning.model import Learned, Limit, Model, Performance, Purpose
from agents.models import ModelVersion, Scoring
from agents.policy.policy import Policy
from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects, reduces
from cases.log.reading import read_kind
from cases.log.writing import lock_streams
from cases.models import Decision
from sentry_site.db import sql

ACTOR = "system:learning"
SCORING_STREAM, MONITORING_MODEL_STREAM = UUID(int=5), UUID(int=55)
STREAMS: dict[str, UUID] = {Purpose.VERDICTS: SCORING_STREAM, Purpose.MONITORING: MONITORING_MODEL_STREAM}


@event_kind("model.trained")
class ModelTrained(Payload, frozen=True, kw_only=True):
    number: int
    model: Model
    performance: Performance | None = None
    # What scored cases when this one was trained, on the same cases. No number means the starting rules.
    incumbent: Performance | None = None
    incumbent_number: int | None = None

    def describe(self) -> str:
        period, unit = self.model.trained_on, self.model.purpose.unit
        return f"Model {self.number} was trained on {period.cases:,} {unit}s, {period.frauds:,} of them fraud."


@event_kind("scoring.promotion_proposed")
class PromotionProposed(Payload, frozen=True, kw_only=True):
    model: UUID
    number: int
    reason: str
    change: str  # what the proposer was told that it would change

    def describe(self) -> str:
        return f"Model {self.number} was proposed: {self.reason} {self.change}"


@event_kind("scoring.promotion_withdrawn")
class PromotionWithdrawn(Payload, frozen=True, kw_only=True):
    number: int
    reason: str

    def describe(self) -> str:
        return f"The proposal of model {self.number} was withdrawn: {self.reason}"


@event_kind("scoring.model_retired")
class ModelRetired(Payload, frozen=True, kw_only=True):
    notice: str

    def describe(self) -> str:
        return self.notice


@event_kind("scoring.model_limited")
class ModelLimited(Payload, frozen=True, kw_only=True):
    limits: dict[str, Limit]

    def describe(self) -> str:
        return " ".join(limit.why for limit in self.limits.values()) or "The model is back at its own thresholds."


@event_kind("scoring.model_promoted")
class ModelPromoted(Payload, frozen=True, kw_only=True):
    model: UUID | None  # None goes back to the starting rules
    number: int | None
    reason: str

    def describe(self) -> str:
        change = f"Model {self.number} is now in use" if self.model else "The rules now work alone"
        return f"{change}: {self.reason}"


@event_kind("scoring.rules_limited")
class RulesLimited(Payload, frozen=True, kw_only=True):
    suspended: dict[str, str]

    def describe(self) -> str:
        limits = [f"“{Decision(decision).label}” is suspended. {why}" for decision, why in self.suspended.items()]
        return " ".join(limits) or "The starting rules may again approve and decline."


@projects(ModelVersion, ModelTrained)
def apply_training(row: ModelVersion | None, event: Recorded[ModelTrained]) -> ModelVersion:
    return ModelVersion(
        id=event.stream,
        version=event.payload.number,
        purpose=event.payload.model.purpose.value,
        inputs=event.payload.model.inputs,
        trained_at=event.at,
        trained_by=event.actor,
    )


@projects(Scoring, PromotionProposed)
def apply_proposal(row: Scoring | None, event: Recorded[PromotionProposed]) -> Scoring:
    row = row or Scoring(id=event.stream)
    row.proposed, row.proposed_by, row.proposed_for = event.payload.model, event.actor, event.payload.reason
    return row


@reduces(Scoring, PromotionWithdrawn)
def apply_withdrawal(row: Scoring, event: Recorded[PromotionWithdrawn]) -> None:
    row.proposed, row.proposed_by, row.proposed_for = None, "", ""


@projects(Scoring, ModelPromoted)
def apply_promotion(row: Scoring | None, event: Recorded[ModelPromoted]) -> Scoring:
    return Scoring(id=event.stream, model=event.payload.model, since=event.at, suspended=row.suspended if row else {})


@reduces(Scoring, ModelRetired)
def apply_retirement(row: Scoring, event: Recorded[ModelRetired]) -> None:
    row.model, row.since, row.limits, row.notice = None, event.at, {}, event.payload.notice


@reduces(Scoring, ModelLimited)
def apply_model_limits(row: Scoring, event: Recorded[ModelLimited]) -> None:
    row.limits = msgspec.to_builtins(event.payload.limits)


@projects(Scoring, RulesLimited)
def apply_limits(row: Scoring | None, event: Recorded[RulesLimited]) -> Scoring:
    row = row or Scoring(id=event.stream)
    row.suspended = event.payload.suspended
    return row


@lru_cache(maxsize=8)
def training_of(model: UUID) -> ModelTrained:
    return read_kind(ModelTrained, [model])[0].payload


def scoring_of(stream: UUID) -> Scoring:
    return Scoring.objects.filter(id=stream).first() or Scoring(id=stream)


def locked_scoring(stream: UUID) -> Scoring:
    lock_streams({stream: "scoring"})
    return scoring_of(stream)


def monitoring_model(policy: Policy) -> ModelTrained | None:
    """The promoted one, unless its inputs have changed."""
    model = scoring_of(MONITORING_MODEL_STREAM).model
    if model and (training := training_of(model)).model.inputs == inputs_of(policy, Purpose.MONITORING):
        return training
    return None


def learned(policy: Policy) -> Learned:
    """What may score cases under this policy. A model whose inputs have changed may not, retired yet or not."""
    row = sql.execute("SELECT model, suspended::text, limits::text FROM agents_scoring WHERE id = %s", [SCORING_STREAM])
    model, suspended, limits = row.fetchone() or (None, "{}", "{}")
    if model and (training := training_of(model)).model.inputs == inputs_of(policy):
        return Learned(training.model, training.number, limits=msgspec.json.decode(limits, type=dict[str, Limit]))
    return Learned(suspended=msgspec.json.decode(suspended))
