"""A case as its page shows it, read from its stream."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils import timezone

from agents.evidence.identity import PROFILE, Profile
from agents.panel.next_steps import settling_steps
from agents.panel.reanalysis import DetailRequested
from cases.evidence.query import EvidenceRecord
from cases.ledger.loading import current_position
from cases.ledger.rows import AlertRow, Role
from cases.lifecycle.events import ActivityJoined, CaseOpened, EvidenceRead, FindingMade, VerdictReached
from cases.lifecycle.findings import Finding, Mode, Specialist
from cases.log.payloads import Payload, Recorded
from cases.log.reading import of_kind, read
from cases.models import Case
from review.casework.activity import TRANSACTION, Entry
from review.events import (
    Action,
    CaseDecided,
    CaseDetached,
    CaseGathered,
    CaseReopened,
    DecisionProposed,
    ProposalReturned,
    QualityChecked,
    SampleReviewed,
)
from review.investigations.proposed_roles import likely_crimes
from review.models import Investigation


@dataclass(frozen=True)
class Opinion:
    """One specialist's findings by rule, the first to the latest."""

    specialist: Specialist
    findings: list[Recorded[FindingMade]]
    working: bool

    @property
    def latest(self) -> Recorded[FindingMade] | None:
        return self.findings[-1] if self.findings else None


@dataclass(frozen=True)
class Preset:
    """What the form of a suspicious decision starts with."""

    typology: str | None
    role: Role | None = None


@dataclass(frozen=True)
class CaseFile:
    """For a blind reviewer it holds the alert and nothing after it."""

    case: Case
    blind: bool
    length: int  # of the stream when the case was read, so that the page tells of one moment

    @cached_property
    def events(self) -> list[Recorded[Any]]:
        return read(self.case.id)[: 1 if self.blind else self.length]

    @cached_property
    def position(self) -> int:
        return current_position()

    @property
    def alert(self) -> AlertRow:
        return of_kind(CaseOpened, self.events)[0].payload.alert

    @property
    def as_of(self) -> datetime:
        """The moment that the findings tell of."""
        ends = [self.case.raised_at, self.alert.carried_until, *(event.payload.until for event in self.additions)]
        return max(end for end in ends if end)

    @property
    def additions(self) -> list[Recorded[ActivityJoined]]:
        return of_kind(ActivityJoined, self.events)

    @cached_property
    def profile(self) -> Profile:
        as_of = max(timezone.now(), self.case.raised_at)
        return PROFILE.one(self.position, account=self.case.account, as_of=as_of).rows[0]

    @property
    def accounts(self) -> list[str]:
        return [self.case.account, *self.profile.other_accounts]

    @cached_property
    def transaction(self) -> Entry | None:
        rows = TRANSACTION.one(self.position, id=self.case.transaction).rows if self.case.transaction else []
        return rows[0] if rows else None

    @property
    def payment_waits(self) -> bool:
        return self.transaction is not None and self.transaction.status == "pending"

    @cached_property
    def investigation(self) -> Investigation | None:
        last = self._last(CaseGathered, CaseDetached)
        gathered = last and isinstance(last.payload, CaseGathered)
        return Investigation.objects.get(id=last.payload.investigation) if last and gathered else None

    @property
    def verdict(self) -> Recorded[VerdictReached] | None:
        return self._last(VerdictReached)

    @property
    def grounds(self) -> str:
        return " ".join(ground.text for ground in self.verdict.payload.verdict.grounds) if self.verdict else ""

    @property
    def decision(self) -> Recorded[CaseDecided] | None:
        return self._last(CaseDecided)

    @property
    def proposal(self) -> Recorded[DecisionProposed] | None:
        return self._last(DecisionProposed)

    @property
    def sample(self) -> Recorded[SampleReviewed] | None:
        return self._last(SampleReviewed)

    @property
    def quality_check(self) -> Recorded[Any] | None:
        """Of the decision that stands."""
        last = self._last(QualityChecked, CaseDecided)
        return last if last and isinstance(last.payload, QualityChecked) else None

    @property
    def handover(self) -> Recorded[Any] | None:
        """The words of whoever last put the case back in the queue."""
        return self._last(CaseReopened, ProposalReturned)

    @cached_property
    def opinions(self) -> list[Opinion]:
        made, asked = of_kind(FindingMade, self.events), of_kind(DetailRequested, self.events)
        made = [event for event in made if event.payload.finding.mode is Mode.RULES]
        opinions = []
        for specialist in Specialist:
            findings = [event for event in made if event.payload.finding.specialist is specialist]
            last_asked = max((event.sequence for event in asked if event.payload.specialist is specialist), default=0)
            waiting = findings[-1].sequence < last_asked if findings else not self.verdict
            opinions.append(Opinion(specialist, findings, waiting))
        return opinions

    @property
    def latest_findings(self) -> list[Finding]:
        return [opinion.latest.payload.finding for opinion in self.opinions if opinion.latest]

    @property
    def settling(self) -> list[str]:
        return settling_steps(self.latest_findings)

    @property
    def judged(self) -> Recorded[Any] | None:
        """The latest decision or proposal, also one that was reopened or sent back."""
        return self._last(DecisionProposed, CaseDecided)

    @cached_property
    def preset(self) -> Preset:
        """What a person chose before comes ahead of what the catalogue proposes."""
        if self.judged and self.judged.payload.action is Action.DECLINE:
            return Preset(self.judged.payload.typology, self.judged.payload.role)
        crimes = likely_crimes(self.latest_findings)
        return Preset(crimes[0].code, crimes[0].customer_role) if crimes else Preset(None)

    @cached_property
    def evidence(self) -> dict[str, EvidenceRecord]:
        return {event.payload.evidence.ref: event.payload.evidence for event in of_kind(EvidenceRead, self.events)}

    @cached_property
    def cited_rows(self) -> set[str]:
        """The ids of the rows behind the reasons for suspicion."""
        reasons = (reason for event in of_kind(FindingMade, self.events) for reason in event.payload.finding.reasons)
        cited = {row for reason in reasons if reason.weight or reason.hard_stop for row in reason.rows}
        return cited.union(*(event.payload.rows for event in self.additions))

    def _last(self, *payloads: type[Payload]) -> Recorded[Any] | None:
        return next((event for event in reversed(self.events) if isinstance(event.payload, payloads)), None)
