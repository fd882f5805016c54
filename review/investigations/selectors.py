"""Reading investigations."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from cases.log.payloads import Recorded
from cases.log.reading import recorded
from cases.models import Case, Event
from review import events as case_events
from review.investigations import events
from review.models import Investigation

NOTE_KINDS = [one.kind for module in (events, case_events) for one in (module.NoteAdded, module.FileAttached)]


def current(investigation_id: UUID) -> Investigation:
    """The investigation, or the one that it has since been merged into."""
    investigation = Investigation.objects.get(id=investigation_id)
    return current(investigation.merged_into) if investigation.merged_into else investigation


def investigation_of(case_id: UUID) -> Investigation | None:
    return Investigation.objects.filter(memberships__case=case_id).first()


def involving(party_key: str) -> QuerySet[Investigation]:
    return Investigation.objects.filter(party_keys__contains=[party_key]).order_by("-opened_at", "-id")


def cases_in(investigation: Investigation) -> QuerySet[Case]:
    return Case.objects.filter(membership__investigation=investigation).order_by("raised_at", "id")


def streams_of(investigation: Investigation) -> list[UUID]:
    cases = investigation.memberships.values_list("case_id", flat=True)
    return [investigation.id, *investigation.absorbed, *cases]


def note_events(streams: list[UUID]) -> QuerySet[Event]:
    return Event.objects.filter(stream_id__in=streams, kind__in=NOTE_KINDS).order_by("-id")


def notes_of(investigation: Investigation) -> list[Recorded[Any]]:
    """The notes and files of the investigation, of those merged into it and of its cases, the latest first."""
    return recorded(note_events(streams_of(investigation)))
