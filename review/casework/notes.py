"""Notes and files, a page at a time."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.urls import reverse

from cases.log.payloads import Recorded, stream_kind
from cases.log.reading import recorded
from review.investigations.selectors import note_events

PAGE_NOTES = 8


@dataclass(frozen=True)
class Note:
    event: Recorded[Any]

    @property
    def on_case(self) -> str | None:
        """The reference of the case that it was written on, if it was."""
        return self.event.stream.hex[:8].upper() if stream_kind(self.event.payload.kind) == "case" else None

    @property
    def file_url(self) -> str:
        route = "review:attachment" if self.on_case else "review:investigation-attachment"
        return reverse(route, args=[self.event.stream, self.event.sequence])


@dataclass(frozen=True)
class NotePage:
    page: "Page[Any]"
    notes: list[Note]


def note_page(streams: list[UUID], number: str | None) -> NotePage:
    """The latest first."""
    page: Any = Paginator(note_events(streams), PAGE_NOTES).get_page(number)
    return NotePage(page, [Note(event) for event in recorded(page.object_list)])
