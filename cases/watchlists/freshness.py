"""Whether each list is up to date."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from cases.ledger.loading import current_position
from cases.models import WatchlistCheck
from cases.watchlists.evidence import Edition, editions

MISSED_REFRESHES = 4


class ListState(NamedTuple):
    name: str
    edition: Edition | None  # None for a list that has a URL and has yet to arrive
    current_at: datetime | None
    is_refreshed: bool
    problem: str

    @property
    def is_stale(self) -> bool:
        allowed = timedelta(days=settings.WATCHLIST_STALE_DAYS)
        if self.is_refreshed:
            allowed = min(allowed, MISSED_REFRESHES * timedelta(hours=settings.WATCHLIST_REFRESH_HOURS))
        return self.current_at is None or timezone.now() - self.current_at > allowed


def list_states() -> list[ListState]:
    loaded = {edition.id: edition for edition in editions(current_position())}
    names = sorted({*loaded, *settings.WATCHLIST_URLS})
    checks, states = WatchlistCheck.objects.in_bulk(names), []
    for name in names:
        edition, check = loaded.get(name), checks.get(name, WatchlistCheck())
        current_at = (check.current_at or edition.loaded_at) if edition else None
        states.append(ListState(name, edition, current_at, name in settings.WATCHLIST_URLS, check.problem))
    return states
