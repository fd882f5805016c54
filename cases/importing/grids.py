"""CSV, xlsx and JSON files as numbered rows of text."""

import csv
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import ParseError

import ijson
import msgspec

from cases.importing.problems import ImportRefused
from cases.importing.source import Source

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
MOST_COLUMNS = 1_000

Line = tuple[int, list[str]]


class Unreadable(list[str]):
    """A line that is no row at all. It holds the cause."""


Record = dict[str, Any] | Unreadable


@dataclass(frozen=True)
class Grid:
    """One way to read a file as a table. `rows` starts from the top each time it is called."""

    rows: Callable[[], Iterator[Line]]
    delimiter: str | None = None
    sheet: str | None = None

    def sample(self) -> list[Line]:
        """The first rows that hold anything."""
        filled = ((line, cells) for line, cells in self.rows() if "".join(cells).strip())
        return [(line, cells) for line, cells in islice(filled, SAMPLE_ROWS) if not isinstance(cells, Unreadable)]


def csv_grids(source: Source) -> list[Grid]:
    return [Grid(partial(csv_rows, source, delimiter), delimiter=delimiter) for delimiter in DELIMITERS]


def csv_rows(source: Source, delimiter: str) -> Iterator[Line]:
    # Strictly, since an unclosed quote would otherwise swallow the rows after it.
    read = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    end, text = 0, ""
    reader = read(((text := line) for line in source.lines()), strict=True)
    while True:
        try:
            for cells in reader:
                yield end + 1, cells
                end = reader.line_num
            return
        except csv.Error as error:
            if reader.line_num == end + 1 and not text.count('"') % 2 and len(text) < csv.field_size_limit():
                # Some banks do not escape the quotation marks within a value.
                yield end + 1, next(read([text]))
            else:
                cause = f"has a stray quotation mark or an overlong value, which runs to line {reader.line_num}"
                yield end + 1, Unreadable([f"{cause} ({error})"])
            end = reader.line_num


def workbook_grids(source: Source) -> list[Grid]:
    with _workbook(source) as workbook:
        names = [sheet.title for sheet in workbook.worksheets]
    return [Grid(partial(_sheet_rows, source, name), sheet=name) for name in names]


@contextmanager
def _workbook(source: Source) -> Iterator[Any]:
    import openpyxl  # It takes a quarter of a second, which other formats need not spend.

    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        if "xl/workbook.xml" not in source.check_archive():
            raise ImportRefused("it is a zip archive but no xlsx workbook. Unpack it, and import the files in it")
        with source.path.open("rb") as file, closing(openpyxl.load_workbook(file, True, data_only=True)) as workbook:
            yield workbook
    except (zipfile.BadZipFile, ParseError, KeyError, ValueError) as error:
        cause = error.__cause__ or error
        raise ImportRefused(f"the workbook is damaged, or declares XML entities ({cause})") from error


def _sheet_rows(source: Source, name: str) -> Iterator[Line]:
    with _workbook(source) as workbook:
        sheet = workbook[name]
        # Some programs record too small an extent, so it serves for progress only.
        extent = sheet.max_row or 1
        sheet.reset_dimensions()
        for line, cells in enumerate(sheet.iter_rows(), 1):
            source.position = source.size * min(line, extent) // extent
            yield line, [_cell_text(cell) for cell in cells[:MOST_COLUMNS]]


def _cell_text(cell: Any) -> str:
    if isinstance(cell.value, float):
        # A spreadsheet shows 15 digits. Those beyond are the noise of binary fractions.
        return _text(Decimal(f"{cell.value:.15g}"))
    if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return _text(cell.value)


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case date() | time():
            return value.isoformat()
        case Decimal() if abs(value.adjusted()) < 40:
            # A fourth place shows that the point in 1.234 is no thousands mark.
            return f"{value:f}0" if value.as_tuple().exponent == -3 else f"{value:f}"
        case list():
            return "|".join(map(_text, value))
    return str(value)


def json_grids(source: Source, records: Callable[[Source], Iterator[tuple[int, Record]]]) -> list[Grid]:
    names: dict[str, None] = {}
    for _, record in records(source):
        if not isinstance(record, Unreadable) and not record.keys() <= names.keys():
            names.update(dict.fromkeys(record))
            if len(names) > MOST_COLUMNS:
                raise ImportRefused(f"its objects have over {MOST_COLUMNS:,} different keys")

    def rows() -> Iterator[Line]:
        yield 0, list(names)
        for line, record in records(source):
            if isinstance(record, Unreadable):
                yield line, record
            else:
                yield line, [value if type(value) is str else _text(value) for value in map(record.get, names)]

    return [Grid(rows)]


def line_records(source: Source) -> Iterator[tuple[int, Record]]:
    decode = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode
    for line, text in enumerate(source.lines(), 1):
        if text.strip():
            try:
                yield line, _flat(decode(text))
            except (msgspec.DecodeError, RecursionError) as error:
                yield line, Unreadable([f"is not one JSON object ({error})"])


def array_records(source: Source) -> Iterator[tuple[int, Record]]:
    """An array's lines mean nothing, so each item is numbered by its place in it."""
    with source.text() as text:
        as_utf8 = SimpleNamespace(read=lambda size: text.read(size).encode())
        try:
            for number, item in enumerate(ijson.items(as_utf8, "item", multiple_values=True), 1):
                yield number, _flat(item) if isinstance(item, dict) else Unreadable(["is not a JSON object"])
        except (ijson.JSONError, RecursionError) as error:
            raise ImportRefused(f"its JSON is damaged or cut short ({str(error).splitlines()[0]})") from error


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    return dict(_flattened(record)) if dict in map(type, record.values()) else record


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
