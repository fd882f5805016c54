"""Which way a row's money went: by its sign, its column, or a debit or credit mark beside it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from cases.importing import vocabulary
from cases.importing.headers import Layout
from cases.importing.problems import ImportRefused
from cases.importing.reading import Reading
from cases.ledger.rows import RowError

SURVEYED_ROWS = 10_000
NEGATIVE_OPTIONS = "Give --negative reversal, or --negative unsigned to drop the sign"

Values = dict[str, Any]
"""A row's parsed cells by field. An amount is a pair of the number and the currency written beside it."""


class Signs:
    def __init__(self, reading: Reading, layout: Layout, values_of: Callable[[list[str]], Values]) -> None:
        self.reading, self.layout, self.options, self.values_of = reading, layout, reading.options, values_of
        present = [field for field in ("amount", "debit", "credit") if field in layout.fields]
        self.fields = ["debit", "credit"] if {"debit", "credit"} <= {*present} else present[:1]

    def written(self, values: Values) -> tuple[str, Decimal, str | None]:
        """The field that holds the row's amount, the amount as it is written, and its currency."""
        filled = [(field, values[field][0], values[field][1]) for field in self.fields if values[field]]
        if not filled and (total := values.get("amount")) and not total[0]:
            return "credit", total[0], total[1]
        if not filled:
            raise RowError({self.fields[0]: "is required" if len(self.fields) == 1 else "or the credit is required"})
        if len(filled) > 1 and filled[0][1] and filled[1][1]:
            raise RowError({"credit": "stands beside a debit, so the row has no one direction"})
        return filled[0] if filled[0][1] else filled[-1]

    def of_transfer(self, amount: Decimal) -> Decimal:
        """Negative where it flows back to the sender."""
        if amount < 0 and self.options.negative is None:
            raise RowError({"amount": f"is negative. {NEGATIVE_OPTIONS}"})
        return amount if amount < 0 and self.options.negative == "reversal" else amount.copy_abs()

    def of_entry(self, field: str, amount: Decimal, values: Values) -> Decimal:
        """Negative where it leaves the statement's account."""
        if side := _side(field, values):
            flip = (side == "out") != self._is_written_negative(side, field, amount)
        elif "direction" in values and not any(negative for _, negative in self._counts):
            raise RowError({"direction": "says neither debit nor credit, and the amounts have no signs"})
        else:
            flip = self.positive == "out"
        return amount.copy_negate() if flip else amount

    @cached_property
    def pays_merchants(self) -> bool:
        return vocabulary.speaks_of_cards(self.layout.header("counterparty_name"))

    @cached_property
    def positive(self) -> str:
        """Which way a positive amount flows. A bank account's statement and a card's say opposite things."""
        if self.options.positive:
            return self.options.positive
        if "balance" in self.layout.fields or self._counts[None, False] <= self._counts[None, True]:
            return "in"
        has_negatives = any(amount < 0 for _, amount in self._surveyed())
        if self.pays_merchants and not has_negatives:
            self.reading.note("Every amount is read as a payment to its merchant. Give --positive in if it is not.")
            return "out"
        if any(map(vocabulary.speaks_of_cards, self.layout.headers)):
            doubt = "on a card's statement a positive amount may be a charge or a credit"
        elif has_negatives or re.search(
            r"\+|CR", "".join(self.layout.sampled(self.layout.fields["amount"][0])).upper()
        ):
            self.reading.note("Positive amounts are read as money in. For a card's charges, give --positive out.")
            return "in"
        else:
            doubt = "no amount has a sign, so nothing says which way the money went"
        raise ImportRefused(f"{doubt}. Give --positive in or --positive out")

    def _is_written_negative(self, side: str, field: str, amount: Decimal) -> bool:
        """Whether a minus is only how this bank writes one side. Otherwise it marks a reversal."""
        if self.options.negative:
            return self.options.negative == "unsigned" and amount < 0
        if side == "out":
            return self._counts[side, True] > self._counts[side, False]
        if amount < 0 and not self._counts[side, False]:
            raise RowError({field: f"is negative, as every credit is. {NEGATIVE_OPTIONS}"})
        return False

    @cached_property
    def _counts(self) -> Counter[tuple[str | None, bool]]:
        """How many amounts of each side are negative, and how many are not."""
        return Counter((side, amount < 0) for side, amount in islice(self._surveyed(), SURVEYED_ROWS) if amount)

    def _surveyed(self) -> Iterator[tuple[str | None, Decimal]]:
        for line, row in self.layout.grid.rows():
            if line > self.layout.header_line:
                with suppress(RowError):
                    values = self.values_of(row + [""] * len(self.layout.headers))
                    field, amount, _ = self.written(values)
                    yield _side(field, values), amount


def _side(field: str, values: Values) -> str | None:
    """The direction that a row states apart from the sign of its amount."""
    return {"debit": "out", "credit": "in"}.get(field) or values.get("direction")
