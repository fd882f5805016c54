"""How review events change the Case, QueueItem and Membership tables."""

from typing import Any
from uuid import UUID

import msgspec

from cases.log.payloads import Recorded
from cases.log.projections import projects, reduces
from cases.models import Case, Status
from review import events
from review.models import OPEN_NEEDS, Membership, Need, QueueItem


@reduces(Case, events.CaseDecided)
def close(case: Case, event: Recorded[events.CaseDecided]) -> None:
    case.status, case.closed_at = event.payload.action.status, event.at


@reduces(Case, events.CaseReopened)
def reopen(case: Case, event: Recorded[events.CaseReopened]) -> None:
    case.status, case.closed_at = Status.IN_REVIEW, None


@projects(QueueItem, events.CaseQueued)
@projects(QueueItem, events.CaseReopened)
def enter(item: QueueItem | None, event: Recorded[Any]) -> QueueItem:
    placing = msgspec.structs.asdict(event.payload.placing)
    investigation = placing.pop("investigation")
    item = QueueItem(case_id=event.stream, need=Need.DECISION, queued_at=event.at, **placing)
    _file_under(item, investigation)
    return item


@projects(QueueItem, events.CaseSampled)
def enter_blind(item: QueueItem | None, event: Recorded[events.CaseSampled]) -> QueueItem:
    # No risk or amount, since its place in the queue would give the verdict away.
    return _check(Need.BLIND_REVIEW, event)


@projects(QueueItem, events.QualitySampled)
def enter_quality_check(item: QueueItem | None, event: Recorded[events.QualitySampled]) -> QueueItem:
    item = _check(Need.QUALITY_CHECK, event)
    item.barred = event.payload.deciders
    return item


@projects(QueueItem, events.CaseDecided)
@projects(QueueItem, events.SampleReviewed)
@projects(QueueItem, events.QualityChecked)
def leave(item: QueueItem | None, event: Recorded[Any]) -> None:
    return None


@reduces(QueueItem, events.CaseClaimed)
def claim(item: QueueItem, event: Recorded[events.CaseClaimed]) -> None:
    item.claimed_by, item.claimed_until = event.payload.reviewer, event.payload.until


@reduces(QueueItem, events.CaseReleased)
def release(item: QueueItem, event: Recorded[Any]) -> None:
    item.claimed_by = item.claimed_until = None


@reduces(QueueItem, events.DecisionProposed)
def await_confirmation(item: QueueItem, event: Recorded[events.DecisionProposed]) -> None:
    release(item, event)
    item.need, item.barred = Need.CONFIRMATION, [event.payload.reviewer]


@reduces(QueueItem, events.ProposalReturned)
def send_back(item: QueueItem, event: Recorded[events.ProposalReturned]) -> None:
    release(item, event)
    item.need, item.barred = Need.DECISION, []


@reduces(QueueItem, events.CaseUnblinded)
def bar(item: QueueItem, event: Recorded[events.CaseUnblinded]) -> None:
    if item.claimed_by == event.payload.reviewer:
        release(item, event)
    item.barred = [*item.barred, event.payload.reviewer]


@reduces(QueueItem, events.CasePlacedAgain)
def place_again(item: QueueItem, event: Recorded[events.CasePlacedAgain]) -> None:
    placing = event.payload.placing
    item.amount, item.size, item.hard_stop = placing.amount, placing.size, placing.hard_stop
    item.due_at, item.team = placing.due_at, placing.team


@reduces(QueueItem, events.CaseRouted)
def route(item: QueueItem, event: Recorded[events.CaseRouted]) -> None:
    release(item, event)
    item.team = event.payload.team


@reduces(QueueItem, events.CaseGathered)
def file_under_investigation(item: QueueItem, event: Recorded[events.CaseGathered]) -> None:
    _file_under(item, event.payload.investigation)


@reduces(QueueItem, events.CaseDetached)
def file_under_party(item: QueueItem, event: Recorded[events.CaseDetached]) -> None:
    _file_under(item, None)


@projects(Membership, events.CaseGathered)
def join(membership: Membership | None, event: Recorded[events.CaseGathered]) -> Membership:
    return Membership(case_id=event.stream, investigation_id=event.payload.investigation)


@projects(Membership, events.CaseDetached)
def part(membership: Membership | None, event: Recorded[events.CaseDetached]) -> None:
    return None


def _file_under(item: QueueItem, investigation: UUID | None) -> None:
    if item.need in OPEN_NEEDS:
        item.investigation_id = investigation
        item.matter = f"investigation {investigation}" if investigation else item.party


def _check(need: Need, event: Recorded[Any]) -> QueueItem:
    """A check on a closed case is a matter of its own."""
    matter = f"case {event.stream}"
    return QueueItem(case_id=event.stream, need=need, matter=matter, queued_at=event.at, due_at=event.payload.due_at)
