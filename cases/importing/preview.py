"""A file's rows as they would be stored. It needs no database."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import compress, islice
from pathlib import Path
from typing import IO

import msgspec

from cases.importing.columns.headers import Layout
from cases.importing.events import FileResult
from cases.importing.formats.detection import open_reading
from cases.importing.formats.reading import Reading, Record
from cases.importing.formats.tabular import TableReading
from cases.importing.options import Options
from cases.importing.problems import BadLine, ImportRefused, Rejection
from cases.importing.rejections import good_rows, rejection
from cases.importing.scratch import Scratch
from cases.importing.totals import Totaller
from cases.importing.transfers.banks import bank_code
from cases.importing.transfers.pairing import pair
from cases.importing.transfers.parties import Parties
from cases.importing.transfers.returns import link_returns
from cases.importing.values.cells import quoted
from cases.ledger.cards import mask_cards
from cases.ledger.loading import BATCH_ROWS
from cases.ledger.rows import EntryRow, Row, RowError, TransactionRow, content_id

ROWS_SHOWN = 15
RECORDS_CHECKED = 20_000
MOST_BANKS_OFFERED = 30


class Preview:
    """Does within one file what the ledger would do."""

    def __init__(self, reading: Reading, *, most: int | None = None) -> None:
        self.reading, self.most = reading, most
        self.totaller, self.parties = Totaller(), Parties(reading.options, None)
        self.is_whole = True
        self.rows = self.repeated = self.paired = self.rejected = 0

    def records(self) -> Iterator[Record]:
        everything, seen = self.reading.records(), Scratch()
        records = islice(everything, self.most)
        while batch := list(islice(records, BATCH_ROWS)):
            entries = [row for _, row in batch if isinstance(row, EntryRow) and self.reading.is_bank_file]
            self.parties.settle(entries)
            link_returns(entries)
            counterparts = pair(row for row in entries if row.statement).sure
            counted = []
            for line, row in batch:
                if isinstance(row, RowError):
                    self.rejected += 1
                    yield line, row
                    continue
                is_repeat = seen.count(content_id(cells_of(self.reading, row, exact=False))) > 1
                if not is_repeat and seen.count(row.id) > 1:
                    self.rejected += 1
                    yield line, self._clash(row)
                    continue
                counted += [row] if isinstance(row, TransactionRow) else []
                if is_repeat:
                    self.repeated += 1
                elif row.id in counterparts:
                    self.paired += 1
                else:
                    self.rows += 1
                    yield line, row
            self.totaller.add(counted)
        self.is_whole = self.most is None or self.rows + self.repeated + self.paired + self.rejected < self.most

    def result(self) -> FileResult:
        """As if the ledger were empty."""
        notes = [*self.totaller.doubts(), *self.reading.notes, *self.parties.notes()]
        counts = {"new": self.rows, "repeated": self.repeated, "paired": self.paired, "skipped": self.rejected}
        return self.reading.result(sha256="", notes=notes, totals=self.totaller.totals(), revised=0, **counts)

    def _clash(self, row: Row) -> RowError:
        advice = ". Give --map 'COLUMN=' to leave the bank's ids out if they are not unique"
        cause = f"{row.id} stands earlier in the file with other content{advice if self.reading.is_bank_file else ''}"
        return BadLine({"id": cause}, "")


def write_preview(preview: Preview, out: IO[str], *, skip_bad_rows: bool = False) -> list[Rejection]:
    """Writes dataset CSV in which no text is a formula, and returns the rows that were skipped."""
    reading, rejections = preview.reading, list[Rejection]()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(reading.table.columns)
    for row in good_rows(reading, preview.records(), rejections, skip_bad_rows=skip_bad_rows):
        writer.writerow([cell and quoted(cell) for cell in cells_of(reading, row)])
    return rejections


def cells_of(reading: Reading, row: Row, *, exact: bool = True) -> list[str]:
    return ["" if (value := getattr(row, name)) is None else _cell(value, exact) for name in reading.table.columns]


def _cell(value: object, exact: bool) -> str:
    match value:
        case str():
            return value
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
    sha256: str = ""
    layout: Layout | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    result: FileResult | None = None
    is_whole: bool = True
    is_statement: bool = False
    banks: dict[str, str] = field(default_factory=dict)
    rejections: list[Rejection] = field(default_factory=list)
    left_out: list[Rejection] = field(default_factory=list)
    refusal: str = ""

    @property
    def headers(self) -> list[str]:
        """What a saved mapping fits. A format with no columns stands for itself."""
        return [mask_cards(header) for header in self.layout.headers] if self.layout else [f"({self.format})"]


def glimpse(path: Path, options: Options) -> Glimpse:
    seen = Glimpse()
    try:
        reading = open_reading(path, options)
        seen.format, seen.table, seen.sha256 = reading.format, reading.table.name, reading.source.sha256()
        seen.layout = reading.layout if isinstance(reading, TableReading) else None
        preview = Preview(reading, most=RECORDS_CHECKED)
        for line, row in preview.records():
            if isinstance(row, RowError):
                seen.rejections.append(rejection(reading, line, row))
                continue
            if len(seen.rows) < ROWS_SHOWN:
                seen.rows.append(cells_of(reading, row))
            if isinstance(row, EntryRow) and len(seen.banks) < MOST_BANKS_OFFERED:
                seen.is_statement = bool(row.own_account)
                seen.banks |= {
                    code: name
                    for name in (row.from_institution, row.to_institution)
                    if name and (code := bank_code(name))
                }
    except ImportRefused as error:
        seen.refusal = str(error)
        return seen
    filled = [any(column) for column in zip(*seen.rows, strict=True)]
    seen.columns = list(compress(reading.table.columns, filled))
    seen.rows = [list(compress(row, filled)) for row in seen.rows]
    seen.result, seen.is_whole, seen.left_out = preview.result(), preview.is_whole, reading.left_out
    return seen
