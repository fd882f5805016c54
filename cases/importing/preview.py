"""A file's rows as they would be stored. It needs no database."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import chain, compress, islice
from pathlib import Path
from typing import IO

import msgspec

from cases.importing.columns.headers import Layout
from cases.importing.formats.detection import open_reading
from cases.importing.formats.reading import Reading, Record
from cases.importing.formats.tabular import TableReading
from cases.importing.options import Options
from cases.importing.problems import ImportRefused, Rejection
from cases.importing.rejections import good_rows, rejection
from cases.importing.scratch import Scratch
from cases.importing.transfers.pairing import pair
from cases.ledger.cards import mask_cards
from cases.ledger.loading import BATCH_ROWS
from cases.ledger.rows import EntryRow, Row, RowError, content_id

ROWS_SHOWN = 15
RECORDS_CHECKED = 2_000


def write_preview(reading: Reading, out: IO[str], *, skip_bad_rows: bool = False) -> list[Rejection]:
    """Writes dataset CSV, and returns the rows that were skipped."""
    rejections: list[Rejection] = []
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(reading.table.columns)
    records = once_each(reading)
    batches = iter(lambda: _without_counterparts(reading, islice(records, BATCH_ROWS)), [])
    for row in good_rows(reading, chain.from_iterable(batches), rejections, skip_bad_rows=skip_bad_rows):
        writer.writerow(cells_of(reading, row))
    return rejections


def once_each(reading: Reading) -> Iterator[Record]:
    """What the ledger would do within one file: drop a repeat, and refuse other content under the same id."""
    seen = Scratch()
    for line, row in reading.records():
        if isinstance(row, RowError):
            yield line, row
        elif seen.count(content_id(cells_of(reading, row, exact=False))) > 1:
            reading.leave_out(line, "a repeat of an earlier row")
        elif seen.count(row.id) > 1:
            advice = ". If the bank's ids are not unique, give --map 'COLUMN='" if reading.is_bank_file else ""
            yield line, RowError({"id": f"{row.id} stands earlier in the file with other content{advice}"})
        else:
            yield line, row


def _without_counterparts(reading: Reading, records: Iterable[Record]) -> list[Record]:
    """Where a file holds the statements of both accounts of a transfer, one entry is the transaction."""
    records = list(records)
    counterparts = pair(row for _, row in records if isinstance(row, EntryRow) and row.statement).sure
    kept: list[Record] = []
    for line, row in records:
        if isinstance(row, Row) and row.id in counterparts:
            reading.leave_out(line, "the other side of a transfer in this file")
        else:
            kept.append((line, row))
    return kept


def cells_of(reading: Reading, row: Row, *, exact: bool = True) -> list[str]:
    return [_cell(getattr(row, name), exact) for name in reading.table.columns]


def _cell(value: object, exact: bool) -> str:
    match value:
        case None:
            return ""
        case dict():
            return msgspec.json.encode(value).decode()
        case bool():
            return str(value).lower()
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
        case Decimal():
            return f"{value:f}" if exact or not value.as_tuple().exponent else f"{value:f}".rstrip("0").rstrip(".")
    return str(value)


@dataclass
class Glimpse:
    """The start of a file as it would be stored, and whatever stands in the way."""

    format: str = ""
    table: str = ""
    layout: Layout | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    read: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refusal: str = ""

    @property
    def is_whole(self) -> bool:
        return self.read < RECORDS_CHECKED

    @property
    def headers(self) -> list[str]:
        return [mask_cards(header) for header in self.layout.headers] if self.layout else []


def glimpse(path: Path, options: Options) -> Glimpse:
    seen = Glimpse()
    try:
        reading = open_reading(path, options)
        seen.format, seen.table = reading.format, reading.table.name
        seen.layout = reading.layout if isinstance(reading, TableReading) else None
        records = list(islice(once_each(reading), RECORDS_CHECKED))
        seen.read = len(records)
        for line, row in _without_counterparts(reading, records):
            if isinstance(row, RowError):
                seen.rejections.append(rejection(reading, line, row))
            elif len(seen.rows) < ROWS_SHOWN:
                seen.rows.append(cells_of(reading, row))
    except ImportRefused as error:
        seen.refusal = str(error)
        return seen
    filled = [any(column) for column in zip(*seen.rows, strict=True)]
    seen.columns = list(compress(reading.table.columns, filled))
    seen.rows, seen.notes = [list(compress(row, filled)) for row in seen.rows], reading.notes
    return seen
