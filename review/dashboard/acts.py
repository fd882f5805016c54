"""What people did to cases, as rows. A figure and the list that it opens both come from them, and so agree."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any
from uuid import UUID

from cases.log.payloads import Recorded
from cases.log.reading import recorded
from cases.log.replay import events_of
from review.events import CaseDecided, CaseQueued, CaseReopened, QualityChecked, SampleReviewed
from review.models import Act, ActKind

ACTS = (CaseDecided, CaseReopened, SampleReviewed, QualityChecked)


@dataclass
class _Wait:
    queued_at: datetime | None = None
    due_at: datetime | None = None


def acts_in(cases: Collection[UUID]) -> list[Act]:
    events = recorded(events_of(list(cases)).filter(kind__in=[one.kind for one in (CaseQueued, *ACTS)]))
    return [act for _, history in groupby(events, attrgetter("stream")) for act in _acts_of(history)]


def _acts_of(history: Iterable[Recorded[Any]]) -> Iterator[Act]:
    wait, overridden = _Wait(), False
    for event in history:
        payload = event.payload
        if isinstance(payload, CaseQueued | CaseReopened):
            wait = _Wait(event.at, payload.placing.due_at)
        match payload:
            case CaseReopened():
                yield _act(event, ActKind.REOPENING)
            case CaseDecided(action=action):
                # A verdict is overridden once, however often its case is decided against it.
                first = payload.overrides and not overridden
                yield _act(event, ActKind.DECISION, action=action, disagrees=first, **vars(wait))
                wait, overridden = _Wait(), overridden or first
            case SampleReviewed(action=action):
                yield _act(event, ActKind.BLIND_REVIEW, action=action, disagrees=not payload.agrees)
            case QualityChecked():
                yield _act(event, ActKind.QUALITY_CHECK, disagrees=not payload.agrees)


def _act(event: Recorded[Any], kind: ActKind, **more: Any) -> Act:
    said = {"reviewer": event.payload.reviewer, "reason": event.payload.reason}
    return Act(case_id=event.stream, sequence=event.sequence, at=event.at, kind=kind, **said, **more)
