"""A file's rows as they would be stored. It needs no database."""

import csv
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import IO

from cases.importing.problems import Rejection
from cases.importing.reading import Reading, Record
from cases.importing.scratch import Scratch
from cases.importing.sifting import good_rows
from cases.ledger.rows import Row, RowError, content_id


def write_preview(reading: Reading, out: IO[str], *, skip_bad_rows: bool = False) -> list[Rejection]:
    """Writes dataset CSV, and returns the rows that were skipped."""
    rejections: list[Rejection] = []
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(reading.table.columns)
    for row in good_rows(reading, once_each(reading), rejections, skip_bad_rows=skip_bad_rows):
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
            yield line, RowError({"id": f"{row.id} stands earlier in the file with other content"})
        else:
            yield line, row


def cells_of(reading: Reading, row: Row, *, exact: bool = True) -> list[str]:
    return [_cell(getattr(row, name), exact) for name in reading.table.columns]


def _cell(value: object, exact: bool) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return value.isoformat().replace("+00:00", "Z")
        case Decimal():
            return f"{value:f}" if exact or not value.as_tuple().exponent else f"{value:f}".rstrip("0").rstrip(".")
    return str(value)
