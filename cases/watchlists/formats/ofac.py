"""OFAC's CSV files: SDN.CSV with ALT.CSV, ADD.CSV and SDN_COMMENTS.CSV, or the consolidated list's of the same form."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cases.importing.formats.source import Source
from cases.importing.formats.text_tables import Unreadable, csv_rows
from cases.importing.problems import ImportRefused, about
from cases.ledger.rows import RowError
from cases.watchlists.formats.layouts import ListFile
from cases.watchlists.tables import LISTED

SDN, NON_SDN = "OFAC SDN", "OFAC non-SDN"
NULL = "-0-"
# The files have no headers, and are told apart by their widths.
ENTRIES, ALIASES, ADDRESSES, COMMENTS = 12, 5, 6, 2
VESSEL_COLUMNS = ("Call_Sign", "Vess_type", "Tonnage", "GRT", "Vess_flag", "Vess_owner")
COMMENT_ROWS = re.compile(rb'(?:\xef\xbb\xbf)?(?:"?\d+"?,|\s*\x1a?\s*$)')
FIRST_ROWS = re.compile(rb'(?:\xef\xbb\xbf)?"?\d+"?,.*?[,"]-0-[ ",\r\n]', re.DOTALL)
KINDS = {"individual": "person", "": "business"}


def is_ofac(path: Path) -> bool:
    with about(path):
        first_rows = COMMENT_ROWS if "comments" in path.name.lower() else FIRST_ROWS
        return first_rows.match(Source(path).head) is not None


def read_ofac(paths: list[Path]) -> ListFile:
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
        # Remarks are cut at 1,000 characters, even within a word, and go on in the comments file.
        remarks += "".join(cells[1] for cells in rows.get(COMMENTS, {}).get(number, []))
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
    return ListFile(entries, SDN, _unread(rows))


def _unread(rows: dict[int, dict[str, list[list[str]]]]) -> list[str]:
    places = {(ENTRIES, at): name for at, name in enumerate(VESSEL_COLUMNS, 5)}
    places |= {(ALIASES, 4): "alt_remarks", (ADDRESSES, 5): "add_remarks"}
    return [
        name
        for (width, at), name in places.items()
        if any(cells[at] for some in rows.get(width, {}).values() for cells in some)
    ]


def _rows(path: Path) -> Iterator[list[str]]:
    width = 0
    for line, cells in csv_rows(Source(path), ","):
        if not "".join(cells).strip(" \x1a"):
            continue
        width = width or len(cells)
        if isinstance(cells, Unreadable) or len(cells) != width or not cells[0].isdigit():
            raise ImportRefused(f"line {line} is not a row of an OFAC file. The file may be cut short")
        texts = [cell.replace("\0", "") for cell in cells]
        yield texts if width == COMMENTS else ["" if text.strip() == NULL else text.strip() for text in texts]
