"""Finding a table's header row, and recognising which dataset table it holds and what each column means."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from cases.importing import vocabulary
from cases.importing.amounts import currency_in
from cases.importing.grids import Grid, Line
from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.importing.vocabulary import key
from cases.ledger.tables import TABLES, TRANSACTIONS, Table

HEADER_WITHIN_ROWS = 40
DATE_LIKE = re.compile(r"\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}\b|\d{1,2} [A-Za-z]{3,9} \d{4}")
SUM_LIKE = re.compile(r"[-+(]?[$€£]?-?\d+([ ,.']\d{3})*[.,]\d\d\D{0,4}$|-\d+$")
WORDY = re.compile(r"(?!\d{1,4}[-/. ]).*[^\W\d]{3}")
# Banks use these for the statement's own account and for the other party's alike. The own one does not vary.
EITHER_PARTY = {"iban", "kontonummer", "konto"}

Fields = dict[str, list[int]]


@dataclass(frozen=True)
class Layout:
    """A grid with its header found. `fields` holds the positions of the columns that feed each field."""

    grid: Grid
    table: Table[Any]
    header_line: int
    headers: list[str]
    fields: Fields
    sample: list[Line]
    rows_above: list[Line]
    inferred: list[str]
    """The fields that were found by their values, as no header named them."""

    @cached_property
    def missing(self) -> list[str]:
        return _missing(self.table, self.fields)

    @cached_property
    def is_dataset(self) -> bool:
        return _is_dataset(self.table, self.headers, self.fields)

    def header(self, field: str) -> str:
        """What the file calls a field."""
        return self.headers[self.fields[field][0]] if field in self.fields else field

    def field(self, position: int) -> str:
        return next((field for field, positions in self.fields.items() if position in positions), "")

    def sampled(self, position: int) -> list[str]:
        return _filled(self.sample, position)


def fields_of(table: Table[Any]) -> list[str]:
    """Everything that a column may be mapped to."""
    return [*vocabulary.STATEMENT_FIELDS, "channel"] if table is TRANSACTIONS else list(table.columns)


def find_layout(grids: list[Grid], table: Table[Any] | None, options: Options) -> Layout:
    """The reading, among delimiters or sheets, in which the most columns are recognised."""
    if sheets := [grid.sheet for grid in grids if grid.sheet and options.sheet]:
        grids = [grid for grid in grids if grid.sheet == options.sheet]
        if not grids:
            raise ImportRefused(f"it has no sheet {options.sheet}. Its sheets are {', '.join(sheets)}")
    layouts = [_lay_out(grid, sample, table, options) for grid in grids if (sample := grid.sample())]
    if not layouts:
        raise ImportRefused("it holds no rows")
    if len(usable := [layout.grid.sheet for layout in layouts if layout.grid.sheet and not layout.missing]) > 1:
        raise ImportRefused(f"several sheets hold tables ({', '.join(usable)}). Choose one with --sheet")
    return max(layouts, key=lambda layout: (not layout.missing, len(layout.fields), _rows_that_fit(layout)))


def _rows_that_fit(layout: Layout) -> tuple[int, int]:
    """With no header recognised, the widest reading is the likeliest. With one, the one that splits no value."""
    fitting = sum(len(cells) <= len(layout.headers) for _, cells in layout.sample)
    return 0 if layout.missing else fitting, len(layout.headers)


def _lay_out(grid: Grid, sample: list[Line], named: Table[Any] | None, options: Options) -> Layout:
    def recognised(row: int) -> int:
        return max(len(_recognise(table, sample[row][1], [], options.columns, by_number=False)) for table in tables)

    tables = [named] if named else [TRANSACTIONS, *TABLES.values()]
    candidates = [row for row, (_, cells) in enumerate(sample[:HEADER_WITHIN_ROWS]) if not _holds_data(cells)]
    row = max(candidates, key=recognised, default=None)
    if row is None or recognised(row) < 2:
        [(width, _)] = Counter(len(cells) for _, cells in sample).most_common(1)
        row = next(row for row, (_, cells) in enumerate(sample) if len(cells) >= width)
    line, cells = sample[row]
    if _holds_data(cells):
        line, cells, below = line - 1, [""] * len(cells), sample[row:]
    else:
        below = sample[row + 1 :]
    headers = [" ".join(cell.replace("\0", "").split()) or f"#{number}" for number, cell in enumerate(cells, 1)]
    readings = [(table, _recognise(table, headers, below, options.columns)) for table in tables]
    table, fields = max(readings, key=lambda reading: _fit(reading[0], reading[1], headers))
    if _is_dataset(table, headers, fields):
        fields = {field: _own_first(field, fields[field], headers) for field in fields if field in table.columns}
    inferred = _infer(fields, headers, below, options.columns) if table is TRANSACTIONS else {}
    return Layout(grid, table, line, headers, fields | inferred, below, sample[:row], list(inferred))


def _infer(fields: Fields, headers: list[str], sample: list[Line], stated: dict[str, str]) -> Fields:
    """Under headers that say nothing, the only column of dates is the date, and the only one of sums the amount."""
    if not (missing := _missing(TRANSACTIONS, fields)):
        return {}
    taken, spoken_for = {at for positions in fields.values() for at in positions}, set(map(key, stated))
    free = {
        at: values
        for at, header in enumerate(headers)
        if at not in taken and not {key(header), str(at + 1)} & spoken_for and (values := _filled(sample, at))
    }

    def columns_like(pattern: re.Pattern[str]) -> list[int]:
        return [at for at, values in free.items() if 2 * sum(bool(pattern.match(v[:99])) for v in values) > len(values)]

    found = {field: columns_like(DATE_LIKE if field == "occurred_at" else SUM_LIKE) for field in missing}
    found = {field: positions for field, positions in found.items() if len(positions) == 1}
    if "memo" not in fields and len(found) == len(missing) and (wordy := columns_like(WORDY)):
        found["memo"] = wordy
    return found


def _fit(table: Table[Any], fields: Fields, headers: list[str]) -> float:
    """Anything that is not clearly another table is taken for transactions, whose needs are then named."""
    if table is not TRANSACTIONS and (_missing(table, fields) or 2 * len(fields) <= len(headers)):
        return -1
    return len(fields) + sum(key(headers[positions[0]]) == key(field) for field, positions in fields.items()) / 2


def _missing(table: Table[Any], fields: Fields) -> list[str]:
    if table is TRANSACTIONS:
        needs = {"occurred_at": {"occurred_at"}, "amount": {"amount", "debit", "credit"}}
        return [field for field, any_of in needs.items() if not any_of & fields.keys()]
    return [name for name, column in table.columns.items() if column.required and name not in fields]


def _is_dataset(table: Table[Any], headers: list[str], fields: Fields) -> bool:
    """Whether the file uses the dataset format's own names, and so keeps to its rules."""
    named = {field for field, positions in fields.items() if key(headers[positions[0]]) == key(field)}
    if table is TRANSACTIONS and not named & {"from_account", "to_account"}:
        return False
    return all(name in named for name, column in table.columns.items() if column.required)


