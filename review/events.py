"""What people do to a case. `reviewer` names the person, also where the event's actor is their API key."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from uuid import UUID

import msgspec

from cases.ledger.rows import Role
from cases.log.payloads import Payload, event_kind
from cases.models import Status
from sentry_site.presentation.wording import moment


class Action(StrEnum):
    APPROVE = "approve"
    DECLINE = "decline"

    @property
    def status(self) -> Status:
        return Status.APPROVED if self is Action.APPROVE else Status.DECLINED

    @classmethod
    def closing_as(cls, status: str) -> "Action":
        return cls.APPROVE if status == Status.APPROVED else cls.DECLINE

    @property
    def label(self) -> str:
        """The outcome that this action teaches."""
        return "legitimate" if self is Action.APPROVE else "fraud"

    @property
    def conclusion(self) -> str:
        """As an investigator says it."""
        return "not suspicious" if self is Action.APPROVE else "suspicious"


class Placing(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Where a case stands in the queue."""

    due_at: datetime
    risk: float
    size: float
    party: str
    amount: Decimal | None = None
    hard_stop: bool = False
    team: str = ""
    investigation: UUID | None = None


@event_kind("case.queued")
class CaseQueued(Payload, frozen=True, kw_only=True):
    placing: Placing

    def describe(self) -> str:
        team = f" by {self.placing.team}" if self.placing.team else ""
        return f"Queued for review{team}, due {moment(self.placing.due_at)}."


@event_kind("case.placed_again")
class CasePlacedAgain(Payload, frozen=True, kw_only=True):
    """The activity that monitoring added has made a waiting case larger or more urgent."""

    placing: Placing

    def describe(self) -> str:
        team = f" by {self.placing.team}" if self.placing.team else ""
        return f"With the added activity, it moved up the queue for review{team}, due {moment(self.placing.due_at)}."


@event_kind("case.routed")
class CaseRouted(Payload, frozen=True, kw_only=True):
    team: str
    reviewer: str

    def describe(self) -> str:
        return f"{self.reviewer} moved the case to {self.team or 'the general queue'}."


@event_kind("case.gathered")
class CaseGathered(Payload, frozen=True, kw_only=True):
    investigation: UUID

    def describe(self) -> str:
        return f"Added to investigation {self.investigation.hex[:8].upper()}."


@event_kind("case.detached")
class CaseDetached(Payload, frozen=True, kw_only=True):
    investigation: UUID

    def describe(self) -> str:
        return f"Taken out of investigation {self.investigation.hex[:8].upper()}."


@event_kind("case.reopened")
class CaseReopened(Payload, frozen=True, kw_only=True):
    placing: Placing
    reviewer: str
    reason: str

    def describe(self) -> str:
        return f"{self.reviewer} reopened the case: {self.reason}"


@event_kind("case.claimed")
class CaseClaimed(Payload, frozen=True, kw_only=True):
    reviewer: str
    until: datetime
    assigned_by: str | None = None

    def describe(self) -> str:
        how = f"{self.assigned_by} assigned the case to {self.reviewer}"
        return f"{how if self.assigned_by else f'{self.reviewer} claimed the case'} until {moment(self.until)}."


@event_kind("case.released")
class CaseReleased(Payload, frozen=True, kw_only=True):
    reviewer: str

    def describe(self) -> str:
        return f"The claim of {self.reviewer} was released."


class Judgement(Payload, frozen=True, kw_only=True):
    action: Action
    reviewer: str
    reason: str
    typology: str | None = None
    role: Role | None = None  # the customer's, in a suspicious case


@event_kind("case.decision_proposed")
class DecisionProposed(Judgement, frozen=True, kw_only=True):
    """A decision on a large amount, which stands only once a second person confirms it."""

    def describe(self) -> str:
        return f"{self.reviewer} found it {self.action.conclusion}, which a second person must confirm: {self.reason}"


@event_kind("case.proposal_returned")
class ProposalReturned(Payload, frozen=True, kw_only=True):
    reviewer: str
    reason: str
    proposer: str | None = None

    def describe(self) -> str:
        return f"{self.reviewer} did not confirm the decision, and sent the case back: {self.reason}"


@event_kind("case.decided")
class CaseDecided(Judgement, frozen=True, kw_only=True):
    """A person's decision is final. A case that is reopened and decided again has another."""

    confirmed_by: str | None = None
    remark: str | None = None  # the confirmer's
    overrides: bool = False  # it reverses an automatic verdict
    waited_seconds: int | None = None  # in the queue

    def describe(self) -> str:
        verb = "overrode the automatic verdict and closed" if self.overrides else "closed"
        second = f", and {self.confirmed_by} confirmed it" if self.confirmed_by else ""
        remark = f" ({self.confirmed_by}: {self.remark})" if self.remark else ""
        return f"{self.reviewer} {verb} the case as {self.action.conclusion}{second}: {self.reason}{remark}"


@event_kind("case.sampled")
class CaseSampled(Payload, frozen=True, kw_only=True):
    due_at: datetime

    def describe(self) -> str:
        return "Drawn at random for blind review. The verdict stands meanwhile."


@event_kind("case.unblinded")
class CaseUnblinded(Payload, frozen=True, kw_only=True):
    reviewer: str

    def describe(self) -> str:
        return f"{self.reviewer} chose to see the verdict, and so cannot review it blind."


@event_kind("case.sample_reviewed")
class SampleReviewed(Judgement, frozen=True, kw_only=True):
    agrees: bool

    def describe(self) -> str:
        result = "agrees" if self.agrees else "disagrees"
        found = f"Reviewing blind, {self.reviewer} found it {self.action.conclusion}"
        return f"{found}, which {result} with the verdict: {self.reason}"


@event_kind("case.quality_sampled")
class QualitySampled(Payload, frozen=True, kw_only=True):
    due_at: datetime
    deciders: list[str]

    def describe(self) -> str:
        return "Drawn at random for a quality check. The decision stands meanwhile."


@event_kind("case.quality_checked")
class QualityChecked(Payload, frozen=True, kw_only=True):
    reviewer: str
    decided_by: str
    agrees: bool
    reason: str

    def describe(self) -> str:
        result = "agreed" if self.agrees else "disagreed"
        return f"In a quality check, {self.reviewer} {result} with the decision of {self.decided_by}: {self.reason}"


@event_kind("case.note_added")
class NoteAdded(Payload, frozen=True, kw_only=True):
    text: str

    def describe(self) -> str:
        return f"Note: {self.text}"


@event_kind("case.file_attached")
class FileAttached(Payload, frozen=True, kw_only=True):
    name: str
    size: int
    sha256: str

    def describe(self) -> str:
        return f"The file {self.name} was attached."
