"""CSV and JSON files as numbered rows of text."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

import msgspec

from cases.importing.formats.source import LONGEST_LINE, Source
from cases.importing.problems import ImportRefused

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
MOST_COLUMNS = 1_000
NO_JSON = ("#", "//", "```")  # A comment, or the fence of a code block.
BEFORE_AN_ITEM = re.compile(r"\s*[\[,]\s*")

Line = tuple[int, list[str]]


class Unreadable(list[str]):
    """A line that is no row at all. It holds the cause."""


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


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case date() | time():
            return value.isoformat()
        case Decimal() if abs(value.adjusted()) < 40:
            # A fourth place shows that the point in 1.234 is no thousands mark.
            return f"{value:f}0" if value.as_tuple().exponent == -3 else f"{value:f}"
        case list():
            return "|".join(as_text(one) for one in value if not isinstance(one, list | dict))
    return str(value)


def json_grids(source: Source, *, is_array: bool) -> list[Grid]:
    def records() -> Iterator[tuple[int, dict[str, Any] | Unreadable]]:
        decode = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode
        for line, text in _array_items(source) if is_array else enumerate(source.lines(), 1):
            if text.strip() and not text.startswith(NO_JSON):
                try:
                    yield line, _flat(decode(text))
                except (msgspec.DecodeError, RecursionError) as error:
                    yield line, Unreadable([f"is not one JSON object ({error})"])

    names: dict[str, None] = {}
    for _, record in records():
        if not isinstance(record, Unreadable) and not record.keys() <= names.keys():
            names.update(dict.fromkeys(record))
            if len(names) > MOST_COLUMNS:
                raise ImportRefused(f"its objects have over {MOST_COLUMNS:,} different keys")
    if not names:
        raise ImportRefused("its JSON is neither one object on each line nor an array of objects")

    def rows() -> Iterator[Line]:
        yield 0, list(names)
        for line, record in records():
            yield line, record if isinstance(record, Unreadable) else [as_text(record.get(name)) for name in names]

    return [Grid(rows)]


def _array_items(source: Source) -> Iterator[tuple[int, str]]:
    """The text of each item with its line, through a window that always holds the longest item allowed."""
    decode = json.JSONDecoder().raw_decode
    window, start, end, line = "", 0, 0, 1
    with source.text() as text:
        while True:
            if len(window) - end < LONGEST_LINE and (more := text.read(LONGEST_LINE)):
                window, start, end = window[start:] + more, 0, end - start
            if not (gap := BEFORE_AN_ITEM.match(window, end)):
                break
            line, start = line + window.count("\n", start, gap.end()), gap.end()
            try:
                _, end = decode(window, start)
            except (ValueError, RecursionError):
                break
            yield line, window[start:end]
        if (window[end:] + text.read(LONGEST_LINE)).strip() != "]":
            raise ImportRefused(f"its JSON is damaged or cut short, or has an overlong item, from line {line} on")


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    return dict(_flattened(record)) if dict in map(type, record.values()) else record


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and prefix + name == "attributes":
            yield name, msgspec.json.Encoder(decimal_format="number").encode(value).decode()
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