def _own_first(field: str, positions: list[int], headers: list[str]) -> list[int]:
    return [min(positions, key=lambda position: key(headers[position]) != key(field))]


@cache
def _meanings(table: Table[Any]) -> dict[str, tuple[int, str]]:
    """The rank and the field of each known header."""
    return {
        name: (rank, field)
        for field in fields_of(table)
        for rank, name in enumerate(vocabulary.header_names(table.name, field))
    }


def _meaning(table: Table[Any], header: str) -> tuple[int, str] | None:
    """Looks a header up as it is, then without a remark in brackets, a currency or a serial number."""
    meanings = _meanings(table)
    bare = re.sub(r"[(\[].*", "", header[:100]).strip()
    first, _, last = bare.replace("_", " ").rpartition(" ")
    found = meanings.get(key(header)) or meanings.get(key(bare))
    if not found and first and currency_in(last.upper()):
        found = meanings.get(key(first.removesuffix(" in")))
    if not found and (numbered := meanings.get(key(bare).rstrip("0123456789"))) and numbered[1] == "memo":
        return numbered
    return found


def _recognise(
    table: Table[Any], headers: list[str], sample: list[Line], stated: dict[str, str], *, by_number: bool = True
) -> Fields:
    wanted = {header if header.startswith("#") else key(header): field for header, field in stated.items()}
    ranked = []
    for position, header in enumerate(headers):
        field = wanted.get(f"#{position + 1}") if by_number else None
        field = wanted.get(header if header.startswith("#") else key(header), field)
        if field is not None:
            ranked.append((-1, position, field))
        elif meaning := _meaning(table, header):
            rank, field = meaning
            if table is TRANSACTIONS and sample:
                field = _judged_by_values(field, key(header), _filled(sample, position), len(sample))
            ranked.append((rank if field == meaning[1] else 999, position, field))
    fields: Fields = {}
    chosen = {field for rank, _, field in ranked if rank < 0}
    for rank, position, field in sorted(ranked):
        if field in fields_of(table) and (
            field not in fields or (field == "memo" and (rank < 0 or field not in chosen))
        ):
            fields[field] = sorted([*fields.get(field, []), position])
    return fields


def _judged_by_values(field: str, header: str, values: list[str], rows: int) -> str:
    """Settles the headers that mean one thing at one bank and another at the next."""
    if field in ("time", "currency") and values and all(DATE_LIKE.search(value) for value in values):
        return "occurred_at"
    if field == "type" and 2 * sum(key(value) in vocabulary.DIRECTIONS for value in values) > len(values):
        return "direction"
    if header == "info" and not all(key(value) in vocabulary.STATUSES for value in values):
        return "memo"
    is_often_empty = header == "accountnumber" and 2 * len(values) <= rows
    if field == "account" and (is_often_empty or (header in EITHER_PARTY and len(set(values)) > 1)):
        return "counterparty"
    return field


def _holds_data(cells: list[str]) -> bool:
    return any(DATE_LIKE.match(text := cell.strip()[:99]) or SUM_LIKE.match(text) for cell in cells)


def _filled(sample: list[Line], position: int) -> list[str]:
    return [text for _, cells in sample if position < len(cells) and (text := cells[position].strip())]
