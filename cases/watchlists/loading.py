"""Loading an edition of a watchlist. It replaces the list's last edition, whose entries stay on record."""

from collections.abc import Iterable
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

import msgspec

from cases.importing.formats.detection import open_reading
from cases.importing.importer import find_files
from cases.importing.options import Options
from cases.importing.problems import BadRows, ImportRefused, about
from cases.importing.rejections import good_rows
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import content_id
from cases.log.payloads import Payload, event_kind
from cases.log.writing import lock_streams, record
from cases.watchlists.evidence import EVERY_ENTRY
from cases.watchlists.ofac import is_ofac, read_ofac
from cases.watchlists.tables import ENTRIES, LISTED, WATCHLISTS, EntryRow, ListedRow, WatchlistRow
from sentry_site.db import sql

WATCHLIST_STREAM = uuid5(NAMESPACE_URL, "sentrydesk:watchlists")
OFAC = "OFAC SDN"
OWN = "Internal"
LONGEST_NAME = 60


@event_kind("watchlist.loaded")
class WatchlistLoaded(Payload, frozen=True, kw_only=True):
    watchlist: str
    files: list[str]
    entries: int
    added: int
    changed: int
    removed: int
    without_aliases: bool = False

    def describe(self) -> str:
        counts = f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed"
        warning = " Its aliases were not given: add ALT.CSV to screen them too." if self.without_aliases else ""
        return f"{self.watchlist} holds {self.entries:,} entries: {counts}.{warning}"


def load_watchlist(
    paths: Iterable[Path | str],
    *,
    actor: str,
    name: str | None = None,
    options: Options | None = None,
    shrink: bool = False,
) -> WatchlistLoaded:
    files, _ = find_files(paths)
    if ofac_files := list(filter(is_ofac, files)):
        _refuse_strays(files, ofac_files)
        listed = read_ofac(ofac_files)
        name = name or ("OFAC non-SDN" if ofac_files[0].name.lower().startswith("cons_") else OFAC)
    else:
        listed = [row for path in files for row in _own_entries(path, options or Options())]
    name = (name or OWN).strip()
    if not listed or not 0 < len(name) <= LONGEST_NAME:
        raise ImportRefused(
            "The files hold no entries" if not listed else f"A list's name has 1 to {LONGEST_NAME} characters"
        )
    rows = _entries(name, listed)
    with loading(source=", ".join(path.name for path in files), actor=actor) as load:
        lock_streams({WATCHLIST_STREAM: "watchlist"})
        before = EVERY_ENTRY.one(current_position(), watchlist=name).rows
        gone = [
            EntryRow(id=one.id, watchlist=name, listed=False, name=one.name) for one in before if one.id not in rows
        ]
        if 2 * len(gone) > len(before) and not shrink:
            raise ImportRefused(
                f"This would remove {len(gone):,} of the {len(before):,} entries of {name}. If it is another list, "
                "name it with --list. If it is a new edition and not cut short, give --shrink"
            )
        stored = load.add(ENTRIES, [*rows.values(), *gone])
        added = len(rows) - len(before) + len(gone)
        loaded = WatchlistLoaded(
            watchlist=name,
            files=[path.name for path in files],
            entries=len(rows),
            added=added,
            changed=stored.new + stored.revised - added - len(gone),
            removed=len(gone),
            without_aliases=bool(ofac_files) and listed[0].aliases is None,
        )
        if load.changed:
            load.add(WATCHLISTS, [WatchlistRow(id=name, entries=len(rows), digest=_digest(name))])
            record(WATCHLIST_STREAM, loaded, actor=actor)
    return loaded


def _refuse_strays(files: list[Path], ofac_files: list[Path]) -> None:
    # OFAC's comments file only continues long remarks.
    if strays := [path.name for path in files if path not in ofac_files and "comments" not in path.name.lower()]:
        raise ImportRefused(f"{', '.join(strays)}: not one of OFAC's files. Load each list by itself")


def _own_entries(path: Path, options: Options) -> list[ListedRow]:
    with about(path):
        reading = open_reading(path, options, table=LISTED)
        try:
            rows = [
                row
                for row in good_rows(reading, reading.records(), [], skip_bad_rows=False)
                if isinstance(row, ListedRow)
            ]
        except BadRows as error:
            raise BadRows(error.rejections, "Mend them: a list is loaded whole.") from None
    for row in rows:
        row.aliases = (row.aliases or "").replace(";", "|")
    return [ListedRow(**{name: value or "" for name, value in msgspec.structs.asdict(row).items()}) for row in rows]


def _entries(watchlist: str, listed: list[ListedRow]) -> dict[str, EntryRow]:
    """Rows that share an id are one entry, as in lists that give each alias a row."""
    entries: dict[str, EntryRow] = {}
    for row in listed:
        entry_id = f"{watchlist}/{row.id or content_id(row.name.casefold(), row.born)[:10]}"
        entry = EntryRow(**{**msgspec.structs.asdict(row), "id": entry_id}, watchlist=watchlist, listed=True)
        if (first := entries.setdefault(entry_id, entry)) is not entry:
            names = f"{first.aliases or ''}|{entry.name}|{entry.aliases or ''}".split("|")
            first.aliases = "|".join(dict.fromkeys(name for name in names if name and name != first.name))
    return entries


def _digest(watchlist: str) -> str:
    """Names the list's whole history, so that equal digests mean equal entries in any database."""
    [(digest,)] = sql.execute(
        """SELECT encode(sha256(string_agg(sha256(convert_to((to_jsonb(e) - 'load_id')::text, 'UTF8')), ''
            ORDER BY id, version)), 'hex')
        FROM cases_watchlistentry e WHERE watchlist = %s""",
        [watchlist],
    )
    return digest
