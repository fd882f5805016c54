"""A case as its page shows it, read from its stream."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils import timezone

from agents.evidence.identity import PROFILE, Profile
from agents.panel.next_steps import settling_steps
from agents.panel.reanalysis import DetailRequested
from cases.evidence.query import EvidenceRecord
from cases.ledger.loading import current_position
from cases.ledger.rows import AlertRow
from cases.lifecycle.events import CaseOpened, EvidenceRead, FindingMade, VerdictReached
from cases.lifecycle.findings import Mode, Specialist
from cases.log.payloads import P, Recorded
from cases.log.reading import of_kind, read
from cases.models import Case
from review.casework.activity import TRANSACTION, Entry
from review.events import (
    CaseDecided,
    CaseReopened,
    DecisionProposed,
    FileAttached,
    NoteAdded,
    ProposalReturned,
    SampleReviewed,
)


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
class CaseFile:
    """For a blind reviewer it holds the alert and nothing after it."""

    case: Case
    blind: bool

    @cached_property
    def events(self) -> list[Recorded[Any]]:
        return read(self.case.id)[: 1 if self.blind else None]

    @cached_property
    def position(self) -> int:
        return current_position()

    @property
    def alert(self) -> AlertRow:
        return of_kind(CaseOpened, self.events)[0].payload.alert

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
    def handover(self) -> Recorded[Any] | None:
        """The words of whoever last put the case back in the queue."""
        kinds = (CaseReopened, ProposalReturned)
        return next((event for event in reversed(self.events) if isinstance(event.payload, kinds)), None)

    @property
    def notes(self) -> list[Recorded[Any]]:
        return [event for event in self.events if isinstance(event.payload, NoteAdded | FileAttached)]

    @cached_property
    def opinions(self) -> list[Opinion]:
        made, asked = of_kind(FindingMade, self.events), of_kind(DetailRequested, self.events)
        made = [event for event in made if event.payload.finding.mode is Mode.RULES]
        opinions = []
        for specialist in Specialist:
            findings = [event for event in made if event.payload.finding.specialist is specialist]
            expected = 1 + sum(event.payload.specialist is specialist for event in asked)
            waiting = len(findings) < expected and bool(findings or not self.verdict)
            opinions.append(Opinion(specialist, findings, waiting))
        return opinions

    @property
    def settling(self) -> list[str]:
        return settling_steps([opinion.latest.payload.finding for opinion in self.opinions if opinion.latest])

    @cached_property
    def evidence(self) -> dict[str, EvidenceRecord]:
        return {event.payload.evidence.ref: event.payload.evidence for event in of_kind(EvidenceRead, self.events)}

    @cached_property
    def cited_rows(self) -> set[str]:
        """The ids of the rows behind the reasons for suspicion."""
        reasons = (reason for event in of_kind(FindingMade, self.events) for reason in event.payload.finding.reasons)
        return {row for reason in reasons if reason.weight or reason.hard_stop for row in reason.rows}

    def _last(self, payload: type[P]) -> Recorded[P] | None:
        return next(reversed(of_kind(payload, self.events)), None)
