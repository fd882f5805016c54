"""OFAC's CSV files: SDN.CSV with ALT.CSV and ADD.CSV, or the consolidated list's three files of the same form."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import Unreadable, csv_rows
from cases.importing.problems import ImportRefused, about
from cases.ledger.rows import RowError
from cases.watchlists.tables import LISTED, ListedRow

NULL = "-0-"
ENTRIES, ALIASES, ADDRESSES = 12, 5, 6  # The files have no headers, and are told apart by their widths.
FIRST_ROWS = re.compile(rb'(?:\xef\xbb\xbf)?"?\d+"?,.*?[,"]-0-[ ",\r\n]', re.DOTALL)
KINDS = {"individual": "person", "": "business"}


def is_ofac(path: Path) -> bool:
    with about(path):
        return FIRST_ROWS.match(Source(path).head) is not None


def read_ofac(paths: list[Path]) -> list[ListedRow]:
    """Aliases and places are None, and so stay as they were, where their file is not given."""
    rows: dict[int, dict[str, list[list[str]]]] = {}
    for path in paths:
        with about(path):
            for cells in _rows(path):
                rows.setdefault(len(cells), defaultdict(list))[cells[0]].append(cells)
    if ENTRIES not in rows:
        raise ImportRefused("OFAC's aliases and addresses need the list itself beside them. Give SDN.CSV too")
    entries = []
    for number, [(_, name, kind, program, title, *_, remarks), *_] in rows[ENTRIES].items():
        given = {
            "id": number,
            "name": name,
            "kind": KINDS.get(kind, kind),
            "program": program.replace("] [", ", "),
            "born": "; ".join(re.findall(r"DOB ([^;]*[^;.])", remarks)),
            "remarks": remarks if title in remarks else f"{title}. {remarks}",
        }
        try:
            entry = LISTED.clean(given)
        except RowError as error:
            raise ImportRefused(f"OFAC entry {number}: {error}") from None
        entry.born, entry.program, entry.remarks = entry.born or "", entry.program or "", entry.remarks or ""
        if ALIASES in rows:
            entry.aliases = "|".join(dict.fromkeys(cells[3] for cells in rows[ALIASES][number] if cells[3]))
        if ADDRESSES in rows:
            places = (", ".join(filter(None, cells[2:5])) for cells in rows[ADDRESSES][number])
            entry.places = "; ".join(filter(None, places))
        entries.append(entry)
    return entries


def _rows(path: Path) -> Iterator[list[str]]:
    width = 0
    for line, cells in csv_rows(Source(path), ","):
        if not "".join(cells).strip(" \x1a"):
            continue
        width = width or len(cells)
        if isinstance(cells, Unreadable) or len(cells) != width or not cells[0].isdigit():
            raise ImportRefused(f"line {line} is not a row of an OFAC file. The file may be cut short")
        yield ["" if cell.strip() == NULL else cell.replace("\0", "").strip() for cell in cells]
