"""Lists that come as a table: CSV, xlsx or JSON."""

from collections.abc import Iterator
from typing import NamedTuple

from cases.importing.formats.text_tables import Grid, Unreadable
from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.watchlists.formats.layouts import OWN, PUBLISHED, Cells, Columns, Layout, ListFile, entries_from, key

HEADER_WITHIN_ROWS = 40


class _Header(NamedTuple):
    grid: Grid
    line: int
    names: list[str]
    layout: Layout
    columns: Columns
    overlong_rows: int

    @property
    def has_names(self) -> bool:
        return bool(self.columns["name"] or self.columns["surname"])

    def fit(self) -> tuple[bool, int, int, int]:
        return self.has_names, sum(map(len, self.columns.values())), -self.overlong_rows, len(self.names)


def read_table(grids: list[Grid], options: Options) -> ListFile:
    """`grids` are the ways to read the file: one for each delimiter, or for each sheet."""
    if options.sheet and (sheets := [grid.sheet for grid in grids if grid.sheet]):
        if options.sheet not in sheets:
            raise ImportRefused(f"it has no sheet {options.sheet}. Its sheets are {', '.join(sheets)}")
        grids = [grid for grid in grids if grid.sheet == options.sheet]
    headers = [header for grid in grids if (header := _find_header(grid, options))]
    if len(usable := [header.grid.sheet for header in headers if header.grid.sheet and header.has_names]) > 1:
        raise ImportRefused(f"several sheets hold names ({', '.join(usable)}). Choose one with --sheet")
    header = max(headers, key=_Header.fit, default=None)
    if header is None:
        raise ImportRefused("it holds no rows")
    if absent := [column for column in options.columns if key(column) not in map(key, header.names)]:
        raise ImportRefused(f"it has no column {', '.join(absent)}. Its columns are {', '.join(header.names)}")
    if not header.has_names:
        raise ImportRefused(
            f"none of its columns ({', '.join(header.names)}) is known to hold names. Name it with --map COLUMN=name"
        )
    return entries_from(_rows(header), header.layout, header.columns)


def _find_header(grid: Grid, options: Options) -> _Header | None:
    sample = grid.sample()

    def as_header(row: int) -> _Header:
        line, cells = sample[row]
        names: list[str] = []
        for number, cell in enumerate(cells, 1):
            name = " ".join(cell.split())
            names.append(name if key(name) and key(name) not in map(key, names) else f"{name} #{number}".strip())
        keys = set(map(key, names))
        layout = next((one for one in PUBLISHED if not one.is_xml and keys.issuperset(map(key, one.marks))), OWN)
        overlong = sum(any(cells[len(names) :]) for _, cells in sample[row:])
        return _Header(grid, line, names, layout, layout.columns_among(names, options.columns), overlong)

    rows = range(min(len(sample), HEADER_WITHIN_ROWS))
    return max(map(as_header, rows), key=lambda header: header.fit()[:2], default=None)


def _rows(header: _Header) -> Iterator[tuple[int, Cells]]:
    width = len(header.names)
    for line, cells in header.grid.rows():
        if line <= header.line or not "".join(cells).strip(" \x1a"):
            continue
        if isinstance(cells, Unreadable):
            raise ImportRefused(f"line {line} {cells[0]}")
        is_cut = len(cells) < width and header.layout.publisher and header.grid.delimiter
        if is_cut or "".join(cells[width:]).strip():
            raise ImportRefused(f"line {line} has {len(cells)} columns, and the header {width}")
        yield line, {name: text for name, cell in zip(header.names, cells, strict=False) if (text := cell.strip())}
