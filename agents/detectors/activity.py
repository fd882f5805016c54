"""A customer's transactions, arranged as the detectors need them. Detectors are pure functions of this."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from agents.evidence.activity import Movement, Payment
from agents.policy.policy import Detection, Explanations

M = TypeVar("M", bound=Movement)

when = attrgetter("occurred_at")
DAY = timedelta(days=1)
MONTH = timedelta(days=30)
# A payment that is waiting for the verdict is judged as if it had been made.
MOVING = ("completed", "pending")
EARLIER_PERIODS = 5
NO_AMOUNT = Decimal(-1)


@dataclass(frozen=True)
class Activity:
    """Rows from `start` to `end` are under review, and earlier rows are the baseline. `rows` are oldest first."""

    accounts: Collection[str]
    rows: Sequence[Payment]
    start: datetime
    end: datetime
    settings: Detection
    explanations: Explanations = field(default_factory=Explanations)
    rates: Mapping[str, float] = field(default_factory=dict)  # dollars in a unit, where `settings` does not say
    # False where the volume is far above what the customer declared: going on for months does not excuse that.
    trusts_baseline: bool = True
    # The activity that this is a stretch of, whose lists need then only be sliced.
    whole: "Activity | None" = None

    def stretch(self, first: datetime, start: datetime, end: datetime) -> "Activity":
        """The rows from `first` through `end`, under review from `start`."""
        whole = self.whole or self
        rows = between(self.rows, first, end)
        return replace(self, rows=rows, start=start, end=end, whole=None if whole.reversals else whole)

    @cached_property
    def reversals(self) -> dict[str, Payment]:
        """The rows that undo another, by that one's id."""
        return {} if self.whole else {row.reverses: row for row in self.rows if row.reverses and row.status in MOVING}

    @cached_property
    def moved(self) -> Sequence[Payment]:
        """The rows whose money moved and stayed. One that was undone in full is left out, with what undid it."""
        rows = [row for row in self.rows if row.status in MOVING]
        if reversals := self.reversals:
            partly = {row.id for row in rows if row.id in reversals and reversals[row.id].amount < row.amount}
            undone = reversals.keys() - partly
            return [row for row in rows if row.id not in undone and row.reverses not in undone]
        return rows

    @cached_property
    def debits(self) -> Sequence[Payment]:
        """Payments to others. Moves between the customer's own accounts are neither debits nor credits."""
        if self.whole:
            return self._part_of(self.whole.debits)
        return [row for row in self.moved if row.to_account not in self.accounts]

    @cached_property
    def credits(self) -> Sequence[Payment]:
        if self.whole:
            return self._part_of(self.whole.credits)
        return [row for row in self.moved if row.from_account not in self.accounts]

    @cached_property
    def transfers_out(self) -> Sequence[Payment]:
        """Debits that move money on, as buying ordinary goods by card does not."""
        if self.whole:
            return self._part_of(self.whole.transfers_out)
        return [row for row in self.debits if row.channel != "card" or row.mcc in self.settings.cash_like]

    @cached_property
    def transfers_in(self) -> Sequence[Payment]:
        if self.whole:
            return self._part_of(self.whole.transfers_in)
        return [row for row in self.credits if row.channel != "card"]

    @cached_property
    def cash_in(self) -> Sequence[Payment]:
        return [row for row in self.transfers_in if row.channel == "cash"]

    @cached_property
    def cash_out(self) -> Sequence[Payment]:
        return [row for row in self.transfers_out if row.channel == "cash"]

    @cached_property
    def unusual_in(self) -> list[Payment]:
        """Transfers in, under review, that are neither small nor routine."""
        return self.unusual(self.recent(self.transfers_in), dollars=self.settings.small_transfer)

    @cached_property
    def unusual_out(self) -> list[Payment]:
        return self.unusual(self.recent(self.transfers_out), dollars=self.settings.small_transfer)

    def _part_of(self, rows: Sequence[Payment]) -> Sequence[Payment]:
        return between(rows, self.rows[0].occurred_at, self.rows[-1].occurred_at) if self.rows else []

    def recent(self, rows: Sequence[M]) -> Sequence[M]:
        return since(rows, self.start)

    def baseline(self, rows: Sequence[M]) -> Sequence[M]:
        return before(rows, self.start)

    def is_outgoing(self, row: Movement) -> bool:
        return row.from_account in self.accounts

    def counterparty(self, row: Movement) -> str | None:
        return row.from_account if row.to_account in self.accounts else row.to_account

    def party(self, row: Payment) -> str | None:
        """The far side's account, or its name where a statement gives no more."""
        account = row.from_account if row.to_account in self.accounts else row.to_account
        return account or (None if row.channel == "cash" else row.party_name)

    def by_party(self, rows: Iterable[Payment]) -> dict[str, list[Payment]]:
        groups = defaultdict(list)
        for row in rows:
            if party := self.party(row):
                groups[party].append(row)
        return groups

    def dealt_with(self, party: str | None, time: datetime) -> bool:
        """Whether any of the rows before that time is with this party."""
        times = (self.whole or self)._times_by_party.get(party, ())
        first = bisect_left(times, self.rows[0].occurred_at) if self.rows else len(times)
        return first < len(times) and times[first] < time

    @cached_property
    def _times_by_party(self) -> dict[str | None, list[datetime]]:
        times = defaultdict(list)
        for row in self.rows:
            times[self.party(row)].append(row.occurred_at)
        return times

    def size(self, amount: Decimal, currency: str) -> float | None:
        """Roughly how many dollars' worth a sum is, to tell small from large. It converts nothing that is shown."""
        unit = self.settings.dollars_in_a_unit.get(currency) or self.rates.get(currency)
        return float(amount) * unit if unit else None

    def dollars(self, row: Movement) -> float:
        """A sum in a currency of unknown scale is never dismissed as small."""
        unit = self.settings.dollars_in_a_unit.get(row.currency) or self.rates.get(row.currency)
        return float(row.amount) * unit if unit else math.inf

    def at_least(self, row: Movement, dollars: float) -> bool:
        return self.dollars(row) >= dollars

    def worth(self, rows: Iterable[Movement]) -> float:
        """The rows' sum in dollars' worth, of those whose scale is known."""
        return sum([dollars for dollars in map(self.dollars, rows) if dollars < math.inf])

    def is_routine(self, row: Payment) -> bool:
        """Whether the baseline shows dealings of this size, in this direction, with the same counterparty."""
        key = (row.from_account in self.accounts, self.party(row), row.currency)
        if key not in self._routine_limits:
            self._routine_limits[key] = self._routine_limit((self.whole or self)._transfers_by_party.get(key, ()))
        return row.amount <= self._routine_limits[key]

    def unusual(self, rows: Iterable[Payment], *, dollars: float = 0) -> list[Payment]:
        return [row for row in rows if self.dollars(row) >= dollars and not self.is_routine(row)]

    def earlier_periods(self) -> list["Activity"]:
        """The periods before this one, latest first, each with no baseline: for asking whether a pattern is a habit."""
        length, end = self.end - self.start, self.start
        periods: list[Activity] = []
        while self.rows and length and end > self.rows[0].occurred_at and len(periods) < EARLIER_PERIODS:
            periods.append(self.stretch(end - length, end - length, end - timedelta.resolution))
            end -= length
        return periods

    def _routine_limit(self, dealings: Sequence[Payment]) -> Decimal:
        if not (dealings and self.trusts_baseline and self.rows):
            return NO_AMOUNT
        earlier = before(since(dealings, self.rows[0].occurred_at), self.start)
        # Once is no routine, unless the baseline is too short to show a second time.
        least = 2 if self.start - self.rows[0].occurred_at > 2 * MONTH else 1
        if len(earlier) < least:
            return NO_AMOUNT
        return max([row.amount for row in earlier]) * Decimal(str(self.explanations.routine_multiple))

    @cached_property
    def _routine_limits(self) -> dict[tuple[bool, str | None, str], Decimal]:
        return {}

    @cached_property
    def _transfers_by_party(self) -> dict[tuple[bool, str | None, str], list[Payment]]:
        groups = defaultdict(list)
        for outgoing, rows in ((True, self.transfers_out), (False, self.transfers_in)):
            for row in rows:
                groups[outgoing, self.party(row), row.currency].append(row)
        return groups


