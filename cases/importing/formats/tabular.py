"""Reading a table of any kind: a dataset table, a list of transfers, or one account's statement."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import dropwhile
from operator import call, itemgetter
from typing import Any

import msgspec

from cases.importing.chunks import Step, through
from cases.importing.columns.headers import fields_of, find_layout
from cases.importing.columns.non_data_rows import Asides
from cases.importing.columns.vocabulary import key
from cases.importing.formats.bank_exports import REMEMBERED_CELLS, Export
from cases.importing.formats.reading import Reading, Record
from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import Grid, Unreadable
from cases.importing.options import Options
from cases.importing.problems import ImportRefused, LeftOut
from cases.importing.values.cells import Spelling
from cases.ledger.cards import mask_cards
from cases.ledger.rows import Row, RowError
from cases.ledger.tables import ACCOUNTS, TABLES, TRANSACTIONS, Column, Table

NEVER_GUESSED = {"occurred_at", "amount", "debit", "credit", "account"}


class TableReading(Reading):
    def __init__(
        self, source: Source, options: Options, *, grids: list[Grid], format: str, table: Table[Any] | None
    ) -> None:
        super().__init__(source, options)
        self.format = format
        self.layout = find_layout(
            grids, table or TABLES.get(options.table or source.name.lower().partition(".")[0]), options
        )
        self.table = self.layout.table
        self.is_bank_file = self.layout.is_bank_file
        self.spelling = Spelling(self.layout, options, self.zone)
        self.asides = Asides(self.layout)
        self.other_sheets = [grid.sheet for grid in grids if grid.sheet and grid is not self.layout.grid]

    def records(self) -> Iterator[Record]:
        layout = self.layout
        self._check_columns()
        export = Export(self, layout, self.spelling) if self.table is TRANSACTIONS else None
        self._describe()
        steps = export.steps if export and self.is_bank_file else [self._dataset_reader(export)]
        rows = dropwhile(lambda row: row[0] <= layout.header_line, layout.grid.rows())
        for line, cells, result in through([self._fitted, *steps], rows):
            if isinstance(result, Row):
                yield line, result
            elif isinstance(result, ImportRefused):
                raise ImportRefused(f"line {line}: {result}")
            elif isinstance(result, LeftOut):
                self.leave_out(line, str(result))
            elif isinstance(cells, Unreadable):
                yield line, result
            elif not "".join(cells).strip(" \t\x1a\0\xa0"):
                continue
            elif why := self.asides.kind_of(cells):
                self.leave_out(line, why)
            else:
                yield line, self._in_the_files_words(result, cells)
        if export:
            export.balances.reconcile(self)

    def _fitted(self, cells: list[str]) -> list[str]:
        """The row with a cell for each column."""
        if isinstance(cells, Unreadable):
            raise RowError({"": cells[0]})
        # An account needs nothing but an id, so a footer would pass for one.
        if self.table is ACCOUNTS and "".join(cells).strip() and (why := self.asides.kind_of(cells)):
            raise LeftOut(why)
        if len(cells) == (width := len(self.layout.headers)):
            return cells
        if "".join(cells[width:]).strip():
            raise RowError({"": f"has {len(cells)} values for {width} columns. A value may lack its quotation marks"})
        return cells + [""] * (width - len(cells))

    def _dataset_reader(self, export: Export | None) -> Step:
        """A dataset row goes straight through the ledger's parsers, each remembering the cells that it has seen."""
        names = list(self.layout.fields)
        readers = [self._cell_reader(self.table.columns[name]) for name in names]
        # The spare position keeps the result a tuple when there is one column.
        pick = itemgetter(*(positions[0] for positions in self.layout.fields.values()), 0)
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

        def read(cell: str) -> Any:
            value = column.read(respell(cell))
            return default if value is None else value

        return read if column.name == "id" else lru_cache(REMEMBERED_CELLS)(read)

    def _check_columns(self) -> None:
        layout, headers = self.layout, ", ".join(mask_cards(header[:40]) for header in self.layout.headers[:40])
        known = {*map(key, layout.headers), *(str(number + 1) for number in range(len(layout.headers)))}
        for header, field in self.options.columns.items():
            if field and field not in fields_of(self.table):
                raise ImportRefused(f"--map names {field}, which is not one of {', '.join(fields_of(self.table))}")
            if field and key(header) not in known:
                raise ImportRefused(f"--map names the column {header}, but the columns are {headers}")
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
                    f"Choose one by its number, as in --map '#{layout.fields[field][0] + 1}={field}'"
                )

    def _describe(self) -> None:
        layout = self.layout
        for line, _ in layout.rows_above:
            self.leave_out(line, "a title above the header")
        for field in layout.inferred:
            self.note(f"No header names {field}, so it is read from {layout.header(field)}, whose values alone fit.")
        if self.other_sheets:
            self.note(f"Read the sheet {layout.grid.sheet}, and not {', '.join(self.other_sheets)}.")
        unused = [name for at, name in enumerate(layout.headers) if not layout.field(at) and layout.sampled(at)]
        if unused:
            self.note(f"Columns that are not imported: {', '.join(unused)}.")

    def _in_the_files_words(self, error: RowError, cells: list[str]) -> RowError:
        problems = {}
        for field, cause in error.problems.items():
            shown = mask_cards(self.layout.cell(cells, field))
            because = "counts as empty, and a value " if cause.startswith("is required") else ""
            problems[self.layout.header(field)] = f"{shown[:60]!r} {because}{cause}" if shown else cause
        return RowError(problems)
