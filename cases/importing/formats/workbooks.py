"""The sheets of an xlsx workbook as numbered rows of text."""

import os
import warnings
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import iterparse

from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import MOST_COLUMNS, Grid, Line, as_text
from cases.importing.problems import ImportRefused


def workbook_grids(source: Source) -> list[Grid]:
    # Its guarded parser is written in Python and takes twice as long, so `_check_parts` guards the plain one.
    os.environ.setdefault("OPENPYXL_DEFUSEDXML", "False")
    import openpyxl  # It takes a quarter of a second, which other formats need not spend.

    warnings.filterwarnings("ignore", module="openpyxl")
    with _refusing_damage():
        _check_parts(source)
        file = source.path.open("rb")
        weakref.finalize(source, file.close)
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets
    return [Grid(partial(_rows, source, sheet, sheet.max_row), sheet=sheet.title) for sheet in sheets]


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, ParseError, LookupError, ValueError) as error:
        cause = error.__cause__ or error
        raise ImportRefused(f"the workbook is damaged, or declares XML entities ({cause})") from error


def _check_parts(source: Source) -> None:
    with zipfile.ZipFile(source.path) as archive:
        # `zipfile` never unpacks more than a member declares, so the sum is a bound.
        source.check_size(unpacked=sum(member.file_size for member in archive.infolist()), packed=source.size)
        if "xl/workbook.xml" not in archive.namelist():
            raise ImportRefused("it is a zip archive but no xlsx workbook. Unpack it, and import the files in it")
        for member in archive.infolist():
            # Entities can only be declared before the first element. A part that is no XML is never parsed.
            with archive.open(member) as part, suppress(ParseError):
                next(iterparse(part, ["start"]), None)


def _rows(source: Source, sheet: Any, extent: int | None) -> Iterator[Line]:
    # Some programs record too small an extent, so it serves for progress only.
    sheet.reset_dimensions()
    with _refusing_damage():
        for line, cells in enumerate(sheet.iter_rows(), 1):
            source.position = source.size * min(line, extent) // extent if extent else 0
            yield line, [_cell_text(cell) for cell in cells[:MOST_COLUMNS]]


def _cell_text(cell: Any) -> str:
    if isinstance(value := cell.value, float):
        # A spreadsheet shows 15 digits. Those beyond are the noise of binary fractions.
        return as_text(Decimal(f"{value:.15g}"))
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return as_text(value)
