"""A customer's transactions, arranged as the detectors need them. Detectors are pure functions of this."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from operator import attrgetter

from agents.evidence.activity import Movement
from agents.policy.policy import Detection

when = attrgetter("occurred_at")
DAY = timedelta(days=1)
MONTH = timedelta(days=30)
DOLLARS_IN_A_CASH_THRESHOLD = 10_000


@dataclass(frozen=True)
class Activity:
    """Rows from `start` to `end` are under review, and earlier rows are the baseline. `rows` are oldest first."""

    accounts: Collection[str]
    rows: Sequence[Movement]
    start: datetime
    end: datetime
    settings: Detection
    # False where the volume is far above what the customer declared: going on for months does not excuse that.
    trusts_baseline: bool = True

    @cached_property
    def debits(self) -> list[Movement]:
        """Completed payments to others. Moves between the customer's own accounts are neither debits nor credits."""
        own = self.accounts
        return [row for row in self.rows if row.to_account not in own and row.status == "completed"]

    @cached_property
    def credits(self) -> list[Movement]:
        own = self.accounts
        return [row for row in self.rows if row.from_account not in own and row.status == "completed"]

    @cached_property
    def transfers_out(self) -> list[Movement]:
        """Debits that move money on, as buying ordinary goods by card does not."""
        cash_like = {code for code, weight in self.settings.category_weights.items() if weight >= 0.8}
        return [row for row in self.debits if row.channel != "card" or row.mcc in cash_like]

    @cached_property
    def transfers_in(self) -> list[Movement]:
        return [row for row in self.credits if row.channel != "card"]

    def recent(self, rows: Sequence[Movement]) -> Sequence[Movement]:
        return since(rows, self.start)

    def baseline(self, rows: Sequence[Movement]) -> Sequence[Movement]:
        return before(rows, self.start)

    def counterparty(self, row: Movement) -> str | None:
        return row.from_account if row.to_account in self.accounts else row.to_account

    def size(self, amount: Decimal, currency: str) -> float | None:
        """Roughly how many dollars' worth a sum is, to tell small from large. It converts nothing that is shown."""
        threshold = self.settings.cash_thresholds.get(currency)
        return float(amount / threshold) * DOLLARS_IN_A_CASH_THRESHOLD if threshold else None

    def at_least(self, row: Movement, dollars: float) -> bool:
        """A sum in a currency of unknown scale is never dismissed as small."""
        size = self.size(row.amount, row.currency)
        return size is None or size >= dollars

    def is_routine(self, row: Movement) -> bool:
        """Whether the baseline shows dealings of this size, in this direction, with the same counterparty."""
        amounts = self._baseline_amounts.get((row.from_account in self.accounts, self.counterparty(row), row.currency))
        if not (amounts and self.trusts_baseline) or (
            len(amounts) < 2 and self.start - self.rows[0].occurred_at > 2 * MONTH
        ):
            return False
        return row.amount <= max(amounts) * Decimal("1.6")

    def unusual(self, rows: Iterable[Movement], *, dollars: float = 0) -> list[Movement]:
        return [row for row in rows if self.at_least(row, dollars) and not self.is_routine(row)]

    def earlier_periods(self) -> list["Activity"]:
        """The periods before this one, latest first, each with no baseline: for asking whether a pattern is a habit."""
        length, end = self.end - self.start, self.start
        periods: list[Activity] = []
        while self.rows and length and end > self.rows[0].occurred_at and len(periods) < 5:
            periods.append(
                Activity(self.accounts, since(before(self.rows, end), end - length), end - length, end, self.settings)
            )
            end -= length
        return periods

    @cached_property
    def _baseline_amounts(self) -> dict[tuple[bool, str | None, str], list[Decimal]]:
        amounts = defaultdict(list)
        for row in self.baseline(self.transfers_out):
            amounts[True, row.to_account, row.currency].append(row.amount)
        for row in self.baseline(self.transfers_in):
            amounts[False, row.from_account, row.currency].append(row.amount)
        return amounts


def since(rows: Sequence[Movement], time: datetime) -> Sequence[Movement]:
    return rows[bisect_left(rows, time, key=when) :]


def before(rows: Sequence[Movement], time: datetime) -> Sequence[Movement]:
    return rows[: bisect_left(rows, time, key=when)]


def leading_up(rows: Sequence[Movement], time: datetime, window: timedelta) -> Sequence[Movement]:
    """The rows in the window that ends at that time, and includes it."""
    return before(since(rows, time - window), time + timedelta.resolution)


def total(rows: Iterable[Movement]) -> Decimal:
    """The sum of rows that are all in one currency."""
    return sum([row.amount for row in rows], Decimal())


def by_currency(rows: Iterable[Movement]) -> dict[str, list[Movement]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.currency].append(row)
    return groups


def span(rows: Sequence[Movement]) -> timedelta:
    return rows[-1].occurred_at - rows[0].occurred_at


def busiest(rows: Sequence[Movement], window: timedelta) -> Sequence[Movement]:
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
