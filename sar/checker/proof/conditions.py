"""What can be said of one row. A test gives None where the row lacks what would settle it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import permutations
from typing import Protocol

from sar.checker.proof.rows import Row, Where
from sar.checker.words.quantities import Interval, Quantity, Span

SECONDS = {"minute": 60, "hour": 3600}
DAYS = {"day": 1, "week": 7, "month": 30}


class Test(Protocol):
    def holds(self, row: Row) -> bool | None: ...

    def sql(self, where: Where) -> list[str]:
        """The conditions that a row must all meet."""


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
    # The regular expression that found the accepted values, where one did.
    pattern: str = ""

    def holds(self, row: Row) -> bool | None:
        value = getattr(row, self.column)
        if value in self.accepted or row.counterparty in self.accounts:
            return True
        return None if value in self.unsure or (value is None and _is_missing(self.column, row)) else False

    def sql(self, where: Where) -> list[str]:
        options = [self._accepted(where)] if self.accepted or not self.accounts else []
        options += [where.among("counterparty", self.accounts)] if self.accounts else []
        return _either([[one] for one in options])

    def _accepted(self, where: Where) -> str:
        if not self.pattern:
            return where.among(self.column, sorted(self.accepted))
        where.columns.add(self.column)
        return f"{self.column} ~* {where.bind('words', 'text', self.pattern)}"


def _either(options: list[list[str]]) -> list[str]:
    if len(options) == 1:
        return options[0]
    return [f"({' OR '.join(' AND '.join(option) for option in options)})"] if all(options) else []


def _is_missing(column: str, row: Row) -> bool:
    """Whether a blank is a gap in the record. Cash has no other party, and a wire or an ATM no teller."""
    if column in ("branch", "conductor"):
        return row.channel in ("cash", "check", None) and "atm" not in (row.memo or "").lower().split()
    if column in ("party", "bank", "country"):
        return row.channel != "cash" or row.counterparty is not None
    return column == "channel"


@dataclass(frozen=True)
class Together:
    tests: tuple[Values, ...]

    def holds(self, row: Row) -> bool | None:
        return all_of(test.holds(row) for test in self.tests)

    def sql(self, where: Where) -> list[str]:
        return [condition for test in self.tests for condition in test.sql(where)]


@dataclass(frozen=True)
class During:
    span: Span

    def holds(self, row: Row) -> bool:
        return self.span.start <= row.occurred_at.replace(tzinfo=None) < self.span.end

    def sql(self, where: Where) -> list[str]:
        return where.times(self.span)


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

    def sql(self, where: Where) -> list[str]:
        return [where.among("currency", [self.stated.unit]), *where.amounts(self.interval)]


@dataclass(frozen=True)
class RoundAmount:
    step: Decimal = Decimal(100)

    def holds(self, row: Row) -> bool:
        return row.amount % self.step == 0

    def sql(self, where: Where) -> list[str]:
        return [f"mod(amount, {self.step:f}) = 0"]


@dataclass(frozen=True)
class Weekday:
    numbers: tuple[int, ...]

    def holds(self, row: Row) -> bool:
        return row.occurred_at.weekday() in self.numbers

    def sql(self, where: Where) -> list[str]:
        zone = where.bind("zone", "text", where.zone.key)
        days = where.bind("weekdays", "int[]", tuple(number + 1 for number in self.numbers))
        return [f"extract(isodow FROM occurred_at AT TIME ZONE {zone}) = ANY({days})"]


@dataclass(frozen=True)
class DayOfMonth:
    number: int

    def holds(self, row: Row) -> bool:
        return row.occurred_at.day == self.number

    def sql(self, where: Where) -> list[str]:
        zone, day = where.bind("zone", "text", where.zone.key), where.bind("day", "int", self.number)
        return [f"extract(day FROM occurred_at AT TIME ZONE {zone}) = {day}"]


@dataclass(frozen=True)
class InPerson:
    """Where the ledger says that someone else stood at the counter, the holder may not have acted at all."""

    name: str | None

    def holds(self, row: Row) -> bool | None:
        return True if row.conductor in (None, self.name) else None

    def sql(self, where: Where) -> list[str]:
        return [f"(conductor IS NULL OR {where.among('conductor', filter(None, [self.name]))})"]


@dataclass(frozen=True, eq=False)
class Follows:
    """The row comes after one of `others`, or before it, by `gap` where one is stated. `later` None is either."""

    others: list[Row]
    later: bool | None
    gap: Quantity | None

    @cached_property
    def _moments(self) -> list[float]:
        return [other.occurred_at.timestamp() for other in self.others]

    def holds(self, row: Row) -> bool:
        moment = row.occurred_at.timestamp()
        start, end = bisect_left(self._moments, moment), bisect_right(self._moments, moment)
        # A ledger that gives only days leaves the order within one unknown, so a tie is neither before nor after.
        sides = {
            True: [range(start)[::-1]],
            False: [range(end, len(self.others))],
            None: [range(start)[::-1], range(start, len(self.others))],
        }
        return any(self._fits(row, side) for side in sides[self.later])

    def sql(self, where: Where) -> list[str]:
        """The order of events is no condition on one row, so the query names its rows by id."""
        return []

    def _fits(self, row: Row, nearest_first: range) -> bool:
        """Only the nearest of those that are far enough need be tried, and the one behind it if that is the row."""
        if not (gap := self.gap):
            return bool(nearest_first)

        def apart(at: int) -> Decimal:
            return distance(row, self.others[at], gap.unit)

        def is_far_enough(at: int) -> bool:
            return apart(at) > gap.value or gap.holds_rounded(apart(at), Decimal(1))

        start = 0 if gap.op in ("le", "lt") else bisect_left(nearest_first, True, key=is_far_enough)
        tried = (at for at in nearest_first[start : start + 2] if self.others[at].id != row.id)
        return any(gap.holds_rounded(apart(at), Decimal(1)) for at in tried)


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

    def sql(self, where: Where) -> list[str]:
        if self.negated and self.options == (Values(self.column, frozenset()),):
            return []
        met = _either([option.sql(where) for option in self.options])
        return [f"({' AND '.join(met) or 'true'}) IS NOT TRUE"] if self.negated else met

    @property
    def spans(self) -> list[Span]:
        return [] if self.negated else [option.span for option in self.options if isinstance(option, During)]

    @property
    def listed(self) -> frozenset[str] | None:
        """The values that it names, where it is a plain list of them."""
        tests = [option.tests[0] if isinstance(option, Together) else option for option in self.options]
        plain = [test for test in tests if isinstance(test, Values) and test.column == self.column]
        return frozenset().union(*(test.accepted for test in plain)) if len(plain) == len(tests) else None

    @property
    def accepted(self) -> frozenset[str] | None:
        """The only values that can meet it."""
        return None if self.negated else self.listed

    def excludes(self, other: "Condition") -> bool:
        """Whether no row that meets `other`, a condition on the same column, can meet this."""
        if self.spans and other.spans:
            return not any(left & right for left in self.spans for right in other.spans)
        if not (self.listed and other.accepted):
            return False
        return other.accepted <= self.listed if self.negated else other.accepted.isdisjoint(self.listed)


def one_of(column: str, values: Iterable[str], label: str, *, negated: bool = False) -> Condition:
    return Condition(column, (Values(column, frozenset(values)),), label, negated)


# The status that is meant where the words give none.
COMPLETED = one_of("status", ["completed"], "")


def with_ids(rows: Iterable[Row], label: str, *, negated: bool = False) -> Condition:
    return one_of("id", (row.id for row in rows), label, negated=negated)


def during(*spans: Span) -> Condition:
    return Condition("time", tuple(map(During, spans)), " or ".join(map(str, spans)))


def of_amount(stated: Quantity) -> Condition:
    return Condition("amount", (Amount(stated),), f"of {stated}")


def conflict(conditions: Iterable[Condition]) -> bool:
    """Whether two of them can hold of no row together."""
    pairs = permutations(conditions, 2)
    return any(one.column == other.column != "id" and one.excludes(other) for one, other in pairs)
