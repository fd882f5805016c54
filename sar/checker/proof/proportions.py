"""Typed claims that weigh a part of some rows against the whole: all, a share, the largest, a full list."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from sar.checker.proof.claims import Finding, mixed, sums_by, sums_to, tally
from sar.checker.proof.ledger import Ledger
from sar.checker.proof.queries import Row, totals
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import Quantity, figure


@dataclass(frozen=True)
class Every:
    """Every row of `whole` is in `part`, and there is at least one."""

    whole: Selection
    part: Selection

    def __str__(self) -> str:
        return f"All {self.whole} are {self.part}"

    def test(self, ledger: Ledger) -> Finding:
        rows, fitting = ledger.rows(self.whole), {row.id for row in ledger.rows(self.part)}
        if exceptions := [row for row in rows if row.id not in fitting]:
            example = ledger.show(exceptions[0], self.whole)
            return Finding(False, f"{len(exceptions):,} of {len(rows):,} are not, such as the {example}", exceptions)
        return Finding(bool(rows), tally(rows), rows)


@dataclass(frozen=True)
class Share:
    whole: Selection
    part: Selection
    stated: Quantity
    by_value: bool

    def __str__(self) -> str:
        return f"By {'value' if self.by_value else 'number'}, {self.part} are {self.stated} of {self.whole}"

    def test(self, ledger: Ledger) -> Finding:
        part, whole = ledger.rows(self.part), ledger.rows(self.whole)
        if self.by_value and len(totals([*part, *whole])) > 1:
            return mixed(whole)
        above, below = (sum((row.amount if self.by_value else 1 for row in rows), Decimal(0)) for rows in (part, whole))
        if not below:
            return Finding(False, tally([]))
        if not part and self.stated.holds(0) and self.stated.value:
            # "Less than 5%" of nothing at all is more likely two sets that were misread as a part and its whole.
            return Finding(None, tally([]))
        share = Decimal(100 * above) / Decimal(below)
        return Finding(self.stated.holds_rounded(share, self.stated.precision), f"{share:.1f}%", [*part, *whole])


@dataclass(frozen=True)
class Exceeds:
    larger: Selection
    smaller: Selection
    by_value: bool

    def __str__(self) -> str:
        return f"By {'value' if self.by_value else 'number'}, {self.larger} exceed {self.smaller}"

    def test(self, ledger: Ledger) -> Finding:
        sides = ledger.rows(self.larger), ledger.rows(self.smaller)
        both = [*sides[0], *sides[1]]
        if self.by_value and len(totals(both)) > 1:
            return mixed(both)
        above, below = (sum(row.amount if self.by_value else 1 for row in rows) for rows in sides)
        return Finding(above > below, " against ".join(map(tally, sides)), both)


@dataclass(frozen=True)
class Extreme:
    """The largest, smallest, first, last or only row of `whole` is in `part`."""

    whole: Selection
    which: str
    part: Selection
    # 2 for "the second largest".
    rank: int = 1

    def __str__(self) -> str:
        name = {"max": "largest", "min": "smallest"}.get(self.which, self.which)
        return (
            f"{'The' if self.rank == 1 else f'Number {self.rank} from the'} {name} of {self.whole} is among {self.part}"
        )

    def test(self, ledger: Ledger) -> Finding:
        rows = ledger.rows(self.whole)
        if len(rows) < self.rank or (self.which == "only" and len(rows) > 1):
            return Finding(False, tally(rows), rows)
        if self.which in ("max", "min") and len(totals(rows)) > 1:
            return mixed(rows)
        ranks = [row.amount if self.which in ("max", "min") else row.occurred_at for row in rows]
        best = sorted(ranks, reverse=self.which in ("max", "last"))[self.rank - 1]
        extremes = [row for row, rank in zip(rows, ranks, strict=True) if rank == best]
        fitting = {row.id for row in ledger.rows(self.part)}
        shown = [row for row in extremes if row.id in fitting]
        return Finding(bool(shown), ledger.show((shown or extremes)[0], self.whole), shown or extremes)


@dataclass(frozen=True)
class Leader:
    """No counterparty (or country, or bank) has more of `whole` than the one in `part`."""

    whole: Selection
    unit: str
    part: Selection
    by_value: bool

    def __str__(self) -> str:
        return f"By {'value' if self.by_value else 'number'}, no {self.unit} has more of {self.whole} than {self.part}"

    def test(self, ledger: Ledger) -> Finding:
        rows, part = ledger.rows(self.whole), ledger.rows(self.part)
        if self.by_value and len(totals(rows)) > 1:
            return mixed(rows)
        counts = Counter(map(ledger.attribute(self.unit, self.whole), rows))
        sums = (
            sums_by(self.unit, rows, self.whole, ledger)
            if self.by_value
            else {k: Decimal(n) for k, n in counts.items()}
        )
        if not sums:
            return Finding(False, tally([]))
        leader = max(sums, key=sums.__getitem__)
        if leader is None:
            return Finding(None, f"More is in cash, or with a {self.unit} that is not recorded", rows)
        found = f"{leader}, with {figure(sums[leader], rows[0].currency if self.by_value else 'transaction')}"
        named = [sums.get(name) for name in sums_by(self.unit, part, self.part, ledger)]
        tied = list(sums.values()).count(sums[leader]) > 1
        return Finding(named == [sums[leader]] and (None if tied else True), found, rows)


@dataclass(frozen=True)
class Listed:
    """A list, in which each of `singles` is a row of its own. It may cover `whole`, or add up to `total`."""

    singles: tuple[Selection, ...]
    groups: tuple[Selection, ...]
    whole: Selection | None = None
    total: tuple[Quantity, ...] = ()

    def __str__(self) -> str:
        if self.total:
            return f"The listed transactions total {' and '.join(map(str, self.total))}"
        return f"The list covers all {self.whole}" if self.whole else "Each listed transaction is a different one"

    def test(self, ledger: Ledger) -> Finding:
        named = {row.id: row for group in self.groups for row in ledger.rows(group)}
        taken: dict[str, Row] = {}
        for candidates in sorted(map(ledger.rows, self.singles), key=len):
            if not (row := next((row for row in candidates if row.id not in taken and row.id not in named), None)):
                return Finding(False, "fewer such transactions than are listed", list(taken.values()))
            taken[row.id] = row
        rows = list((named | taken).values())
        if self.total:
            return sums_to(rows, self.total)
        if self.whole and (
            missed := [row for row in ledger.rows(self.whole) if row.id not in named and row.id not in taken]
        ):
            return Finding(False, f"{len(missed):,} more, such as the {ledger.show(missed[0], self.whole)}", missed)
        return Finding(True, tally(rows), rows)
