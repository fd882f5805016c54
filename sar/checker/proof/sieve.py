"""Filters rows by conditions. The readings of a sentence share most of theirs, so each is tested only once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

from sar.checker.proof.conditions import Condition
from sar.checker.proof.rows import Row

CONDITIONS_KEPT = 256
# One byte for each row. A row may fit while its low bit is set, and surely does while both are.
ANSWERS = {False: 0b00, None: 0b01, True: 0b11}


class Sieve:
    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._answers = lru_cache(CONDITIONS_KEPT)(self._test)

    def sift(self, conditions: Sequence[Condition]) -> tuple[list[Row], list[Row]]:
        """The rows that surely fit, and those that may."""
        combined = int.from_bytes(bytes([ANSWERS[True]]) * len(self.rows))
        for one in conditions:
            combined &= self._answers(one) if one.column != "order" else combined
        # The order of events is dear to test, so it is tested only on the rows that are left.
        orders = [one for one in conditions if one.column == "order"]

        def answered(answer: bool | None) -> list[Row]:
            only = bytes(byte == ANSWERS[answer] for byte in range(256))
            rows = compress(self.rows, combined.to_bytes(len(self.rows)).translate(only))
            return [row for row in rows if all(one.holds(row) for one in orders)] if orders else list(rows)

        return answered(True), answered(None)

    def _test(self, condition: Condition) -> int:
        return int.from_bytes(bytes(ANSWERS[condition.holds(row)] for row in self.rows))
