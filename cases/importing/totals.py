"""What a user reconciles a file by: the sums for each currency, the period and the number of accounts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from operator import attrgetter

import msgspec
from django.utils import timezone

from cases.ledger.rows import TransactionRow
from sentry_site.presentation.wording import plural

MOST_ACCOUNTS = 500_000
FAR_DAYS = 365
FEW_ROWS = 0.2


class Sums(msgspec.Struct):
    """Of the completed rows. Money is `moved` where a file does not show which of the two accounts is its own."""

    currency: str
    money_in: Decimal = Decimal(0)
    money_out: Decimal = Decimal(0)
    moved: Decimal = Decimal(0)

    def __str__(self) -> str:
        flows = [f"{self.money_in:,f} in, {self.money_out:,f} out"] if self.money_in or self.money_out else []
        moved = [f"{self.moved:,f} moved"] if self.moved or not flows else []
        return f"{self.currency} {', '.join(flows + moved)}"


class Totals(msgspec.Struct, frozen=True, kw_only=True):
    sums: list[Sums]
    first: date
    last: date
    accounts: int
    not_completed: int

    @property
    def accounts_in_words(self) -> str:
        return f"{'over ' if self.accounts >= MOST_ACCOUNTS else ''}{plural(self.accounts, 'account')}"

    def __str__(self) -> str:
        left = f" Not summed: {self.not_completed:,} declined, pending or returned." if self.not_completed else ""
        sums = "".join(f"; {sums}" for sums in self.sums)
        return f"{self.first} to {self.last}, {self.accounts_in_words}{sums}.{left}"


class Totaller:
    def __init__(self) -> None:
        self._sums: defaultdict[str, list[Decimal]] = defaultdict(lambda: [Decimal(0)] * 3)
        self._accounts: set[int] = set()
        self._days: Counter[date] = Counter()
        self._not_completed = 0

    def add(self, rows: Sequence[TransactionRow], *, sign: int = 1) -> None:
        """With a `sign` of -1, takes rows out of the sums again."""
        accounts: set[str | None] = set()
        for row in rows:
            if own := getattr(row, "own_account", None):
                accounts.add(own)
                flow = 0 if own == row.to_account else 1
            else:
                accounts.update((row.from_account, row.to_account))
                flow = 0 if row.from_account is None else 1 if row.to_account is None else 2
            if row.status == "completed":
                self._sums[row.currency][flow] += row.amount if sign > 0 else -row.amount
            else:
                self._not_completed += sign
        if len(self._accounts) < MOST_ACCOUNTS:
            self._accounts.update(map(hash, accounts - {None}))
        zone = timezone.get_default_timezone()
        times: Counter[datetime] = Counter(map(attrgetter("occurred_at"), rows))
        for time, count in times.items():
            self._days[time.astimezone(zone).date()] += sign * count

    def totals(self) -> Totals | None:
        if not (days := +self._days):
            return None
        return Totals(
            sums=[Sums(currency, *sums) for currency, sums in sorted(self._sums.items())],
            first=min(days),
            last=max(days),
            accounts=min(len(self._accounts), MOST_ACCOUNTS),
            not_completed=self._not_completed,
        )

    def doubts(self) -> Iterator[str]:
        """Questions the few rows that lie over a year from all the others."""
        days = sorted(+self._days)
        runs = [days[:1]]
        for before, day in pairwise(days):
            if (day - before).days > FAR_DAYS:
                runs.append([])
            runs[-1].append(day)
        few = max(1, FEW_ROWS * self._days.total())
        for run in runs if len(runs) > 1 and self._days.total() > 2 else []:
            if (count := sum(self._days[day] for day in run)) <= few:
                when = f"{run[0]} to {run[-1]}" if len(run) > 1 else run[0]
                yield f"Check the date of {plural(count, 'row')}: {when} lies over a year from the rest."
