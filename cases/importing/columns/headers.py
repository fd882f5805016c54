"""Finding a table's header row, and recognising which dataset table it holds and what each column means."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from cases.importing.columns import vocabulary
from cases.importing.columns.amount_columns import choose_account_side
from cases.importing.columns.contents import Contents, Fields, filled, holds_data, lists_card_takings
from cases.importing.columns.titles import iban_in_title
from cases.importing.columns.vocabulary import key
from cases.importing.formats.text_tables import Grid, Line
from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.importing.values.amounts import currency_in
from cases.ledger.tables import TABLES, TRANSACTIONS, Table

HEADER_WITHIN_ROWS = 40
AMOUNT_FIELDS = ("amount", "debit", "credit")
ATTRIBUTE = "attribute"
OF_MANY_COLUMNS = ("memo", ATTRIBUTE)
BARE_NAMES = {"name", "naam", "namn", "navn", "nimi"}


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

    @cached_property
    def is_bank_file(self) -> bool:
        return self.table is TRANSACTIONS and not self.is_dataset

    @cached_property
    def lists_card_takings(self) -> bool:
        return lists_card_takings(self.headers)

    @property
    def is_no_table(self) -> bool:
        """Whether no header is recognised, and the lines do not even split alike."""
        fitting = sum(len(cells) == len(self.headers) for _, cells in self.sample)
        is_ragged = len(self.headers) < 2 or 3 * fitting < 2 * len(self.sample) or not self.sample
        return bool(self.missing) and is_ragged and self.fields.keys() <= set(self.inferred)

    def lists_own_accounts(self, options: Options) -> bool:
        """Whether a table of accounts with no customer ids holds the bank's own, and is no list of payees."""
        if options.own:
            return options.own != "none"
        if "customer" in self.fields:
            return not self.is_dataset and not self.sampled(self.fields["customer"][0])
        is_bare = self.is_dataset and self.fields.keys() <= {"id", "holder", "country"}
        return "holder" in self.fields and "institution" not in self.fields and not is_bare

    @property
    def bare_name(self) -> int | None:
        """The position of a column that is called only "Name", and so may be anybody's."""
        return next((at for at, header in enumerate(self.headers) if key(header) in BARE_NAMES), None)

    def name_in_doubt(self, options: Options) -> str | None:
        """The header of a bare name that stays the same within each account, as a holder's would."""
        if (at := self.bare_name) is None or self.field(at) != "counterparty_name" or "holder" in self.fields:
            return None
        if "counterparty_name" in options.columns.values() or "counterparty" in self.fields:
            return None
        names: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for _, cells in self.sample:
            names[self.cell(cells, "account")][self.cell(cells, "counterparty_name")] += 1
        usual = sum(count for one in names.values() for name, count in one.most_common(1) if name)
        return self.headers[at] if len(self.sample) > 1 and usual >= 0.8 * len(self.sample) else None

    def unused(self) -> list[int]:
        """A column with a header counts though its first rows are empty."""
        free = (at for at in range(len(self.headers)) if not self.field(at))
        return [at for at in free if self.sampled(at) or not self.headers[at].startswith("#")]

    def cell(self, cells: list[str], field: str) -> str:
        return " ".join(cells[at] for at in self.fields.get(field, []) if at < len(cells)).strip()

    def header(self, field: str) -> str:
        """What the file calls a field."""
        return self.headers[self.fields[field][0]] if field in self.fields else field

    def field(self, position: int) -> str:
        return next((field for field, positions in self.fields.items() if position in positions), "")

    def sampled(self, position: int) -> list[str]:
        return filled(self.sample, position)


