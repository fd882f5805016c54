"""What can be said of one row. A test gives None where the row lacks what would settle it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import combinations
from typing import Protocol

from sar.checker.proof.rows import Row
from sar.checker.words.quantities import Interval, Quantity, Span

SECONDS = {"minute": 60, "hour": 3600}
DAYS = {"day": 1, "week": 7, "month": 30}


class Test(Protocol):
    def holds(self, row: Row) -> bool | None: ...


def any_of(answers: Iterable[bool | None]) -> bool | None:
    seen = set(answers)
    return True if True in seen else None if None in seen else False


def all_of(answers: Iterable[bool | None]) -> bool | None:
    seen = set(answers)
    return False if False in seen else None if None in seen else True


@dataclass(frozen=True)
class Values:
    column: str
    accepted: frozenset[str]
    # A party is also known by its accounts, whatever name the payment bears.
    accounts: tuple[str, ...] = ()
    unsure: frozenset[str] = frozenset()

    def holds(self, row: Row) -> bool | None:
        value = getattr(row, self.column)
        if value in self.accepted or row.counterparty in self.accounts:
            return True
        return None if value in self.unsure or (value is None and _is_missing(self.column, row)) else False


def _is_missing(column: str, row: Row) -> bool:
    """Whether a blank is a gap in the record. Cash has no other party, and a wire has no branch."""
    if column in ("branch", "conductor"):
        return row.channel in ("cash", "check", None)
    if column in ("party", "bank", "country"):
        return row.channel != "cash" or row.counterparty is not None
    return column == "channel"


@dataclass(frozen=True)
class Together:
    tests: tuple[Values, ...]

    def holds(self, row: Row) -> bool | None:
        return all_of(test.holds(row) for test in self.tests)


@dataclass(frozen=True)
class During:
    span: Span

    def holds(self, row: Row) -> bool:
        return self.span.start <= row.occurred_at.replace(tzinfo=None) < self.span.end


@dataclass(frozen=True)
class Amount:
    stated: Quantity

    @cached_property
    def interval(self) -> Interval:
        return self.stated.interval

    def holds(self, row: Row) -> bool | None:
        if row.currency != self.stated.unit:
            return False if self.stated.is_point else None
        return row.amount in self.interval


@dataclass(frozen=True)
class RoundAmount:
    def holds(self, row: Row) -> bool:
        return row.amount % 100 == 0


@dataclass(frozen=True)
class InPerson:
    """Where the ledger says that someone else stood at the counter, the holder may not have acted at all."""

    name: str | None

    def holds(self, row: Row) -> bool | None:
        return True if row.conductor in (None, self.name) else None


@dataclass(frozen=True, eq=False)
class Follows:
    """The row comes after one of `others`, or before it, by `gap` where one is stated. `later` None is either."""

    others: list[Row]
    later: bool | None
    gap: Quantity | None

    def holds(self, row: Row) -> bool:
        return any(self._fits(row, other) for other in self.others if other.id != row.id)

    def _fits(self, row: Row, other: Row) -> bool:
        moment, others = row.occurred_at.timestamp(), other.occurred_at.timestamp()
        # A ledger that gives only days leaves the order within one unknown.
        if self.later is not None and (moment == others or (moment > others) != self.later):
            return False
        return self.gap is None or self.gap.holds_rounded(distance(row, other, self.gap.unit), Decimal(1))


def distance(one: Row, other: Row, unit: str) -> Decimal:
    """Days are calendar days, and hours and minutes are elapsed time."""
    if unit in SECONDS:
        return Decimal(int(abs(one.occurred_at.timestamp() - other.occurred_at.timestamp()))) / SECONDS[unit]
    start, end = sorted(row.occurred_at.date() for row in (one, other))
    if unit == "business_day":
        weeks, rest = divmod((end - start).days, 7)
        return Decimal(5 * weeks + sum((start.weekday() + day) % 7 < 5 for day in range(1, rest + 1)))
    return Decimal((end - start).days) / DAYS[unit]


@dataclass(frozen=True)
class Condition:
    """Met by any one of its options, as "to Acme and Zenith" is."""

    column: str
    options: tuple[Test, ...]
    label: str
    negated: bool = False

    def holds(self, row: Row) -> bool | None:
        one = len(self.options) == 1
        answer = self.options[0].holds(row) if one else any_of(option.holds(row) for option in self.options)
        return answer if answer is None else answer != self.negated

    @property
    def spans(self) -> list[Span]:
        return [] if self.negated else [option.span for option in self.options if isinstance(option, During)]

    @property
    def accepted(self) -> frozenset[str] | None:
        """The only values that can meet it, where it is a plain list of them."""
        tests = [option.tests[0] if isinstance(option, Together) else option for option in self.options]
        plain = [test for test in tests if isinstance(test, Values) and test.column == self.column]
        if self.negated or len(plain) < len(tests):
            return None
        return frozenset().union(*(test.accepted for test in plain))


def one_of(column: str, values: Iterable[str], label: str, *, negated: bool = False) -> Condition:
    return Condition(column, (Values(column, frozenset(values)),), label, negated)


def with_ids(rows: Iterable[Row], label: str, *, negated: bool = False) -> Condition:
    return one_of("id", (row.id for row in rows), label, negated=negated)


def during(*spans: Span) -> Condition:
    return Condition("time", tuple(map(During, spans)), " or ".join(map(str, spans)))


def of_amount(stated: Quantity) -> Condition:
    return Condition("amount", (Amount(stated),), f"of {stated}")


def conflict(conditions: Iterable[Condition]) -> bool:
    """Whether two of them can hold of no row together."""
    for one, other in combinations(conditions, 2):
        if one.column != other.column or one.column == "id":
            continue
        if one.accepted and other.accepted and not one.accepted & other.accepted:
            return True
        for kept, left_out in ((one, other), (other, one)):
            if (
                kept.accepted
                and left_out.negated
                and kept.accepted <= (replace(left_out, negated=False).accepted or set())
            ):
                return True
        if one.spans and other.spans and not any(left & right for left in one.spans for right in other.spans):
            return True
    return False