def since(rows: Sequence[M], time: datetime) -> Sequence[M]:
    return rows[bisect_left(rows, time, key=when) :]


def before(rows: Sequence[M], time: datetime) -> Sequence[M]:
    return rows[: bisect_left(rows, time, key=when)]


def between(rows: Sequence[M], first: datetime, last: datetime) -> Sequence[M]:
    return rows[bisect_left(rows, first, key=when) : bisect_right(rows, last, key=when)]


def leading_up(rows: Sequence[M], time: datetime, window: timedelta) -> Sequence[M]:
    """The rows in the window that ends at that time, and includes it."""
    return between(rows, time - window, time)


def total(rows: Iterable[Movement]) -> Decimal:
    """The sum of rows that are all in one currency."""
    return sum([row.amount for row in rows], Decimal())


def by_currency(rows: Iterable[M]) -> dict[str, list[M]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.currency].append(row)
    return groups


def span(rows: Sequence[Movement]) -> timedelta:
    return rows[-1].occurred_at - rows[0].occurred_at


def busiest(rows: Sequence[M], window: timedelta) -> Sequence[M]:
    """The most rows that fall within one window; of equals, the latest."""
    first = best_first = best_end = 0
    for end, row in enumerate(rows, 1):
        while row.occurred_at - rows[first].occurred_at > window:
            first += 1
        if end - first >= best_end - best_first:
            best_first, best_end = first, end
    return rows[best_first:best_end]


def crosses_border(row: Movement) -> bool:
    return bool(row.from_country and row.to_country and row.from_country != row.to_country)


def in_order(rows: Iterable[M]) -> list[M]:
    """Each row once, oldest first."""
    return sorted({row.id: row for row in rows}.values(), key=attrgetter("occurred_at", "id"))
