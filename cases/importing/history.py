"""Past imports. Each is an event, and its place in the stream of imports is the number that users know it by."""

from dataclasses import astuple, dataclass
from datetime import datetime

from django.db.models import QuerySet

from cases.importing.events import IMPORT_STREAM, FilesImported, ImportWithdrawn
from cases.importing.problems import Rejection
from cases.log.payloads import Recorded
from cases.log.reading import of_kind, recorded
from cases.models import Event, ImportLine
from sentry_site.db import sql

LINE_COLUMNS = ("file", "line", "column", "cause", "text")


@dataclass(frozen=True)
class PastImport:
    number: int
    at: datetime
    actor: str
    stored: FilesImported
    withdrawal: Recorded[ImportWithdrawn] | None

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.stored.files]

    def get_absolute_url(self) -> str:
        return f"/imports/history/{self.number}"


def stored_events() -> QuerySet[Event]:
    """The newest first."""
    return Event.objects.filter(stream_id=IMPORT_STREAM, kind=FilesImported.kind).order_by("-sequence")


def withdrawals() -> dict[int, Recorded[ImportWithdrawn]]:
    events = recorded(Event.objects.filter(stream_id=IMPORT_STREAM, kind=ImportWithdrawn.kind))
    return {event.payload.number: event for event in of_kind(ImportWithdrawn, events)}


def past_imports(events: QuerySet[Event]) -> list[PastImport]:
    if not (stored := of_kind(FilesImported, recorded(events))):
        return []
    withdrawn = withdrawals()
    return [PastImport(one.sequence, one.at, one.actor, one.payload, withdrawn.get(one.sequence)) for one in stored]


def past_import(number: int) -> PastImport | None:
    return next(iter(past_imports(stored_events().filter(sequence=number))), None)


def standing_imports_of(sha256: str) -> list[PastImport]:
    return [one for one in past_imports(stored_events().filter(payload__contains=sha256)) if not one.withdrawal]


def keep_lines(load: int, *, rejected: list[Rejection], left_out: list[Rejection]) -> None:
    rows = [
        (load, is_rejected, *astuple(one))
        for is_rejected, lines in ((True, rejected), (False, left_out))
        for one in lines
    ]
    if rows:
        sql.copy(ImportLine._meta.db_table, ("load", "is_rejected", *LINE_COLUMNS), rows)


def lines_of(past: PastImport, *, rejected: bool, limit: int | None = None) -> list[Rejection]:
    lines = ImportLine.objects.filter(load=past.stored.load, is_rejected=rejected).order_by("file", "line")
    return [Rejection(*row) for row in lines.values_list(*LINE_COLUMNS)[:limit]]
