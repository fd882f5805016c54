"""Reading a table of any kind: a dataset table, a list of transfers, or one account's statement."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from operator import call, itemgetter
from typing import Any

import msgspec

from cases.importing.chunks import STOPS, Step, through
from cases.importing.columns import vocabulary
from cases.importing.columns.contents import DATE_LIKE
from cases.importing.columns.headers import AMOUNT_FIELDS, ATTRIBUTE, fields_of, find_layout
from cases.importing.columns.non_data_rows import BALANCE, NonDataRows
from cases.importing.columns.vocabulary import key
from cases.importing.formats.bank_exports import Export
from cases.importing.formats.reading import BLANK, HEADER, Reading, Record
from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import Grid, Line, Unreadable
from cases.importing.options import Options
from cases.importing.problems import UNKNOWN_FORMAT, BadLine, ImportRefused, LeftOut, PerhapsBalance
from cases.importing.transfers.bookkeeper import attributes_of
from cases.importing.transfers.holders import customer_named
from cases.importing.values.cells import Spelling, known, revived
from cases.importing.values.fields import REMEMBERED_CELLS
from cases.ledger.cards import mask_cards
from cases.ledger.rows import AccountRow, Row, RowError
from cases.ledger.tables import ACCOUNTS, TABLES, TRANSACTIONS, Column
from cases.ledger.values import MOST_ATTRIBUTES

NEVER_GUESSED = {"occurred_at", "amount", "debit", "credit", "account"}
MOST_BALANCE_LINES = 10_000
TAKEN_FOR_OWN = "The accounts are taken for the bank's own, and their holders for customers. Give --own none if not."
TAKEN_FOR_OUTSIDE = "The accounts are taken for outside ones, and not for customers'. Give --own all if not."
UNEXPLAINED = "reads like a balance, but the other lines do not bear that out. Give --include LINE if it is a payment"


class TableReading(Reading):
    def __init__(self, source: Source, options: Options, *, grids: list[Grid], format: str) -> None:
        super().__init__(source, options)
        self.format, self.unit = format, "entry" if format.startswith("JSON") else "line"
        self.layout = layout = find_layout(
            grids, TABLES.get(options.table or source.name.lower().partition(".")[0]), options
        )
        if format == "CSV" and layout.is_no_table:
            raise ImportRefused(UNKNOWN_FORMAT)
        self.table = layout.table
        self.is_bank_file = self.bookkeeper.derives_countries = layout.is_bank_file
        self.has_header = any(not name.startswith("#") for name in layout.headers)
        self.spelling = Spelling(layout, options, self.zone)
        self.non_data = NonDataRows(layout)
        self.other_sheets = [grid.sheet for grid in grids if grid.sheet and grid is not layout.grid]
        self.kept = layout.fields.get(ATTRIBUTE, [])
        self.holders_are_customers = self.table is ACCOUNTS and layout.lists_own_accounts(options)
        self._width = len(layout.headers)
        self._balance_lines: list[tuple[int, list[str], PerhapsBalance]] = []

    def records(self) -> Iterator[Record]:
        self._check_columns()
        export = Export(self, self.layout, self.spelling) if self.table is TRANSACTIONS else None
        self._describe()
        steps = [self._fitted, *(export.steps if export and self.is_bank_file else [self._dataset_reader(export)])]
        is_plain = not (self.kept or self.holders_are_customers)
        rows = self.layout.grid.rows()
        for line, cells, result in through(steps, self._below_header(rows)):
            self.read += 1
            if is_plain and isinstance(result, Row):
                yield line, result
                continue
            if line in self.included and export and isinstance(result, Exception):
                export.is_trusting = True
                result = _applied(steps, cells)
                export.is_trusting = False
            yield from self._judged(line, cells, result)
        if export:
            yield from self._judged_balances(export)
            export.balances.reconcile(self)

    def texts_of(self, lines: set[int]) -> dict[int, str]:
        return {line: self._text(cells) for line, cells in self.layout.grid.rows() if line in lines}

    def _below_header(self, rows: Iterator[Line]) -> Iterator[Line]:
        """Also the lines above it that are records, or that the user has asked for."""
        layout = self.layout
        for line, cells in rows:
            is_header = line == layout.header_line and self.has_header
            if line > layout.header_line or (not is_header and (line in self.included or self._is_record(cells))):
                yield line, cells
            elif line:  # JSON's header is not in the file.
                self.read += 1
                why = HEADER if is_header else "a title above the header" if "".join(cells).strip() else BLANK
                self.leave_out(line, why, self._text(cells))
            if line >= layout.header_line:
                break
        yield from rows

    def _is_record(self, cells: list[str]) -> bool:
        has_sum = any(re.search(r"\d", self.layout.cell(cells, field)) for field in AMOUNT_FIELDS)
        return has_sum and len(cells) == self._width and bool(DATE_LIKE.match(self.layout.cell(cells, "occurred_at")))

    def _judged(self, line: int, cells: list[str], result: Any) -> Iterator[Record]:
        if isinstance(result, Row):
            yield line, self._completed(result, cells)
        elif isinstance(result, list):
            self.further_rows += len(result) - 1
            yield from ((line, self._completed(row, cells)) for row in result)
        elif isinstance(result, ImportRefused):
            raise ImportRefused(f"line {line}: {result}")
        elif isinstance(result, PerhapsBalance):
            self._balance_lines.append((line, cells, result))
            if len(self._balance_lines) > MOST_BALANCE_LINES:
                raise ImportRefused(f"over {MOST_BALANCE_LINES:,} of its lines read like balances. Take them out")
        elif isinstance(result, LeftOut):
            self.leave_out(line, str(result), self._text(cells))
        elif isinstance(cells, Unreadable):
            yield line, BadLine(result.problems, self._text(cells))
        elif not "".join(cells).strip(" \t\x1a\0\xa0"):
            self.leave_out(line, BLANK)
        elif not ((why := self._kind_of(cells)) and self.leaves_out(line, why, self._text(cells))):
            yield line, self._in_the_files_words(result, cells)

    def _kind_of(self, cells: list[str]) -> str | None:
        day = re.sub(r"\d.*", "", self.layout.cell(cells, "occurred_at"))
        return "pending, with no date" if vocabulary.status_of(day) == "pending" else self.non_data.kind_of(cells)

    def _judged_balances(self, export: Export) -> Iterator[Record]:
        """A line with a date and an amount is a balance only if the arithmetic says so."""
        explained = export.balances.explain([claim for _, _, claim in self._balance_lines])
        for (line, cells, _), is_balance in zip(self._balance_lines, explained, strict=True):
            if is_balance:
                self.leave_out(line, BALANCE, self._text(cells))
            else:
                yield line, self._in_the_files_words(RowError({"memo": UNEXPLAINED}), cells)

    def _completed(self, row: Any, cells: list[str]) -> Any:
        if self.kept:
            kept = {self.layout.headers[at]: known(cells[at]) for at in self.kept if at < len(cells)}
            row.attributes = attributes_of((row.attributes or {}) | kept)
        if self.holders_are_customers and isinstance(row, AccountRow) and not row.customer:
            row.customer = customer_named(row.holder) or row.id
        return row

    def _text(self, cells: list[str]) -> str:
        if isinstance(cells, Unreadable):
            return cells[1] if len(cells) > 1 else ""
        out = io.StringIO()
        csv.writer(out, delimiter=self.layout.grid.delimiter or ",", lineterminator="\n").writerow(cells)
        return out.getvalue()[:-1]

    def _fitted(self, cells: list[str]) -> list[str]:
        """The row with a cell for each column."""
        if type(cells) is Unreadable:
            raise RowError({"": cells[0]})
        # An account needs nothing but an id, so a footer would pass for one.
        if self.table is ACCOUNTS and "".join(cells).strip() and self.non_data.kind_of(cells):
            raise RowError({"id": "is no account"})
        if len(cells) == (width := self._width):
            return cells
        if "".join(cells[width:]).strip():
            raise RowError({"": f"has {len(cells)} values for {width} columns. A value may lack its quotation marks"})
        return cells + [""] * (width - len(cells))

    def _dataset_reader(self, export: Export | None) -> Step:
        """A dataset row goes straight through the ledger's parsers, each remembering the cells that it has seen."""
        fields = {name: positions[0] for name, positions in self.layout.fields.items() if name != ATTRIBUTE}
        names = list(fields)
        readers = [self._cell_reader(self.table.columns[name]) for name in names]
        # The spare position keeps the result a tuple when there is one column.
        pick = itemgetter(*fields.values(), 0)
        make = self.table.row

        def read(cells: list[str]) -> Any:
            try:
                return make(**dict(zip(names, map(call, readers, pick(cells)), strict=False)))
            except ValueError:
                if export:
                    return reduce(lambda value, step: step(value), export.steps, cells)
                for name, reader, cell in zip(names, readers, pick(cells), strict=False):
                    try:
                        reader(cell)
                    except ValueError as error:
                        raise RowError({name: str(error)}) from None
                raise

        return read

    def _cell_reader(self, column: Column) -> Callable[[str], Any]:
        respell = self.spelling.of(column)
        [default] = [field.default for field in msgspec.structs.fields(self.table.row) if field.name == column.name]
        is_preview = self.layout.headers == list(self.table.columns)

        def read(cell: str) -> Any:
            value = column.read(respell(revived(cell) if is_preview else cell))
            return default if value is None else value

        return read if column.name == "id" else lru_cache(REMEMBERED_CELLS)(read)

    def _check_columns(self) -> None:
        layout, headers = self.layout, ", ".join(mask_cards(header[:40]) for header in self.layout.headers[:40])
        present = {*map(key, layout.headers), *(str(number + 1) for number in range(len(layout.headers)))}
        for header, field in self.options.columns.items():
            if field and field not in fields_of(self.table):
                raise ImportRefused(f"{field} is no field. The fields are {', '.join(fields_of(self.table))}")
            if field and key(header) not in present:
                raise ImportRefused(f"it has no column {header} to read as {field}. The columns are {headers}")
        if layout.missing:
            maps = " ".join(f"--map 'COLUMN={field}'" for field in layout.missing)
            sides = " (or =debit and =credit)" if layout.missing[-1] == "amount" else ""
            raise ImportRefused(
                f"no column is recognised as {' or '.join(layout.missing)} of {self.table.name}. "
                f"Give {maps}{sides}. The columns are {headers}"
            )
        names = Counter(map(key, layout.headers))
        for field in layout.fields.keys() & NEVER_GUESSED - {*self.options.columns.values()}:
            if names[key(layout.header(field))] > 1:
                raise ImportRefused(
                    f"several columns are called {layout.header(field)}. "
                    f"Give --map '#{layout.fields[field][0] + 1}={field}' or the like to choose one by its number"
                )
        if len(self.kept) > MOST_ATTRIBUTES:
            raise ImportRefused(f"at most {MOST_ATTRIBUTES} columns can be kept as attributes")

    def _describe(self) -> None:
        layout = self.layout
        for field in layout.inferred:
            self.note(f"No header names {field}, so it is read from {layout.header(field)}, whose values alone fit.")
        if self.other_sheets:
            self.note(f"Read the sheet {layout.grid.sheet}, and not {', '.join(self.other_sheets)}.")
        if unused := [layout.headers[at] for at in layout.unused()]:
            advice = " Give --keep-columns to keep them as attributes." if ATTRIBUTE in fields_of(self.table) else ""
            self.note(f"Columns that are not imported: {', '.join(unused)}.{advice}")
        if self.table is ACCOUNTS and "customer" not in layout.fields and not self.options.own:
            self.note(TAKEN_FOR_OWN if self.holders_are_customers else TAKEN_FOR_OUTSIDE)

    def _in_the_files_words(self, error: RowError, cells: list[str]) -> RowError:
        problems = {}
        for field, cause in error.problems.items():
            shown = mask_cards(self.layout.cell(cells, field))
            because = "counts as empty, and a value " if cause == "is required" else ""
            problems[self.layout.header(field)] = f"{shown[:60]!r} {because}{cause}" if shown else cause
        return BadLine(problems, self._text(cells))


def _applied(steps: list[Step], value: Any) -> Any:
    """The last step's result, or the exception that stopped it."""
    try:
        for step in steps:
            value = step(value)
    except STOPS as stop:
        return stop
    return value
