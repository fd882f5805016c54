"""Reading events back, with their payloads typed."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from cases.log.payloads import P, Recorded, decode
from cases.models import Event


def recorded(events: QuerySet[Event]) -> list[Recorded[Any]]:
    rows = events.values_list("stream_id", "sequence", "actor", "at", "kind", "version", "payload")
    return [Recorded(*row[:4], decode(*row[4:])) for row in rows]


def read(stream: UUID, *, after: int = 0) -> list[Recorded[Any]]:
    """A stream's events in order. The caller has checked that the user may see a stream of this kind."""
    return recorded(Event.objects.filter(stream_id=stream, sequence__gt=after).order_by("sequence"))


def read_kind(payload: type[P], streams: Iterable[UUID]) -> list[Recorded[P]]:
    """The events of one kind in many streams."""
    events = Event.objects.filter(stream_id__in=list(streams), kind=payload.kind)
    return recorded(events.order_by("stream_id", "sequence"))


def of_kind(payload: type[P], events: Iterable[Recorded[Any]]) -> list[Recorded[P]]:
    return [event for event in events if isinstance(event.payload, payload)]
