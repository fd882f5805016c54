"""The rows of watchlists, as the ledger stores them."""

from datetime import datetime
from typing import Annotated

from cases import models
from cases.ledger import values
from cases.ledger.rows import OptionalId, Row, Text
from cases.ledger.tables import Table

# OFAC's longest lists of aliases and addresses run to pages.
Pages = Annotated[str | None, values.text(100_000)]


class WatchlistRow(Row, kw_only=True):
    entries: int
    digest: str


class ListedRow(Row, kw_only=True):
    """An entry as a file gives it."""

    id: OptionalId = None  # type: ignore[assignment]
    name: Annotated[str, values.LONG_TEXT]
    aliases: Pages = None
    kind: Text = None
    born: Pages = None
    places: Pages = None
    program: Pages = None
    remarks: Pages = None
    weak_aliases: Pages = None
    identifiers: Pages = None


class EntryRow(Row, kw_only=True):
    """As in any profile, None leaves a value as it was. An empty text erases it."""

    watchlist: str
    listed: bool
    name: str
    aliases: str | None = None
    kind: str | None = None
    born: str | None = None
    places: str | None = None
    program: str | None = None
    remarks: str | None = None
    weak_aliases: str | None = None
    identifiers: str | None = None


class ClearanceRow(Row, kw_only=True):
    customer: str | None
    party: str
    name: str
    entry: str
    entry_version: int
    stands: bool
    reviewer: str
    reason: str
    decided_at: datetime


LISTED = Table("watchlist", ListedRow, models.WatchlistEntry)
WATCHLISTS = Table("watchlists", WatchlistRow, models.Watchlist, is_profile=True)
ENTRIES = Table("watchlist entries", EntryRow, models.WatchlistEntry, is_profile=True)
CLEARANCES = Table("clearances", ClearanceRow, models.Clearance, is_profile=True)
