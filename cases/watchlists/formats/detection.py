"""Telling a list's format by its content, and reading its files as one edition."""

import re
from pathlib import Path

from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import csv_grids, json_grids
from cases.importing.formats.workbooks import workbook_grids
from cases.importing.options import Options
from cases.importing.problems import ImportRefused, about
from cases.watchlists.formats.layouts import ListFile
from cases.watchlists.formats.ofac import NON_SDN, SDN, is_ofac, read_ofac
from cases.watchlists.formats.tables import read_table
from cases.watchlists.formats.xml import read_xml


def read_list(files: list[Path], options: Options) -> ListFile:
    if ofac_files := list(filter(is_ofac, files)):
        if strays := [path.name for path in files if path not in ofac_files]:
            raise ImportRefused(f"{', '.join(strays)}: not one of OFAC's files. Load each list by itself")
        parts = [read_ofac(ofac_files)]
    else:
        parts = [_read_file(path, options) for path in files]
    publisher, *others = {part.publisher for part in parts}
    if others:
        raise ImportRefused("The files are of different lists. Load each list by itself")
    if publisher == SDN and files[0].name.lower().startswith("cons"):
        publisher = NON_SDN
    unread = dict.fromkeys(column for part in parts for column in part.unread)
    return ListFile([entry for part in parts for entry in part.entries], publisher, list(unread))


def _read_file(path: Path, options: Options) -> ListFile:
    with about(path):
        source = Source(path, encoding=options.encoding)
        # Without a byte-order mark and the zeros of UTF-16, what marks each format is plain ASCII.
        head = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        if head.lower().startswith((b"%pdf", b"\xd0\xcf\x11\xe0", b"<html", b"<!doctype html")):
            raise ImportRefused("it is a PDF, a web page or an old workbook. A list is CSV, xlsx, JSON or XML")
        if head.startswith(b"<"):
            return read_xml(source)
        if head.startswith(b"PK\x03\x04"):
            return read_table(workbook_grids(source), options)
        if re.match(rb"(\[\s*)?\{", head):
            return read_table(json_grids(source, is_array=head.startswith(b"[")), options)
        return read_table(csv_grids(source), options)
