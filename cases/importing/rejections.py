"""Parting a file's good rows from its bad ones, for an import and for its preview alike."""

from collections.abc import Iterable, Iterator

from cases.importing.formats.reading import Reading, Record
from cases.importing.problems import BadLine, BadRows, Rejection
from cases.ledger.rows import Row, RowError

MOST_REJECTIONS = 100_000
FIX = "Fix them, or give --skip-bad-rows to import the rest. Give --rejects FILE to list them all."
TOO_MANY = f"Reading stopped at {MOST_REJECTIONS:,} bad rows. Check the options and the columns in a preview."


def good_rows(
    reading: Reading, records: Iterable[Record], rejections: list[Rejection], *, skip_bad_rows: bool
) -> Iterator[Row]:
    """Yields the good rows and adds the others to `rejections`. Any of those fails the file, unless it is skipped."""
    for line, row in records:
        if isinstance(row, RowError):
            rejections.append(rejection(reading, line, row))
            if len(rejections) >= MOST_REJECTIONS:
                raise BadRows(rejections, TOO_MANY)
        else:
            yield row
    rejections.sort(key=lambda one: one.line)
    if rejections and not skip_bad_rows:
        raise BadRows(rejections, FIX)


def rejection(reading: Reading, line: int, error: RowError) -> Rejection:
    text = error.text if isinstance(error, BadLine) else ""
    return Rejection.of(reading.source.name, line, ", ".join(error.problems), "; ".join(error.problems.values()), text)
