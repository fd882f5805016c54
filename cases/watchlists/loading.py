"""Loading an edition of a watchlist. It replaces the list's last edition, whose entries stay on record."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from django.conf import settings
from django.utils import timezone

from cases.importing.importer import find_files
from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.ledger.loading import OpenLoad, current_position, loading
from cases.log.reading import read_kind
from cases.log.writing import lock_streams, record
from cases.models import WatchlistCheck
from cases.watchlists.events import WATCHLIST_STREAM, WatchlistLoaded, WatchlistRetired
from cases.watchlists.evidence import EVERY_ENTRY, Entry, editions
from cases.watchlists.formats.detection import read_list
from cases.watchlists.tables import ENTRIES, WATCHLISTS, EntryRow, ListedRow, WatchlistRow
from cases.watchlists.words import words_of
from sentry_site.db import sql

OWN = "Internal"
LONGEST_NAME = 60
# The share of a list's names that an edition may drop: when a person loads it, and when nobody is there to see.
MOST_DROPPED, MOST_DROPPED_UNATTENDED = 0.5, 0.1


def load_watchlist(
    paths: Iterable[Path | str],
    *,
    actor: str,
    name: str | None = None,
    options: Options | None = None,
    shrink: bool = False,
    unattended: bool = False,
) -> WatchlistLoaded:
    files, _ = find_files(paths)
    listed, publisher, unread = read_list(files, options or Options())
    if not listed:
        raise ImportRefused("The files hold no entries")
    file_names = [path.name for path in files]
    with loading(source=", ".join(file_names), actor=actor) as load:
        lock_streams({WATCHLIST_STREAM: "watchlist"})
        name = (name or publisher or _name_for_own(file_names, listed)).strip()
        if not 0 < len(name) <= LONGEST_NAME:
            raise ImportRefused(f"A list's name has 1 to {LONGEST_NAME} characters")
        before = _entries_of(name)
        if not shrink:
            _refuse_shrinking(name, before, listed, unattended=unattended)
        rows = _rows(name, listed, before)
        gone = [_delisted(one) for one in before if one.id not in rows]
        stored = load.add(ENTRIES, [*rows.values(), *gone])
        added = len(rows) - len(before) + len(gone)
        loaded = WatchlistLoaded(
            watchlist=name,
            files=file_names,
            entries=len(rows),
            added=added,
            changed=stored.new + stored.revised - added - len(gone),
            removed=len(gone),
            without_aliases=_lacks_aliases(listed),
            unread=unread,
        )
        if load.changed:
            _add_edition(load, name, len(rows))
            record(WATCHLIST_STREAM, loaded, actor=actor)
        WatchlistCheck.objects.update_or_create(watchlist=name, defaults={"current_at": timezone.now(), "problem": ""})
    return loaded


def retire_watchlist(name: str, *, actor: str) -> WatchlistRetired:
    if name in settings.WATCHLIST_URLS:
        raise ImportRefused(f"The next refresh would bring {name} back. First take it out of SENTRYDESK_WATCHLIST_URLS")
    with loading(source="Watchlist retired", actor=actor) as load:
        lock_streams({WATCHLIST_STREAM: "watchlist"})
        if not (entries := _entries_of(name)):
            loaded = ", ".join(one.id for one in editions(current_position())) or "none"
            raise ImportRefused(f"No list is named {name}. Loaded: {loaded}")
        load.add(ENTRIES, list(map(_delisted, entries)))
        _add_edition(load, name, 0)
        return record(WATCHLIST_STREAM, WatchlistRetired(watchlist=name), actor=actor).payload


def _entries_of(name: str) -> list[Entry]:
    return EVERY_ENTRY.one(current_position(), watchlist=name).rows


def _name_for_own(files: list[str], listed: list[ListedRow]) -> str:
    """The first is Internal. Another is an edition of it only if it is plainly so, and else goes by its file's name."""
    by_file = files[0].partition(".")[0][:LONGEST_NAME]
    if _entries_of(by_file):
        return by_file
    if not (internal := _entries_of(OWN)):
        return OWN
    loads = [event.payload for event in read_kind(WatchlistLoaded, [WATCHLIST_STREAM])]
    is_same_file = any(one.files == files for one in loads if one.watchlist == OWN)
    dropped, names = _dropped(internal, listed)
    return OWN if is_same_file or dropped <= MOST_DROPPED_UNATTENDED * names else by_file


def _refuse_shrinking(name: str, before: list[Entry], listed: list[ListedRow], *, unattended: bool) -> None:
    dropped, names = _dropped(before, listed, with_aliases=unattended)
    is_too_many_unattended = unattended and dropped > max(MOST_DROPPED_UNATTENDED * names, 1)
    if dropped > MOST_DROPPED * names or is_too_many_unattended:
        raise ImportRefused(
            f"This would remove {dropped:,} of the {names:,} {'names' if unattended else 'entries'} of {name}. If it "
            "is another list, name it with --list. If it is a new edition and not cut short, load it with --shrink"
        )


def _dropped(before: list[Entry], listed: list[ListedRow], *, with_aliases: bool = False) -> tuple[int, int]:
    """How many of how many names. Ids would not tell: two lists may both count from 1."""

    def names(entries: Sequence[Entry | ListedRow], with_aliases: bool) -> set[frozenset[str]]:
        texts = (f"{one.name}|{one.aliases or ''}" if with_aliases else one.name for one in entries)
        return {frozenset(words_of(name)) for text in texts for name in text.split("|") if name}

    old = names(before, with_aliases and not _lacks_aliases(listed))
    return len(old - names(listed, True)), len(old)


def _lacks_aliases(listed: list[ListedRow]) -> bool:
    return listed[0].aliases is None


def _rows(watchlist: str, listed: list[ListedRow], before: list[Entry]) -> dict[str, EntryRow]:
    rows: dict[str, EntryRow] = {}
    for one in listed:
        row = EntryRow(
            **{**msgspec.structs.asdict(one), "id": f"{watchlist}/{one.id}"}, watchlist=watchlist, listed=True
        )
        if (first := rows.setdefault(row.id, row)) is not row:
            # Each of two files has an entry of this id.
            names = f"{first.aliases or ''}|{row.name}|{row.aliases or ''}".split("|")
            first.aliases = "|".join(dict.fromkeys(name for name in names if name and name != first.name))
    # Only a value that was there is erased. Anything more would be a new version, and would end the entry's clearances.
    for entry in before:
        if row_now := rows.get(entry.id):
            for column in ("weak_aliases", "identifiers"):
                if getattr(entry, column) and not getattr(row_now, column):
                    setattr(row_now, column, "")
    return rows


def _delisted(entry: Entry) -> EntryRow:
    return EntryRow(id=entry.id, watchlist=entry.watchlist, listed=False, name=entry.name)


def _add_edition(load: OpenLoad, name: str, entries: int) -> None:
    """The digest names the list's whole history, so that equal digests mean equal entries in any database."""
    [(digest,)] = sql.execute(
        """SELECT encode(sha256(string_agg(sha256(convert_to((to_jsonb(e) - 'load_id')::text, 'UTF8')), ''
            ORDER BY id, version)), 'hex')
        FROM cases_watchlistentry e WHERE watchlist = %s""",
        [name],
    )
    load.add(WATCHLISTS, [WatchlistRow(id=name, entries=entries, digest=digest)])
