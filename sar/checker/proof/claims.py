"""The claims that count, add up or find rows. Those that range over a whole are in ranging.py."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from statistics import median

from cases.evidence.query import EvidenceRecord
from sar.checker.proof.conditions import distance, one_of
from sar.checker.proof.rows import Row, totals
from sar.checker.proof.selection import Selection
from sar.checker.statements.wording import noun_of
from sar.checker.words.quantities import WELL, Quantity, Span, figure

CENT = Decimal("0.01")
NOTHING = "no such transactions"
# The conditions that a writer most often gets wrong come first.
LIKELY_SLIPS = ("amount", "time", "party", "account", "channel", "direction", "status", "country", "memo", "order")
STATISTICS: dict[str, Callable[[list[Decimal]], Decimal]] = {
    "smallest": min, "largest": max, "median": median, "average": lambda amounts: sum(amounts) / Decimal(len(amounts)),
}  # fmt: skip
# A rhythm may be a day out, as it is around a holiday.
SERIES: dict[str, tuple[str, Callable[[Row, Row], bool]]] = {
    "rising": ("larger than", lambda one, later: one.amount < later.amount),
    "equal": ("as large as", lambda one, later: one.amount == later.amount),
    "weekly": ("a week after", lambda one, later: 6 <= distance(one, later, "day") <= 8),
    "biweekly": ("two weeks after", lambda one, later: 13 <= distance(one, later, "day") <= 15),
}


@dataclass(frozen=True)
class Finding:
    """`holds` is None where the ledger cannot settle the claim."""

    kind: str
    description: str
    holds: bool | None
    found: str
    selection: Selection
    rows: Sequence[Row] = ()
    # Columns that the claim speaks of, beside those that choose its rows.
    shown: frozenset[str] = frozenset()
    # The other side of a comparison.
    against: Selection | None = None

    def evidence(self) -> tuple[EvidenceRecord, ...]:
        if self.against:
            return self.selection.evidence((), self.shown) + self.against.evidence((), self.shown)
        return self.selection.evidence(self.rows, self.shown)

    def doubted(self, reason: str) -> "Finding":
        return replace(self, holds=None, found=f"{self.found}; {reason}")


def in_doubt(findings: Sequence[Finding], reason: str) -> list[Finding]:
    """The same, with nothing contradicted."""
    return [one.doubted(reason) if one.holds is False else one for one in findings]


def tally(rows: Sequence[Row]) -> str:
    if len(rows) < 2:
        return show(rows[0]) if rows else NOTHING
    return f"{len(rows):,} transactions totaling {_sums(rows)}"


def show(row: Row) -> str:
    other = row.party or (row.counterparty and f"account {row.counterparty}")
    towards = f" {'from' if row.direction == 'in' else 'to'} {other}" if other else ""
    return f"{noun_of(row)} of {figure(row.amount, row.currency)} on {row.occurred_at.date()}{towards}"


def _sums(rows: Sequence[Row]) -> str:
    return " and ".join(figure(total, currency) for currency, total in totals(rows).items())


def finding_on(kind: str, description: str, holds: bool | None, found: str, selection: Selection) -> Finding:
    """A claim that fails on the rows that surely fit might hold with those that may."""
    finding = Finding(kind, description, holds, found, selection, selection.rows)
    return finding.doubted(gap_in(selection)) if holds is False and selection.unsure else finding


def gap_in(selection: Selection) -> str:
    return f"the record does not settle whether this is one: {show(selection.unsure[0])}"


def in_one_currency(finding: Finding, rows: Sequence[Row]) -> Finding:
    mixed = len(totals(rows)) > 1
    return (
        replace(finding, holds=None, found=f"Currencies are never added or compared: {tally(rows)}")
        if mixed
        else finding
    )


def exists(selection: Selection, at_least: int = 1) -> Finding:
    description = f"There {'is at least one' if at_least == 1 else 'are several'} among {selection}"
    rows = selection.rows
    if rows or selection.unsure:
        return finding_on("exists", description, bool(rows) and (len(rows) >= at_least or None), tally(rows), selection)
    looser = [selection.without(column).rows for column in LIKELY_SLIPS]
    near = min(filter(None, looser), key=len, default=[])
    nearest = "; ".join(map(show, near)) if len(near) <= 3 else tally(near)
    return Finding("exists", description, False, f"{NOTHING}; nearest: {nearest}" if near else NOTHING, selection, near)


def absent(selection: Selection) -> Finding:
    finding = Finding("absent", f"There are no {selection}", not selection.rows, tally(selection.rows), selection)
    if selection.rows:
        return replace(finding, rows=selection.rows)
    if not selection.subject.rows:
        return finding.doubted("the ledger holds no transactions on these accounts at all")
    if selection.unsure:
        return finding.doubted(gap_in(selection))
    if all(one.accepted == frozenset({"completed"}) for one in selection.conditions if one.column == "status"):
        undone = selection.without("status").where(one_of("status", ("returned", "pending"), ""))
        if undone.rows:
            return replace(finding, rows=undone.rows).doubted(f"but there is a {show(undone.rows[0])}")
    return finding


def count(selection: Selection, stated: Quantity) -> Finding:
    rows = selection.rows
    holds = stated.holds(len(rows)) and (bool(rows) or None)
    return finding_on("count", f"The number of {selection} is {stated}", holds, f"{len(rows):,}", selection)


def key_of(column: str, row: Row) -> object:
    if column in ("day", "business_day", "month"):
        day = row.occurred_at.date()
        return day.replace(day=1) if column == "month" else day
    if column == "party":
        return (row.party or "").casefold().rstrip(".") or row.counterparty
    return getattr(row, column)


def _steps(first: Row, last: Row, unit: str) -> int:
    """January 31 and March 1 are two months apart on the calendar."""
    if unit == "month":
        return Span.of_days(first.occurred_at.date(), last.occurred_at.date()).months - 1
    return int(distance(first, last, unit))


def distinct(selection: Selection, column: str, stated: Quantity, *, consecutive: bool = False) -> Finding:
    of_others = column in ("party", "counterparty", "bank", "country")
    rows = [row for row in selection.rows if not (of_others and row.channel == "cash" and not row.counterparty)]
    values = {key_of(column, row) for row in rows}
    holds = stated.holds(len(values)) and (bool(rows) or None)
    if selection.rows and not rows:
        holds = None
    if consecutive and rows and _steps(rows[0], rows[-1], column) + 1 != len(values):
        holds = False
    description = (
        f"By {column.replace('_', ' ')}, {selection} have {stated} {'consecutive' if consecutive else 'distinct'}"
    )
    found = f"{len(values):,}: {', '.join(sorted(map(str, values))[:8])}"
    finding = replace(finding_on("count", description, holds, found, selection), shown=frozenset({column}))
    if finding.holds and len(values) == 1 and len(rows) < len(selection.rows):
        return finding.doubted("some were in cash")
    return finding.doubted(f"the {column} of some is not recorded") if None in values else finding


def total(selection: Selection, stated: Sequence[Quantity]) -> Finding:
    """One stated sum for each currency that the rows are in."""
    sums, currencies = totals(selection.rows), {one.unit for one in stated}
    holds = all(one.unit in sums and one.holds(sums[one.unit]) for one in stated)
    description = f"The total of {selection} is {' and '.join(map(str, stated))}"
    finding = finding_on("total", description, holds, _sums(selection.rows) or NOTHING, selection)
    if holds and sums.keys() - currencies and any(one.op not in ("gt", "ge") for one in stated):
        return finding.doubted("the sum in another currency is left out")
    if not sums.keys() & currencies and all(one.op in ("lt", "le") for one in stated):
        return finding.doubted("there is nothing to add up")
    return finding


def statistic(selection: Selection, name: str, stated: Quantity) -> Finding:
    description, rows = f"The {name} amount of {selection} is {stated}", selection.rows
    if not rows:
        return finding_on("statistic", description, False, NOTHING, selection)
    actual, currency = STATISTICS[name]([row.amount for row in rows]), rows[0].currency
    holds = stated.holds(actual) if name in ("smallest", "largest") else stated.holds_rounded(actual, CENT)
    found = figure(round(actual, 2) if 1 < actual < 10**20 else actual, currency)
    return in_one_currency(
        finding_on("statistic", description, holds and currency == stated.unit, found, selection), rows
    )


def lasts(selection: Selection, stated: Quantity) -> Finding:
    description, rows = f"From the first to the last of {selection} is {stated}", selection.rows
    if len(rows) < 2:
        return Finding("lasts", description, None, tally(rows), selection, rows)
    apart = distance(rows[0], rows[-1], stated.unit)
    # Monday to Friday is four days or five, as one counts.
    counts = [apart, apart + 1] if stated.unit.endswith("day") else [apart]
    holds = any(stated.holds_rounded(one, Decimal(1)) for one in counts)
    return finding_on("lasts", description, holds, figure(round(counts[-1], 1), stated.unit), selection)


def series(selection: Selection, name: str) -> Finding:
    """A trend or a rhythm that is not steady may be one all the same, so nothing is contradicted."""
    (words, follows), rows = SERIES[name], selection.rows
    holds = len(rows) > 1 and not selection.unsure and all(follows(*pair) for pair in pairwise(rows))
    found = ", ".join(f"{figure(row.amount, row.currency)} on {row.occurred_at.date()}" for row in rows[:8]) or NOTHING
    finding = finding_on("series", f"Each of {selection} is {words} the one before", holds or None, found, selection)
    return in_one_currency(finding, rows)


def exceeds(larger: Selection, smaller: Selection, *, by_value: bool, margin: Decimal = Decimal(1)) -> Finding:
    both = [*larger.rows, *smaller.rows]
    above, below = (weight(side.rows, by_value) for side in (larger, smaller))
    description = f"By {'value' if by_value else 'number'}, {larger} exceed {smaller}"
    holds = above > below and (above >= below * margin or None)
    found = f"{tally(larger.rows)} against {tally(smaller.rows)}"
    finding = Finding("exceeds", description, holds, found, larger, both, against=smaller)
    return in_one_currency(finding, both) if by_value else finding


def exceeds_by(larger: Selection, smaller: Selection, stated: Quantity) -> Finding:
    """By a sum of money, or so many times."""
    finding, both = exceeds(larger, smaller, by_value=True), [*larger.rows, *smaller.rows]
    above, below = (weight(side.rows, by_value=True) for side in (larger, smaller))
    if finding.holds and stated.unit == "times":
        nearly = replace(stated, op="about", step=stated.precision) if stated.op == "eq" else stated
        finding = replace(finding, holds=bool(below) and nearly.holds(above / below))
    elif finding.holds:
        finding = replace(finding, holds=stated.unit == both[0].currency and stated.holds(above - below))
    return replace(finding, description=f"{finding.description} by {stated}")


def weight(rows: Sequence[Row], by_value: bool) -> Decimal:
    return sum((row.amount if by_value else Decimal(1) for row in rows), Decimal(0))


def covered(went: Selection, came: Sequence[Row], *, whole: bool) -> Finding:
    """Money is passed on only if it came first, in the same currency, and covers the amount.

    Where it is said of the `whole`, little of it may be left.
    """
    left: dict[str, Decimal] = defaultdict(Decimal)
    description = f"The {went} come after, and to no more than, the credits named before"
    for row, sign in sorted(
        [(row, 1) for row in came] + [(row, -1) for row in went.rows], key=lambda pair: pair[0].occurred_at
    ):
        left[row.currency] += sign * row.amount
        if left[row.currency] < 0:
            return Finding("covered", description, None, f"Too little had come by the {show(row)}", went, [row])
    finding = Finding("covered", description, True, tally(came), went, [*came, *went.rows])
    stayed = whole and any(left[currency] > came_in * WELL for currency, came_in in totals(came).items())
    return finding.doubted(f"only {tally(went.rows)} went") if stayed else finding
