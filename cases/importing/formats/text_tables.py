"""CSV and JSON files as numbered rows of text."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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
DAY = re.compile(r'\s*"?\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}(?:[T ][-+\d:.Z]+)?"?\s*')
DAY_OR_SUM = re.compile(r"\d[-/.]\w{1,3}[-/.]\d|\d[.,]\d\d\b")
BEFORE_AN_ITEM = re.compile(r"\s*[\[,]\s*")

_OBJECT = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal)
_KEYS = msgspec.json.Decoder(dict[str, msgspec.Raw])

Line = tuple[int, list[str]]
Decode = Callable[[str], dict[str, Any]]
Items = Iterator[tuple[int, "dict[str, Any] | Unreadable"]]


class Unreadable(list[str]):
    """A line that is no row at all. It holds the cause, and may hold the line's text."""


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
    """A stray quotation mark costs its own line alone. The lines that it would swallow are read again."""
    read = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    lines, again, taken = source.lines(), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while again:
            taken.append(again.popleft())
            yield taken[-1]
        for text in lines:
            taken.append(text)
            yield text

    line, previous = 1, list[str]()
    while True:
        try:
            for cells in read(feed(), strict=True):
                if len(taken) > 1 and _swallows_rows(taken, delimiter, previous or cells, len(cells)):
                    break
                yield line, cells
                line, previous = line + len(taken), cells if len(cells) > 1 else previous
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        first, *swallowed = taken
        if len(first) >= csv.field_size_limit():
            yield line, Unreadable(["has an overlong value", first])
        elif swallowed or first.count('"') % 2:
            yield line, Unreadable(["has a stray quotation mark", first.rstrip("\n")])
        else:
            yield line, next(read([first]))  # Some banks do not escape the quotation marks within a value.
        again.extendleft(reversed(swallowed))
        taken.clear()
        line += 1


def _swallows_rows(lines: list[str], delimiter: str, model: list[str], width: int) -> bool:
    """A value with a line break parts one row's cells between its lines. Here they look like rows of their own."""
    rows = [text.split(delimiter) for text in lines]
    dated = {at for cells in (model, rows[0]) for at, cell in enumerate(cells) if DAY.fullmatch(cell)}
    has_own_date = any(len(cells) > max(at, 1) and DAY.fullmatch(cells[at]) for cells in rows[1:] for at in dated)
    whole = [
        cells for cells in rows if len(cells) >= max(min(len(model), width), 2) and any(map(DAY_OR_SUM.search, cells))
    ]
    return has_own_date or len(whole) > 1


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case Decimal() if abs(value.adjusted()) < 40:
            # A fourth place shows that the point in 1.234 is no thousands mark.
            text = f"{value:f}"
            return f"{text}0" if text[-4:-3] == "." else text
        case list():
            return "|".join(as_text(one) for one in value if not isinstance(one, list | dict))
    return str(value)


def json_grids(source: Source, *, is_array: bool) -> list[Grid]:
    items = partial(_array_items, source) if is_array else partial(_line_items, source)
    names: dict[str, None] = {}
    for _, record in items(_decode_keys):
        if type(record) is dict and not record.keys() <= names.keys():
            names.update(dict.fromkeys(record))
            if len(names) > MOST_COLUMNS:
                raise ImportRefused(f"its objects have over {MOST_COLUMNS:,} different keys")
    if not names:
        raise ImportRefused("its JSON is neither one object on each line nor an array of objects")

    def rows() -> Iterator[Line]:
        yield 0, list(names)
        for line, record in items(_decode):
            if isinstance(record, Unreadable):
                yield line, record
            else:
                yield line, [value if type(value) is str else as_text(value) for value in map(record.get, names)]

    return [Grid(rows)]


def _decode(text: str) -> dict[str, Any]:
    record = _OBJECT.decode(text)
    return dict(_flattened(record)) if text.count("{") > 1 else record


def _decode_keys(text: str) -> dict[str, Any]:
    return _decode(text) if text.count("{") > 1 else _KEYS.decode(text)


def _item(decode: Decode, text: str) -> dict[str, Any] | Unreadable:
    try:
        return decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        return Unreadable([f"is not one JSON object ({error})", text.strip()])


def _line_items(source: Source, decode: Decode) -> Items:
    for line, text in enumerate(source.lines(), 1):
        if not (text.isspace() or text.startswith(NO_JSON)):
            yield line, _item(decode, text)


def _array_items(source: Source, decode: Decode) -> Items:
    """Each item with its line, through a window that always holds the longest item allowed."""
    find_end = json.JSONDecoder().raw_decode
    window, start, end, line = "", 0, 0, 1
    with source.text() as text:
        while True:
            if len(window) - end < LONGEST_LINE and (more := text.read(LONGEST_LINE)):
                window, start, end = window[start:] + more, 0, end - start
            if not (gap := BEFORE_AN_ITEM.match(window, end)):
                break
            line, start = line + window.count("\n", start, gap.end()), gap.end()
            # Most items are flat, and so end at the first closing brace.
            record = _item(decode, window[start : (end := window.find("}", start) + 1)])
            if isinstance(record, Unreadable):
                try:
                    _, end = find_end(window, start)
                except (ValueError, RecursionError):
                    end = gap.start()
                    break
                record = _item(decode, window[start:end])
            yield line, record
        if (window[end:] + text.read(LONGEST_LINE)).strip() != "]":
            raise ImportRefused(f"its JSON is damaged or cut short, or has an overlong item, from line {line} on")


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and prefix + name == "attributes":
            yield name, msgspec.json.Encoder(decimal_format="number").encode(value).decode()
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
