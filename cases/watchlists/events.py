"""What happens to lists, and what reviewers say of a case's hits."""

from datetime import date
from uuid import NAMESPACE_URL, uuid5

from cases.log.payloads import Payload, event_kind
from cases.watchlists.evidence import Hit

WATCHLIST_STREAM = uuid5(NAMESPACE_URL, "sentrydesk:watchlists")


@event_kind("watchlist.loaded")
class WatchlistLoaded(Payload, frozen=True, kw_only=True):
    watchlist: str
    files: list[str]
    entries: int
    added: int
    changed: int
    removed: int
    without_aliases: bool = False
    unread: list[str] = []

    def describe(self) -> str:
        counts = f"{self.added:,} added, {self.changed:,} changed, {self.removed:,} removed"
        warning = " Its aliases were not given: add ALT.CSV to screen them too." if self.without_aliases else ""
        unread = f" Columns not read: {', '.join(self.unread)}." if self.unread else ""
        return f"{self.watchlist} holds {self.entries:,} entries: {counts}.{warning}{unread}"


@event_kind("watchlist.retired")
class WatchlistRetired(Payload, frozen=True, kw_only=True):
    watchlist: str

    def describe(self) -> str:
        return f"{self.watchlist} was retired. Names are no longer screened against it."


@event_kind("watchlist.refresh_failed")
class RefreshFailed(Payload, frozen=True, kw_only=True):
    watchlist: str
    problem: str

    def describe(self) -> str:
        return f"{self.watchlist} could not be refreshed: {self.problem}."


class HitEvent(Payload, frozen=True, kw_only=True):
    hit: Hit
    reason: str

    def _says(self, what: str) -> str:
        return f"The match of {self.hit.name} with {self.hit.entry} {what}: {self.reason}"


@event_kind("case.watchlist_hit_judged")
class HitJudged(HitEvent, frozen=True, kw_only=True):
    cleared: bool
    proposed_by: str | None = None

    def describe(self) -> str:
        if self.proposed_by:
            return self._says("was cleared by a second person")
        return self._says("was cleared" if self.cleared else "stands again, as its clearance was withdrawn")


@event_kind("case.watchlist_clearance_proposed")
class ClearanceProposed(HitEvent, frozen=True, kw_only=True):
    def describe(self) -> str:
        return self._says("is to be cleared, once a second person agrees")


@event_kind("case.watchlist_hit_confirmed")
class HitConfirmed(HitEvent, frozen=True, kw_only=True):
    stopped_on: date  # when the property was blocked or the payment rejected

    def describe(self) -> str:
        return self._says("was confirmed")


@event_kind("case.watchlist_hit_reopened")
class HitReopened(HitEvent, frozen=True, kw_only=True):
    """A confirmation, or a clearance that was only proposed, is taken back."""

    def describe(self) -> str:
        return self._says("is open again")
