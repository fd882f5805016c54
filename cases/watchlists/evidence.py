"""Watchlists as they stood at a ledger position."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from cases.evidence.query import Query

WEAK_ALIAS = re.compile(r"\b[afn]\.k\.a\. '([^;]+)'(?=;|\.|$)")
KINDS = {
    **dict.fromkeys(["person", "individual", "p"], "person"),
    **dict.fromkeys(["business", "entity", "enterprise", "e", "company", "organization", "organisation"], "business"),
    **dict.fromkeys(["vessel", "ship"], "vessel"),
    **dict.fromkeys(["aircraft", "airplane"], "aircraft"),
}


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
    weak_aliases: str | None = None
    identifiers: str | None = None

    @property
    def alias_list(self) -> list[str]:
        return _split(self.aliases)

    @property
    def weak_alias_list(self) -> list[str]:
        """OFAC's CSV files have them only among the remarks."""
        return _split(self.weak_aliases) + WEAK_ALIAS.findall(self.remarks or "")

    @property
    def identifier_list(self) -> list[str]:
        return _split(self.identifiers)

    @property
    def party_kind(self) -> str | None:
        """Person, business, vessel or aircraft, whatever the list's own word for it."""
        return KINDS.get((self.kind or "").lower())


def _split(texts: str | None) -> list[str]:
    return [part for text in (texts or "").split("|") if (part := text.strip())]


class Hit(NamedTuple):
    """A party's name against one version of an entry, for one customer. It is what a reviewer clears."""

    party: str
    name: str
    entry: str
    entry_version: int
    customer: str = ""  # or the account, where it has none. Release 0.1.0 left it out.

    @property
    def pairing(self) -> tuple[str, str, str]:
        """What stays the same from one look to the next."""
        return self.party, self.name.lower(), self.entry


class HitStatus(NamedTuple):
    """A hit with its entry and its clearance, if it has ever had one."""

    id: str
    entry_version: int
    name: str
    aliases: str | None
    matched_name: str
    strength: str
    clearance: str | None
    is_cleared: bool
    is_for_everyone: bool
    reviewer: str | None
    reason: str | None
    decided_at: datetime | None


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
        SELECT id, version, watchlist, name, aliases, kind, born, places, program, remarks, weak_aliases, identifiers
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
        SELECT id, version, watchlist, name, aliases, kind, born, places, program, remarks, weak_aliases, identifiers
        FROM watchlist_entries_at(:position)
        WHERE id = :entry""",
    parameters={"entry": "text"},
    row=Entry,
)

# The bank knows who its own customer is, so a clearance in that customer's own case holds for whoever deals with them.
HITS = Query(
    name="watchlist_hits",
    title="The watchlist hits, and any reviewer's clearance of them",
    sql="""
        SELECT entry.id, entry.version AS entry_version, entry.name, entry.aliases, hit.name AS matched_name,
            hit.strength, cleared.id AS clearance, coalesce(cleared.stands, false) AS is_cleared,
            cleared.id IS NOT NULL AND cleared.customer IS NULL AS is_for_everyone,
            cleared.reviewer, cleared.reason, cleared.decided_at
        FROM unnest(:parties, :names, :entries, :versions, :strengths)
            WITH ORDINALITY AS hit (party, name, entry, version, strength, place)
        JOIN LATERAL (SELECT * FROM watchlist_entries_at(:position) WHERE id = hit.entry LIMIT 1) entry ON true
        LEFT JOIN LATERAL (
            SELECT * FROM clearances_at(:position) c
            WHERE c.party = hit.party AND lower(c.name) = lower(hit.name)
              AND c.entry = hit.entry AND c.entry_version = hit.version
              AND (c.customer IS NULL OR c.customer = :customer
                OR c.customer = c.party AND EXISTS (SELECT FROM customers_at(:position) WHERE id = c.party))
            ORDER BY c.stands DESC, c.decided_at DESC, c.id LIMIT 1
        ) cleared ON true
        ORDER BY hit.place""",
    parameters={"customer": "text", "versions": "int[]"}
    | dict.fromkeys(["parties", "names", "entries", "strengths"], "text[]"),
    row=HitStatus,
)


def hit_parameters(strengths: Mapping[Hit, str]) -> dict[str, Any]:
    """For one customer's hits. The log keeps the parameters, and so they are the record of a case's hits."""
    parties, names, entries, versions, customers = map(list, zip(*strengths, strict=True))
    named = {"parties": parties, "names": names, "entries": entries, "versions": versions}
    return {"customer": customers[0], **named, "strengths": list(strengths.values())}


def recorded_hits(parameters: Mapping[str, Any]) -> dict[Hit, str]:
    columns = (parameters[name] for name in ("parties", "names", "entries", "versions", "strengths"))
    return {
        Hit(party, name, entry, version, parameters["customer"]): strength
        for party, name, entry, version, strength in zip(*columns, strict=True)
    }


def editions(position: int) -> list[Edition]:
    return LISTS.one(position, least_entries=1).rows
