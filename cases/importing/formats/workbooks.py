"""The sheets of an xlsx workbook as numbered rows of text, read as a stream."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from lxml import etree

from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import MOST_COLUMNS, Grid, Line, as_text
from cases.importing.problems import ImportRefused

MOST_ROWS = 1 << 20
# The built-in number formats that show a date or a time.
DATE_FORMATS = {*range(14, 23), *range(27, 37), 45, 46, 47, *range(50, 59)}
NOT_A_FORMAT_CODE = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
PLAIN_NUMBER = re.compile(r"-?[0-9]{1,13}(\.[0-9]?[1-9])?")
EPOCHS = {False: datetime.fromisoformat("1899-12-30"), True: datetime.fromisoformat("1904-01-01")}
DATE, DIGITS = -1, "0123456789"

Element = Any


def workbook_grids(source: Source) -> list[Grid]:
    with _opened(source) as archive:
        # `zipfile` never unpacks more than a member declares, so the sum is a bound.
        source.check_size(unpacked=sum(member.file_size for member in archive.infolist()), packed=source.size)
        if "xl/workbook.xml" not in archive.namelist():
            raise ImportRefused("it is a zip archive but no xlsx workbook. Unpack it, and import the files in it")
        parts, kinds = {}, {}
        for link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship"):
            parts[link.get("Id")] = posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:]
            kinds[parts[link.get("Id")]] = link.get("Type", "").rpartition("/")[2]
        sheets = {
            sheet.get("name"): parts[next(value for name, value in sheet.items() if name.endswith("}id"))]
            for sheet in _elements(archive, "xl/workbook.xml", "sheet")
        }
        book = Book(archive, {kind: part for part, kind in kinds.items()})
    return [
        Grid(partial(book.rows, source, part), sheet=name)
        for name, part in sheets.items()
        if kinds[part] == "worksheet"
    ]


class Book:
    """What a workbook's sheets share: its texts, its number formats and the day from which its dates count."""

    def __init__(self, archive: zipfile.ZipFile, parts: dict[str, str]) -> None:
        settings = [one.get("date1904") for one in _elements(archive, "xl/workbook.xml", "workbookPr")]
        self.epoch = EPOCHS[any(value in ("1", "true") for value in settings)]
        texts = _elements(archive, parts["sharedStrings"], "si") if "sharedStrings" in parts else ()
        self.texts = list(map(_rich_text, texts))
        self.styles = _styles(archive, parts["styles"]) if "styles" in parts else {}
        self._date = lru_cache(maxsize=1 << 12)(self._read_date)

    def rows(self, source: Source, part: str) -> Iterator[Line]:
        line = 0
        with _opened(source) as archive:
            for row in _elements(archive, part, "row"):
                line = int(row.get("r") or line + 1)
                if line > MOST_ROWS:
                    raise ImportRefused(f"it has a cell in row {line:,}, and a sheet has at most {MOST_ROWS:,} rows")
                source.position = archive.fp.tell() if archive.fp else 0
                yield line, self._cells(row)

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        for cell in row:
            if not len(cell):
                if not cell.get("r"):
                    cells.append("")
                continue
            attributes = dict(cell.items())
            if "r" in attributes and (gap := _column(attributes["r"].rstrip(DIGITS)) - len(cells)) > 0:
                cells += [""] * gap
            value, kind = cell[-1], attributes.get("t", "n")
            if kind == "inlineStr":
                cells.append(_rich_text(value))
            elif (text := value.text if value.tag[-1] == "v" else cell.findtext("{*}v")) is None:
                cells.append("")
            elif kind == "s":
                cells.append(self.texts[int(text)])
            elif kind == "n":
                cells.append(self._number(text, self.styles.get(attributes.get("s", "0"), 0)))
            else:
                cells.append(str(text == "1") if kind == "b" else text)
        if len(cells) > MOST_COLUMNS and any(cells[MOST_COLUMNS:]):
            raise ImportRefused(f"it has over {MOST_COLUMNS:,} columns")
        return cells

    def _number(self, text: str, style: int) -> str:
        if not text:
            return text
        if style == DATE:
            return self._date(text)
        if PLAIN_NUMBER.fullmatch(text) or text.isdigit():
            return text if "." in text else text.zfill(style)
        # A spreadsheet shows 15 digits. Those beyond are the noise of binary fractions.
        return as_text(Decimal(f"{float(text):.15g}"))

    def _read_date(self, text: str) -> str:
        try:
            moment = self.epoch + timedelta(milliseconds=round(float(text) * 86_400_000))
        except OverflowError:
            return "#VALUE!"
        return (moment.time() if 0 <= float(text) < 1 else moment).isoformat()


@contextmanager
def _opened(source: Source) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source.path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, LookupError, ValueError, RuntimeError) as error:
        raise ImportRefused(f"the workbook is damaged ({error})") from error


def _elements(archive: zipfile.ZipFile, part: str, name: str) -> Iterator[Element]:
    """Each element of this name. It is freed when the next is asked for."""
    with archive.open(part) as file:
        if b"<!DOCTYPE" in file.read(1 << 16).replace(b"\0", b""):
            raise ImportRefused("the workbook declares a DTD or entities, which are unsafe and never read")
        file.seek(0)
        for _, element in etree.iterparse(file, tag=f"{{*}}{name}", resolve_entities=False, remove_comments=True):
            yield element
            element.clear()
            if (before := element.getprevious()) is not None:
                element.getparent().remove(before)


def _rich_text(element: Element) -> str:
    """Without the phonetic runs, which only say how to read it."""
    if len(element) == 1 and not len(only := element[0]):
        return (only.text or "").replace("_x000D_", "")
    return "".join(text.text or "" for text in element.iter("{*}t") if not text.getparent().tag.endswith("rPh"))


def _styles(archive: zipfile.ZipFile, part: str) -> dict[str, int]:
    """For each style, DATE or the number of digits to which it pads a whole number with zeros."""
    codes = {int(one.get("numFmtId")): one.get("formatCode", "") for one in _elements(archive, part, "numFmt")}
    formats = [int(one.get("numFmtId", 0)) for styles in _elements(archive, part, "cellXfs") for one in styles]

    def meaning(number: int) -> int:
        if (code := codes.get(number)) is None:
            return DATE if number in DATE_FORMATS else 0
        if re.search("[dmyhs]", NOT_A_FORMAT_CODE.sub("", code.partition(";")[0]), re.IGNORECASE):
            return DATE
        return len(code) if set(code) == {"0"} else 0

    return {str(style): meaning(number) for style, number in enumerate(formats)}


@lru_cache(maxsize=1 << 12)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError("a cell has no place")
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
