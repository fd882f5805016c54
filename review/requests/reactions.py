"""The table of requests follows the log, and those concerned are told."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import transaction

from cases.log.payloads import Recorded, stream_kind
from cases.log.reading import recorded
from cases.log.replay import events_of, on_rebuild
from cases.log.writing import lock_streams, reacts
from cases.models import Event
from review.models import InformationRequest, RequestState, Topic
from review.notices.sending import Message, notify
from review.requests.events import ASKED, CLOSED, Asked

PAYLOADS = (*ASKED.values(), *CLOSED.values())
KINDS = [payload.kind for payload in PAYLOADS]


def follow(events: list[Recorded[Any]]) -> None:
    requests = _rewrite({event.stream for event in events})
    notify(_message(requests[event.payload.request], event) for event in events)


for payload in PAYLOADS:
    reacts(payload)(follow)


@on_rebuild
def rewrite_all() -> None:
    logged = Event.objects.filter(kind__in=KINDS)
    InformationRequest.objects.exclude(subject__in=logged.values("stream_id")).delete()
    for stream, kind in logged.values_list("stream_id", "stream__kind").distinct():
        with transaction.atomic():
            lock_streams({stream: kind})
            _rewrite([stream])


def _rewrite(streams: Iterable[UUID]) -> dict[UUID, InformationRequest]:
    streams = list(streams)
    requests: dict[UUID, InformationRequest] = {}
    for event in recorded(events_of(streams).filter(kind__in=KINDS)):
        said = event.payload
        if isinstance(said, Asked):
            requests[said.request] = InformationRequest(
                id=said.request,
                subject=event.stream,
                subject_kind=stream_kind(said.kind),
                asked_by=said.reviewer,
                asked_of=said.asked_of,
                question=said.question,
                asked_at=event.at,
                due_on=said.due_on,
            )
        else:
            request = requests[said.request]
            request.state = RequestState.WITHDRAWN if said.withdrawn else RequestState.ANSWERED
            request.answer, request.closed_by, request.closed_at = said.answer, said.reviewer, event.at
    InformationRequest.objects.filter(subject__in=streams).delete()
    InformationRequest.objects.bulk_create(requests.values())
    return requests


def _message(request: InformationRequest, event: Recorded[Any]) -> Message:
    by, about = event.payload.reviewer, request.subject_name
    if isinstance(event.payload, Asked):
        to, topic, text = request.asked_of, Topic.ASKED, f"{by} asks you for information on {about}."
    elif event.payload.withdrawn:
        to, topic, text = request.asked_by, Topic.ANSWERED, f"{by} withdrew your request on {about}."
    else:
        to, topic, text = request.asked_by, Topic.ANSWERED, f"Your request on {about} has an answer."
    return Message(to=to, by=by, topic=topic, text=text, url=request.get_absolute_url(), key=f"{topic} {request.id}")
