"""An investigation as its page shows it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.utils import timezone

from cases.evidence.query import Query
from cases.ledger.loading import current_position
from cases.lifecycle.events import ActivityJoined
from cases.log.payloads import Payload, Recorded
from cases.log.reading import of_kind, read, read_kind
from cases.models import Case
from review.actions.guards import is_waiting, waiting_item
from review.casework.activity import NAMED_TRANSACTIONS, Entry
from review.casework.case_file import Preset
from review.casework.listing import TOTALS, Total
from review.casework.neighbourhood import Neighbourhood, sharings_of
from review.events import Action
from review.investigations import events
from review.investigations.deciding import is_large, undecided
from review.investigations.events import Party
from review.investigations.selectors import cases_in
from review.models import Investigation

TIMELINE_ROWS = 50
LOOK_BACK = timedelta(days=90)


class Timed(NamedTuple):
    id: str
    occurred_at: datetime


TIMES = Query(
    "times",
    "When each of these transactions was made",
    "SELECT id, occurred_at FROM transactions_at(:position) WHERE id = ANY (:ids) ORDER BY 2, 1",
    {"ids": "text[]"},
    Timed,
)


class Moment(NamedTuple):
    """A row of the timeline: a transaction, or a case's alert."""

    entry: Entry | None
    case: Case | None


@dataclass(frozen=True)
class InvestigationFile:
    investigation: Investigation

    @cached_property
    def position(self) -> int:
        return current_position()

    @cached_property
    def events(self) -> list[Recorded[Any]]:
        return read(self.investigation.id)

    @cached_property
    def cases(self) -> list[Case]:
        return list(cases_in(self.investigation).select_related("item"))

    @cached_property
    def to_close(self) -> list[Case]:
        return undecided(self.cases)

    @cached_property
    def parties(self) -> list[Party]:
        """In the order in which they came, so that no row moves when its role changes."""
        return self.investigation.parties

    @property
    def proposed_roles(self) -> int:
        return sum(party.role is not None and not party.confirmed for party in self.parties)

    @property
    def missing_roles(self) -> int:
        return sum(party.role is None for party in self.parties)

    @cached_property
    def customers_with_cases(self) -> set[str]:
        accounts = {case.account for case in self.cases}
        return {party.key for party in self.parties if accounts.intersection(party.accounts)}

    @cached_property
    def accounts(self) -> list[str]:
        return [account for party in self.parties for account in party.accounts]

    @cached_property
    def centre(self) -> list[str]:
        """The accounts of the customers whose cases these are."""
        own = [party for party in self.parties if party.key in self.customers_with_cases] or self.parties
        return [account for party in own for account in party.accounts]

    @cached_property
    def totals(self) -> list[Total]:
        return TOTALS.one(self.position, ids=self.investigation.transactions, accounts=self.centre).rows

    @property
    def is_large(self) -> bool:
        return is_large(self.to_close, self.totals)

    @property
    def due_at(self) -> datetime | None:
        return min((waiting_item(case).due_at for case in self.cases if is_waiting(case)), default=None)

    @property
    def holders(self) -> set[str]:
        return {holder for case in self.cases if is_waiting(case) and (holder := waiting_item(case).holder)}

    @cached_property
    def additions(self) -> list[Recorded[ActivityJoined]]:
        """What monitoring has added to the cases that the decision will close."""
        return read_kind(ActivityJoined, [case.id for case in self.to_close])

    @cached_property
    def added_since(self) -> list[str]:
        """Of the transactions in those, the ones that nobody has yet added here, or added and removed."""
        met = {row for event in of_kind(events.Gathered, self.events) for row in event.payload.transactions}
        return sorted({row for event in self.additions for row in event.payload.rows} - met)

    @property
    def judged(self) -> Recorded[Any] | None:
        """The decision, or the proposal that waits."""
        return self._last(events.Proposed, events.Decided)

    @property
    def preset(self) -> Preset:
        if self.judged and self.judged.payload.action is Action.DECLINE:
            return Preset(self.judged.payload.typology)
        return Preset(self.investigation.typology)

    @property
    def handover(self) -> Recorded[Any] | None:
        return self._last(events.Returned, events.Reopened)

    def timeline(self, number: str | None) -> "tuple[Page[Any], list[Moment]]":
        """The transactions and the alerts, the earliest first."""
        times = TIMES.one(self.position, ids=self.investigation.transactions).rows
        everything: list[Timed | Case] = [*times, *self.cases]
        everything.sort(key=lambda one: one.raised_at if isinstance(one, Case) else one.occurred_at)
        page = Paginator(everything, TIMELINE_ROWS).get_page(number)
        ids = [one.id for one in page if isinstance(one, Timed)]
        entries = {entry.id: entry for entry in NAMED_TRANSACTIONS.one(self.position, ids=ids).rows}
        return page, [Moment(None, one) if isinstance(one, Case) else Moment(entries[one.id], None) for one in page]

    def neighbourhood(self, expanded: Collection[str]) -> Neighbourhood:
        """Its transactions, whatever else its parties paid each other, and all the transfers of those expanded."""
        now = timezone.now()
        holdings = [party.accounts for party in self.parties if party.accounts]
        holdings += [[account] for account in expanded if account not in self.accounts]
        return Neighbourhood(
            position=self.position,
            since=min((case.raised_at for case in self.cases), default=now) - LOOK_BACK,
            until=max([now, *(case.raised_at for case in self.cases)]),
            around=list(expanded),
            among=self.accounts,
            pinned=self.investigation.transactions,
            sharings=sharings_of(holdings, position=self.position, until=now),
        )

    def _last(self, *payloads: type[Payload]) -> Recorded[Any] | None:
        return next((event for event in reversed(self.events) if isinstance(event.payload, payloads)), None)
