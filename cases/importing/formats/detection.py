"""Telling the formats apart, by content: a file's name is often wrong."""

import re
from functools import partial
from pathlib import Path

from cases.importing.formats import bai2, mt103, nacha, ofx, text_tables
from cases.importing.formats.iso20022 import Iso20022Reading
from cases.importing.formats.mt940 import Mt940Reading
from cases.importing.formats.reading import Reading, check_options
from cases.importing.formats.source import Source
from cases.importing.formats.tabular import TableReading
from cases.importing.formats.workbooks import workbook_grids
from cases.importing.options import Options
from cases.importing.problems import FORMATS, ImportRefused

MT940_TAG = re.compile(rb"(?:^|[\r\n\x01]|@@|\{4:) *:(20|25|28C|60[FM]|61|62[FM]):")
UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Excel workbook. Save it as xlsx or CSV",
    **dict.fromkeys([b"<html", b"<HTML", b"<!DOCTYPE html"], "it is a web page. Open it, and save it as xlsx or CSV"),
    **{
        mark: f"it is {name}. The formats that can be read are {FORMATS}"
        for mark, name in {b"%PDF": "a PDF", b"!Type:": "QIF", b"!Account": "QIF", b"ISA*": "X12 EDI"}.items()
    },
}


def open_reading(path: Path, options: Options) -> Reading:
    check_options(options)
    source = Source(path, encoding=options.encoding)
    # Without a byte-order mark and the zeros of UTF-16, what marks each format is plain ASCII.
    head = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    for mark, cause in UNSUPPORTED.items():
        if head.startswith(mark):
            raise ImportRefused(cause)
    if not head:
        raise ImportRefused("it is empty")
    as_table = partial(TableReading, source, options)
    if head.startswith(b"PK\x03\x04"):
        return as_table(grids=workbook_grids(source), format="xlsx")
    if reader := _bank_format(head):
        return reader(source, options)
    if re.match(rb"\[\s*\{", head):
        return as_table(grids=text_tables.json_grids(source, is_array=True), format="JSON")
    if re.match(rb"((#|//|```).*\n\s*)*(\[\s*)?\{\s*[\"'}]", head):
        return as_table(grids=text_tables.json_grids(source, is_array=False), format="JSON Lines")
    return as_table(grids=text_tables.csv_grids(source), format="CSV")


def _bank_format(head: bytes) -> type[Reading] | None:
    if ofx.STARTS.match(head):
        return ofx.OfxReading
    if head.startswith(b"<"):
        return Iso20022Reading
    if nacha.STARTS.match(head.replace("\xa0".encode(), b" ")):
        return nacha.NachaReading
    if bai2.STARTS.match(head):
        return bai2.Bai2Reading
    if len(set(MT940_TAG.findall(head))) > 1:
        return Mt940Reading
    return mt103.Mt103Reading if mt103.STARTS.search(head) else None
