"""Words are indexed in the transaction of the event that holds them."""

import textwrap
from collections.abc import Iterator
from typing import Any

from cases.log.payloads import Recorded
from cases.log.writing import reacts
from review.events import CaseDecided, NoteAdded
from sar.knowledge.documents import DocumentSaved
from sar.models import Excerpt
from sar.reports.events import Checked, NotFiled, Rechecked, Revised
from sar.reports.record import read_report
from sar.search.indexing import LONGEST_EXCERPT


def _excerpts(event: Recorded[Any], text: str, **more: Any) -> Iterator[Excerpt]:
    for paragraph in text.replace("\r", "").split("\n\n"):
        for piece in textwrap.wrap(paragraph, LONGEST_EXCERPT, break_on_hyphens=False):
            yield Excerpt(
                stream=event.stream, sequence=event.sequence, text=piece, actor=event.actor, at=event.at, **more
            )


@reacts(NoteAdded)
def index_notes(events: list[Recorded[NoteAdded]]) -> None:
    Excerpt.objects.bulk_create(
        one for event in events for one in _excerpts(event, event.payload.text, case_id=event.stream)
    )


@reacts(CaseDecided)
def index_reasons(events: list[Recorded[CaseDecided]]) -> None:
    Excerpt.objects.bulk_create(
        one for event in events for one in _excerpts(event, event.payload.reason, case_id=event.stream)
    )


@reacts(DocumentSaved)
def index_documents(events: list[Recorded[DocumentSaved]]) -> None:
    for event in events:
        Excerpt.objects.filter(stream=event.stream).delete()
        if not event.payload.retired:
            Excerpt.objects.bulk_create(_excerpts(event, event.payload.body, title=event.payload.title))


@reacts(Checked)
@reacts(Revised)
@reacts(Rechecked)
def index_narratives(events: list[Recorded[Any]]) -> None:
    for event in events:
        text = "\n\n".join(passage.text for passage in read_report(event.stream).narrative.passages)
        Excerpt.objects.filter(stream=event.stream).delete()
        Excerpt.objects.bulk_create(_excerpts(event, text, report_id=event.stream))


@reacts(NotFiled)
def index_reasons_not_to_file(events: list[Recorded[NotFiled]]) -> None:
    Excerpt.objects.bulk_create(
        one for event in events for one in _excerpts(event, event.payload.reason, report_id=event.stream)
    )
