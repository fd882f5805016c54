"""Typed claims that words imply. Where one fails, the words are in doubt and no figure is wrong."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from sar.checker.proof.claims import Finding, tally
from sar.checker.proof.ledger import Ledger
from sar.checker.proof.selection import Selection


@dataclass(frozen=True)
class Unique:
    selection: Selection

    def __str__(self) -> str:
        return f"There is only one among {self.selection}"

    def test(self, ledger: Ledger) -> Finding:
        rows = ledger.rows(self.selection)
        return Finding(len(rows) == 1 or None, tally(rows), rows)


@dataclass(frozen=True)
class Covered:
    """At no time has more of `rows` gone out than `source` had brought in, in the same currency."""

    rows: Selection
    source: Selection

    def __str__(self) -> str:
        return f"The {self.rows} come after, and to no more than, the {self.source}"

    def test(self, ledger: Ledger) -> Finding:
        went, came = ledger.rows(self.rows), ledger.rows(self.source)
        moves = [(row, -1) for row in went] + [(row, 1) for row in came]
        left: dict[str, Decimal] = defaultdict(Decimal)
        for row, sign in sorted(moves, key=lambda move: (move[0].occurred_at, -move[1])):
            left[row.currency] += sign * row.amount
            if left[row.currency] < 0:
                return Finding(None, f"Too little had come by the {ledger.show(row, self.rows)}", [row])
        return Finding(bool(went) or None, tally(came), [*came, *went])
