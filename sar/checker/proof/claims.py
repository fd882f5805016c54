"""Typed claims about transactions: each is a selection of rows and what is asserted of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median
from typing import NamedTuple, Protocol

from sar.checker.proof.ledger import Ledger
from sar.checker.proof.queries import Row, totals
from sar.checker.proof.selection import ANY_STATUS, Selection
from sar.checker.words.quantities import Quantity, figure

CENT = Decimal("0.01")
PICKS: dict[str, Callable[[list[Decimal]], Decimal]] = {"max": max, "min": min, "median": median}
PLURALS = {
    "party": "counterparties",
    "account": "counterparty accounts",
    "bank": "banks",
    "country": "countries",
    "currency": "currencies",
}
# The conditions that a writer most often gets wrong come first.
LIKELY_SLIPS = (
    ("amount",),
    ("spans",),
    ("counterparties",),
    ("channels",),
    ("direction",),
    ("countries",),
    ("amount_currency",),
    ("memo",),
    ("relations",),
)


class Finding(NamedTuple):
    """`holds` is None where the ledger cannot settle the claim."""

    holds: bool | None
    found: str
    rows: Sequence[Row] = ()


class Claim(Protocol):
    def test(self, ledger: Ledger) -> Finding: ...


def tally(rows: Sequence[Row]) -> str:
    if not rows:
        return "no such transactions"
    sums = " and ".join(figure(total, currency) for currency, total in totals(list(rows)).items())
    return f"{figure(len(rows), 'transaction')} totaling {sums}"


def mixed(rows: Sequence[Row]) -> Finding:
    return Finding(None, f"The rows are in several currencies, which are never added or compared: {tally(rows)}", rows)


@dataclass(frozen=True)
class Exists:
    selection: Selection

    def __str__(self) -> str:
        return f"There is at least one among {self.selection}"

    def test(self, ledger: Ledger) -> Finding:
        if rows := ledger.rows(self.selection):
            return Finding(True, ledger.show(rows[0], self.selection) if len(rows) == 1 else tally(rows), rows)
        if gap := _unrecorded(self.selection, ledger):
            return Finding(None, gap)
        looser = [self.selection.without(*slip) for slip in LIKELY_SLIPS] + [replace(self.selection, status=ANY_STATUS)]
        near = [(rows, other) for other in looser if other != self.selection and (rows := ledger.rows(other))]
        if not near:
            return Finding(False, tally([]))
        rows, other = min(near, key=lambda pair: len(pair[0]))
        shown = "; ".join(ledger.show(row, other) for row in rows) if len(rows) <= 3 else f"{tally(rows)} among {other}"
        return Finding(False, f"no such transaction; nearest: {shown}", rows)


@dataclass(frozen=True)
class Absent:
    selection: Selection

    def __str__(self) -> str:
        return f"There are no {self.selection}"

    def test(self, ledger: Ledger) -> Finding:
        if rows := ledger.rows(self.selection):
            return Finding(False, tally(rows), rows)
        if not ledger.subject.usage:
            return Finding(None, "The ledger holds no transactions on the subject at all")
        if self.selection.amount_currency:
            unpriced = ledger.rows(self.selection.without("amount"))
            if any(row.currency != self.selection.amount_currency for row in unpriced):
                return mixed(unpriced)
        gap = _unrecorded(self.selection, ledger)
        return Finding(None, gap) if gap else Finding(True, tally(rows))


def _unrecorded(selection: Selection, ledger: Ledger) -> str | None:
    """What is missing is not known, so a row with a blank may be the very one in question."""
    counterparties = ledger.subject.counterparties
    if selection.channels and any(row.channel is None for row in ledger.rows(selection.without("channels"))):
        return "The channel of some transactions is not recorded"
    if selection.countries is not None:
        rest = selection.without("countries")
        country = ledger.attribute("country", rest)
        if any(ledger.counterparty(row, rest) and not country(row) for row in ledger.rows(rest)):
            return "The country of some counterparties is not recorded"
    for column in {column for column, _ in selection.names} - {"id"}:
        blank = frozenset(account.id for account in counterparties.values() if getattr(account, column) is None)
        if blank and ledger.rows(replace(selection, counterparties=blank)):
            return f"The {column} of some counterparty accounts is not recorded"
    return None


@dataclass(frozen=True)
class Count:
    selection: Selection
    stated: Quantity
    unit: str | None = None
    consecutive: bool = False

    def __str__(self) -> str:
        if self.unit is None:
            return f"The number of {self.selection} is {self.stated}"
        run = "consecutive" if self.consecutive else "distinct"
        return f"The number of {run} {PLURALS.get(self.unit, f'{self.unit}s')} in {self.selection} is {self.stated}"

    def test(self, ledger: Ledger) -> Finding:
        rows = ledger.rows(self.selection)
        if self.unit is None:
            return Finding(
                self.stated.holds(len(rows)) and (bool(rows) or self.stated.value == 0 or None), f"{len(rows):,}", rows
            )
        read = ledger.attribute(self.unit, self.selection)
        values = {
            read(row)
            for row in rows
            if self.unit in ("day", "month", "currency") or ledger.counterparty(row, self.selection)
        }
        if None in values:
            return Finding(None, f"The {self.unit} of some counterparties is not recorded", rows)
        if self.consecutive and rows and ledger.distance(rows[0], rows[-1], "day") + 1 != len(values):
            return Finding(False, f"{len(values)} days from {ledger.day(rows[0])} through {ledger.day(rows[-1])}", rows)
        return Finding(self.stated.holds(len(values)) and (bool(rows) or None), f"{len(values):,}", rows)


@dataclass(frozen=True)
class Total:
    """One stated sum for each currency that the rows are in."""

    selection: Selection
    stated: tuple[Quantity, ...]

    def __str__(self) -> str:
        return f"The total of {self.selection} is {' and '.join(map(str, self.stated))}"

    def test(self, ledger: Ledger) -> Finding:
        return sums_to(ledger.rows(self.selection), self.stated)


def sums_to(rows: Sequence[Row], stated: Sequence[Quantity]) -> Finding:
    sums = totals(list(rows))
    holds = all(amount.unit in sums and amount.holds(sums[amount.unit]) for amount in stated)
    left_out = sums.keys() - {amount.unit for amount in stated}
    if holds and left_out and any(amount.op not in ("gt", "ge") for amount in stated):
        return mixed(rows)
    if (
        not holds
        and all(amount.op in ("lt", "le") for amount in stated)
        and not sums.keys() & {amount.unit for amount in stated}
    ):
        return Finding(None, tally(rows), rows)
    return Finding(
        holds, " and ".join(figure(total, currency) for currency, total in sums.items()) or tally(rows), rows
    )


@dataclass(frozen=True)
class Statistic:
    """The average, median, largest or smallest amount, of single rows or of the sum for each `per` day or month."""

    selection: Selection
    measure: str
    stated: Quantity
    per: str | None = None

    def __str__(self) -> str:
        name = {"max": "largest", "min": "smallest"}.get(self.measure, self.measure)
        return f"The {name} {f'total for a {self.per}' if self.per else 'amount'} of {self.selection} is {self.stated}"

    def test(self, ledger: Ledger) -> Finding:
        rows = ledger.rows(self.selection)
        if not rows or len(totals(rows)) > 1:
            return mixed(rows) if rows else Finding(False, tally(rows))
        amounts = (
            list(sums_by(self.per, rows, self.selection, ledger).values()) if self.per else [row.amount for row in rows]
        )
        if self.measure != "average":
            actual = PICKS[self.measure](amounts)
            holds = self.stated.holds_rounded(actual, CENT) if self.measure == "median" else self.stated.holds(actual)
        elif count := self._periods() if self.per else len(amounts):
            actual = sum(amounts, Decimal(0)) / count
            holds, actual = (
                self.stated.holds_rounded(actual, CENT),
                actual.quantize(CENT) if 1 < actual < 10**20 else actual,
            )
        else:
            return Finding(None, f"An average for each {self.per} needs a period of whole {self.per}s", rows)
        return Finding(holds and rows[0].currency == self.stated.unit, figure(actual, rows[0].currency), rows)

    def _periods(self) -> int | None:
        if not self.selection.spans or len(self.selection.spans) > 1:
            return None
        span = self.selection.spans[0]
        if self.per == "day":
            return span.days
        whole = span.start.day == span.end.day == 1
        return (span.end.year - span.start.year) * 12 + span.end.month - span.start.month if whole else None


def sums_by(unit: str, rows: Sequence[Row], selection: Selection, ledger: Ledger) -> dict[object, Decimal]:
    read = ledger.attribute(unit, selection)
    sums: dict[object, Decimal] = defaultdict(Decimal)
    for row in rows:
        sums[read(row)] += row.amount
    return sums


@dataclass(frozen=True)
class PeriodsOver:
    """On `count` days, or in `count` months, the rows add up to `stated`."""

    selection: Selection
    stated: Quantity
    count: Quantity
    per: str = "day"

    def __str__(self) -> str:
        return f"The number of {self.per}s on which {self.selection} total {self.stated} is {self.count}"

    def test(self, ledger: Ledger) -> Finding:
        rows = [row for row in ledger.rows(self.selection) if row.currency == self.stated.unit]
        periods = {
            at for at, total in sums_by(self.per, rows, self.selection, ledger).items() if self.stated.holds(total)
        }
        read = ledger.attribute(self.per, self.selection)
        return Finding(
            self.count.holds(len(periods)),
            figure(len(periods), self.per),
            [row for row in rows if read(row) in periods],
        )


@dataclass(frozen=True)
class Lasts:
    """From the first of the rows to the last takes `stated`."""

    selection: Selection
    stated: Quantity

    def __str__(self) -> str:
        return f"From the first to the last of {self.selection} is {self.stated}"

    def test(self, ledger: Ledger) -> Finding:
        if len(rows := ledger.rows(self.selection)) < 2:
            return Finding(None if rows else False, tally(rows), rows)
        apart = ledger.distance(rows[0], rows[-1], self.stated.unit)
        # Monday to Friday is four days or five, as one counts.
        counts = [apart, apart + 1] if self.stated.unit == "day" else [apart]
        holds = any(self.stated.holds_rounded(count, Decimal(1)) for count in counts)
        return Finding(holds, figure(round(counts[-1], 1), self.stated.unit), rows)