def fields_of(table: Table[Any]) -> list[str]:
    """Everything that a column may be mapped to."""
    fields = [*vocabulary.STATEMENT_FIELDS, "channel", "reference"] if table is TRANSACTIONS else list(table.columns)
    return [*fields, ATTRIBUTE] if "attributes" in table.columns else fields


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
        return max(len(_recognise(table, sample[row][1], options.columns)) for table in tables)

    tables = [named] if named else [TRANSACTIONS, *TABLES.values()]
    candidates = [row for row, (_, cells) in enumerate(sample[:HEADER_WITHIN_ROWS]) if not holds_data(cells)]
    row = max(candidates, key=recognised, default=None)
    if row is None or recognised(row) < 2:
        [(width, _)] = Counter(len(cells) for _, cells in sample).most_common(1)
        row = next(row for row, (_, cells) in enumerate(sample) if len(cells) >= width)
    line, cells = sample[row]
    if holds_data(cells):
        line, cells, below = line - 1, [""] * len(cells), sample[row:]
    else:
        below = sample[row + 1 :]
    headers = [" ".join(cell.replace("\0", "").split()) or f"#{number}" for number, cell in enumerate(cells, 1)]
    contents = Contents(headers, below, iban_in_title(sample[:row]))
    readings = [(table, _recognise(table, headers, options.columns, contents)) for table in tables]
    table, fields = max(readings, key=lambda reading: _fit(reading[0], reading[1], headers))
    inferred = {}
    if _is_dataset(table, headers, fields):
        # In a bank's own layout a "Reference" is the payer's text. In the dataset's it is the column of that name.
        if "reference" in table.columns and "reference" in (keys := list(map(key, headers))):
            at = keys.index("reference")
            if memo := [position for position in fields.pop("memo", []) if position != at]:
                fields["memo"] = memo
            fields.setdefault("reference", [at])
        kept = {ATTRIBUTE: fields[ATTRIBUTE]} if ATTRIBUTE in fields else {}
        fields = {field: _own_first(field, fields[field], headers) for field in fields if field in table.columns} | kept
    elif table is TRANSACTIONS:
        fields = choose_account_side(fields, headers, set(options.columns.values()))
        inferred = contents.infer(fields, _missing(table, fields), set(map(key, options.columns)))
    layout = Layout(grid, table, line, headers, fields | inferred, below, sample[:row], list(inferred))
    if options.keep_columns and ATTRIBUTE in fields_of(table):
        left_out = {key(header) for header, field in options.columns.items() if not field}
        if rest := [at for at in layout.unused() if not {key(headers[at]), str(at + 1)} & left_out]:
            layout.fields[ATTRIBUTE] = sorted([*fields.get(ATTRIBUTE, []), *rest])
    return layout


def _fit(table: Table[Any], fields: Fields, headers: list[str]) -> float:
    """Anything that is not clearly another table is taken for transactions, whose needs are then named."""
    if table is not TRANSACTIONS and (_missing(table, fields) or 2 * len(fields) <= len(headers)):
        return -1
    lacking = table is TRANSACTIONS and not fields.keys() & {*AMOUNT_FIELDS, "account_amount"}
    return (
        len(fields) - lacking + sum(key(headers[positions[0]]) == key(field) for field, positions in fields.items()) / 2
    )


def _missing(table: Table[Any], fields: Fields) -> list[str]:
    if table is TRANSACTIONS:
        needs = {"occurred_at": {"occurred_at"}, "amount": {*AMOUNT_FIELDS}}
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
        if field not in ("reference", ATTRIBUTE)
    }


def _meaning(table: Table[Any], header: str) -> tuple[int, str] | None:
    """Looks a header up as it is, then without a remark in brackets, a currency, UTC or a serial number."""
    meanings = _meanings(table)
    bare = re.sub(r"[(\[].*", "", header[:100]).strip()
    first, _, last = bare.replace("_", " ").rpartition(" ")
    found = meanings.get(key(header)) or meanings.get(key(bare))
    if not found and first and (currency_in(last.upper()) or last.upper() == "UTC"):
        found = meanings.get(key(first.removesuffix(" in")))
    if not found and (numbered := meanings.get(key(bare).rstrip("0123456789"))) and numbered[1] == "memo":
        return numbered
    return found


def _recognise(
    table: Table[Any], headers: list[str], stated: dict[str, str], contents: Contents | None = None
) -> Fields:
    """Without `contents`, the row is only being tried as the header, and columns are not yet counted."""
    wanted = {header if re.fullmatch(r"#\d+", header) else key(header): field for header, field in stated.items()}
    meanings = [_meaning(table, header) or (0, "") for header in headers]
    named = [field for _, field in meanings]
    ranked = []
    for position, (rank, field) in enumerate(meanings):
        given = wanted.get(key(headers[position]), wanted.get(f"#{position + 1}") if contents else None)
        if given is not None:
            ranked.append((-1, position, given))
        elif field:
            judged = (
                contents.judge(position, named) if contents and contents.sample and table is TRANSACTIONS else field
            )
            ranked.append((rank if judged == field else 999, position, judged))
    fields: Fields = {}
    chosen = {field for rank, _, field in ranked if rank < 0}
    for rank, position, field in sorted(ranked):
        if field in fields_of(table) and (
            field not in fields or (field in OF_MANY_COLUMNS and (rank < 0 or field not in chosen))
        ):
            fields[field] = sorted([*fields.get(field, []), position])
    return fields
