"""Watchlists as they stood at a ledger position."""

from datetime import datetime
from typing import NamedTuple

from cases.evidence.query import Query


class Edition(NamedTuple):
    id: str
    version: int
    entries: int
    loaded_at: datetime
    digest: str


class Entry(NamedTuple):
    id: str
    version: int
    watchlist: str
    name: str
    aliases: str | None
    kind: str | None
    born: str | None
    places: str | None
    program: str | None
    remarks: str | None

    @property
    def alias_list(self) -> list[str]:
        return [alias for text in (self.aliases or "").split("|") if (alias := text.strip())]


class Hit(NamedTuple):
    """A party's name against one version of an entry. It is what a reviewer clears."""

    party: str
    name: str
    entry: str
    entry_version: int


class Cleared(NamedTuple):
    id: str
    name: str
    entry: str
    reviewer: str
    reason: str
    decided_at: datetime


LISTS = Query(
    name="watchlists",
    title="The watchlists that names were screened against",
    sql="""
        SELECT w.id, w.version, w.entries, l.loaded_at, w.digest
        FROM watchlists_at(:position) w JOIN cases_load l ON l.id = w.load_id
        WHERE w.entries >= :least_entries
        ORDER BY w.id""",
    parameters={"least_entries": "int"},
    row=Edition,
)

EVERY_ENTRY = Query(
    name="watchlist",
    title="Every entry of a watchlist",
    sql="""
        SELECT id, version, watchlist, name, aliases, kind, born, places, program, remarks
        FROM watchlist_entries_at(:position)
        WHERE watchlist = :watchlist AND listed
        ORDER BY id""",
    parameters={"watchlist": "text"},
    row=Entry,
)

ENTRY = Query(
    name="watchlist_entry",
    title="The watchlist entry that a name matched",
    sql="""
        SELECT id, version, watchlist, name, aliases, kind, born, places, program, remarks
        FROM watchlist_entries_at(:position)
        WHERE id = :entry""",
    parameters={"entry": "text"},
    row=Entry,
)

CLEARANCE = Query(
    name="watchlist_clearance",
    title="A reviewer's clearance of this name against this version of the entry",
    sql="""
        SELECT id, name, entry, reviewer, reason, decided_at
        FROM clearances_at(:position)
        WHERE party = :party AND name = :name AND entry = :entry AND entry_version = :entry_version AND stands""",
    parameters={"party": "text", "name": "text", "entry": "text", "entry_version": "int"},
    row=Cleared,
)


def editions(position: int) -> list[Edition]:
    return LISTS.one(position, least_entries=1).rows
