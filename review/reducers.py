"""How review events change the Case and QueueItem tables."""

from typing import Any

import msgspec

from cases.log.payloads import Recorded
from cases.log.projections import projects, reduces
from cases.models import Case, Status
from review import events
from review.models import Need, QueueItem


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
    return QueueItem(case_id=event.stream, need=Need.DECISION, queued_at=event.at, **placing)


@projects(QueueItem, events.CaseSampled)
def enter_blind(item: QueueItem | None, event: Recorded[events.CaseSampled]) -> QueueItem:
    # No risk or amount, since its place in the queue would give the verdict away.
    return QueueItem(case_id=event.stream, need=Need.BLIND_REVIEW, queued_at=event.at, due_at=event.payload.due_at)


@projects(QueueItem, events.CaseDecided)
@projects(QueueItem, events.SampleReviewed)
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
