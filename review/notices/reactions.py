"""Notices of work that is assigned or returned."""

from typing import Any

from cases.log.payloads import Recorded, stream_kind
from cases.log.writing import reacts
from review.events import CaseClaimed, ProposalReturned, QualityChecked
from review.investigations.events import Assigned, Returned
from review.models import Membership, Topic
from review.notices.sending import Message, notify


@reacts(CaseClaimed)
def case_assigned(events: list[Recorded[CaseClaimed]]) -> None:
    notify(
        _message(event, Topic.ASSIGNED, "{by} assigned {work} to you.", to=event.payload.reviewer, by=by)
        for event in events
        if (by := event.payload.assigned_by)
    )


@reacts(Assigned)
def investigation_assigned(events: list[Recorded[Assigned]]) -> None:
    notify(
        _message(
            event, Topic.ASSIGNED, "{by} assigned {work} to you.", to=event.payload.owner, by=event.payload.assigned_by
        )
        for event in events
    )


@reacts(ProposalReturned)
def case_returned(events: list[Recorded[ProposalReturned]]) -> None:
    """The cases of an investigation come back with it, under its one notice."""
    gathered = set(
        Membership.objects.filter(case__in=[event.stream for event in events]).values_list("case", flat=True)
    )
    returned([event for event in events if event.stream not in gathered])


@reacts(Returned)
def returned(events: list[Recorded[Any]]) -> None:
    notify(
        _message(event, Topic.RETURNED, "{by} sent {work} back to you.", to=proposer, by=event.payload.reviewer)
        for event in events
        if (proposer := event.payload.proposer)
    )


@reacts(QualityChecked)
def disagreed(events: list[Recorded[QualityChecked]]) -> None:
    text = "In a quality check, {by} disagreed with your decision on {work}."
    notify(
        _message(event, Topic.RETURNED, text, to=event.payload.decided_by, by=event.payload.reviewer)
        for event in events
        if not event.payload.agrees
    )


def _message(event: Recorded[Any], topic: Topic, text: str, *, to: str, by: str) -> Message:
    kind = stream_kind(event.payload.kind)
    return Message(
        to=to,
        by=by,
        topic=topic,
        text=text.format(by=by, work=f"{kind} {event.stream.hex[:8].upper()}"),
        url=f"/{kind}s/{event.stream}",
        key=f"{event.stream} {event.sequence}",
    )
