"""Which way a row's money went: by its sign, its column, or a debit or credit mark beside it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

from cases.importing.columns import vocabulary
from cases.importing.columns.headers import AMOUNT_FIELDS, Layout
from cases.importing.formats.reading import Reading
from cases.importing.problems import ImportRefused
from cases.importing.values.amounts import Amounts
from cases.ledger.rows import RowError

SURVEYED_ROWS = 10_000
CARD_DOUBT = "on a card's statement a positive amount may be a charge or a credit"
POSITIVE_OPTIONS = "Give --positive in or --positive out"
SIDES = {"debit": "out", "credit": "in"}
NEGATIVE_OPTIONS = "Give --negative reversal, or --negative unsigned to drop the sign"

Values = dict[str, Any]
"""A row's parsed cells by field, and under `cells` the row. An amount is a pair of the number and its currency."""


class Signs:
    def __init__(
        self, reading: Reading, layout: Layout, values_of: Callable[[list[str]], Values], amounts: Amounts
    ) -> None:
        self.reading, self.layout, self.options = reading, layout, reading.options
        self.values_of, self.amounts = values_of, amounts
        present = [field for field in AMOUNT_FIELDS if field in layout.fields]
        self.fields = ["debit", "credit"] if {"debit", "credit"} <= {*present} else present[:1]

    def written(self, values: Values) -> tuple[str, Decimal, str | None]:
        """The field that holds the row's amount, the amount as it is written, and its currency."""
        first, last = values[self.fields[0]], values[self.fields[-1]]
        if first and (first[0] or not last):
            if last and last[0] and len(self.fields) > 1:
                raise RowError({"credit": "stands beside a debit, so the row has no one direction"})
            return self.fields[0], first[0], first[1]
        if last:
            return self.fields[-1], last[0], last[1]
        if (total := values.get("amount")) and not total[0]:
            return "credit", total[0], total[1]
        raise RowError({self.fields[0]: "is required" if len(self.fields) == 1 else "or the credit is required"})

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
    def is_by_card(self) -> bool:
        return self.pays_merchants or self.layout.lists_card_takings

    @cached_property
    def positive(self) -> str:
        """Which way a positive amount flows. A bank account's statement and a card's say opposite things."""
        if self.options.positive:
            return self.options.positive
        if self._counts[None, False] < self._counts[None, True] and not self.layout.lists_card_takings:
            return "in"
        if self.layout.lists_card_takings:
            self.reading.note(
                "The cards are the payers', so positive amounts are money in. Give --positive out if not."
            )
            return "in"
        has_negatives = any(amount < 0 for _, amount in self._surveyed())
        is_card = any(map(vocabulary.speaks_of_cards, self.layout.headers))
        charges = self._signs_of_charges() if has_negatives else set()
        if is_card and charges == {"positive"}:
            self.reading.note("Positive amounts are read as a card's charges. Give --positive in if they are not.")
            return "out"
        if "positive" in charges:
            raise ImportRefused(f"{CARD_DOUBT}. {POSITIVE_OPTIONS}")
        if "balance" in self.layout.fields:
            if not has_negatives and self._balance_falls():
                raise ImportRefused(
                    "no amount has a sign, but the balance falls by some of them. "
                    "Give --map 'COLUMN=direction' for the column that tells debits from credits. "
                    "Give --positive out if all are debits"
                )
            return "in"
        if charges or self._counts[None, False] == self._counts[None, True]:
            return "in"
        if self.pays_merchants and not has_negatives:
            self.reading.note("Every amount is read as a payment to its merchant. Give --positive in if it is not.")
            return "out"
        if is_card:
            raise ImportRefused(f"{CARD_DOUBT}. {POSITIVE_OPTIONS}")
        amounts = "".join(self.layout.sampled(self.layout.fields["amount"][0])).upper()
        if not (has_negatives or "+" in amounts or "CR" in amounts):
            raise ImportRefused(f"no amount has a sign, so nothing says which way the money went. {POSITIVE_OPTIONS}")
        self.reading.note("Positive amounts are read as money in. Give --positive out for a card's charges.")
        return "in"

    def _signs_of_charges(self) -> set[str]:
        """Which sign money out has, by the rows that call themselves a purchase or a card's repayment."""
        signs = set()
        for amount, row in self._sampled():
            if vocabulary.is_purchase(self.layout.cell(row, "type")):
                signs.add("positive" if amount > 0 else "negative")
            elif vocabulary.speaks_of_repayment(" ".join(row)):
                signs.add("negative" if amount > 0 else "positive")
        return signs

    def _balance_falls(self) -> bool:
        """Whether the balance falls by a row's amount, unless it only rises when the rows are read the other way."""
        steps = []
        for amount, row in self._sampled():
            with suppress(ValueError):
                steps.append((amount, self.amounts.read(self.layout.cell(row, "balance"))[0]))
        moves = [
            {(after - before) / amount for (_, before), (amount, after) in pairwise(ordered)}
            for ordered in (steps, steps[::-1])
        ]
        return {1} not in moves and any(-1 in factors for factors in moves)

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
        rows = (row for line, row in self.layout.grid.rows() if line > self.layout.header_line)
        return ((side, amount) for side, amount, _ in self._read(rows))

    def _sampled(self) -> Iterator[tuple[Decimal, list[str]]]:
        return ((amount, row) for _, amount, row in self._read(row for _, row in self.layout.sample) if amount)

    def _read(self, rows: Iterable[list[str]]) -> Iterator[tuple[str | None, Decimal, list[str]]]:
        for row in rows:
            with suppress(RowError):
                values = self.values_of(row + [""] * len(self.layout.headers))
                field, amount, _ = self.written(values)
                is_noise = (kind := values.get("type")) and not kind.moves_money
                if not is_noise and values.get("status") != "pending":
                    yield _side(field, values), amount, row


def _side(field: str, values: Values) -> str | None:
    """The direction that a row states apart from the sign of its amount."""
    return SIDES.get(field) or values.get("direction")
