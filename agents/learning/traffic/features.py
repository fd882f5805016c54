"""A transaction's inputs to the monitoring model: what it is, and what each of its parties did before it.

A party's inputs are a function of its latest rows as of the transaction, so they are the same in any batch. Sums are
kept in whole cents, since a running total of floats would depend on where the batch began.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DAY = 86_400
WINDOW_DAYS = (2, 7, 30)
# A window holds at most this many rows. A counterparty is new if it is not among as many before, within MEMORY_DAYS.
WINDOW_ROWS = 250
MEMORY_DAYS = 60
ROWS_NEEDED, DAYS_NEEDED = 2 * WINDOW_ROWS, max(WINDOW_DAYS) + MEMORY_DAYS


class Legs(NamedTuple):
    """Accounts' rows as columns, in order of account and then of time. Accounts are numbers, and -1 is nobody."""

    account: Array
    second: Array
    outgoing: Array
    other: Array
    cents: Array
    cash: Array
    card: Array
    abroad: Array


def party_inputs(legs: Legs, at: Array) -> Iterator[tuple[str, Array]]:
    """Each input by name, for the legs at these indexes. NaN is not known."""
    past = _Past(legs, at)
    transfer = ~legs.cash & ~legs.card & (legs.other >= 0)
    last_dealing = past.previous_with_same_party()
    new = transfer & (last_dealing < 0)
    kinds = {
        "all": np.ones_like(new),
        "cash": legs.cash,
        "transfers": transfer,
        "new": new,
        "abroad": legs.abroad & transfer,
    }
    cents = legs.cents[at]

    yield "known_days", (legs.second[at] - legs.second[past.start(MEMORY_DAYS)]) / DAY
    yield "pair_days", past.days_since(last_dealing[at])
    for way, side in (("in", ~legs.outgoing), ("out", legs.outgoing)):
        for kind, chosen in kinds.items():
            for days in WINDOW_DAYS:
                yield f"{kind}_{way}_count_{days}", past.total(side & chosen, days)
                yield f"{kind}_{way}_sum_{days}", past.total((side & chosen) * legs.cents, days) / 100
        count, total = past.total(side, 30), past.total(side * legs.cents, 30)
        yield f"to_usual_{way}", _ratio(cents * count, total)
        yield f"new_share_{way}", _ratio(past.total(side & new, 30), past.total(side & transfer, 30))
        for kind in ("transfers", "new"):
            latest = past.latest(side & kinds[kind])
            yield f"last_{kind}_{way}_days", past.days_since(latest)
            yield f"to_last_{kind}_{way}", np.where(latest < 0, np.nan, _ratio(cents, legs.cents[latest]))
    for days in WINDOW_DAYS:
        yield f"share_out_{days}", _ratio(past.total(legs.outgoing * legs.cents, days), past.total(legs.cents, days))


class _Past:
    """Looks back from some legs, and never beyond their own account or the bounds above."""

    def __init__(self, legs: Legs, at: Array) -> None:
        self.legs, self.at = legs, at
        # One ascending number for account and time, so that a single search finds every window's start.
        self._keys = (legs.account.astype(np.int64) << 40) + (legs.second - legs.second.min() + DAYS_NEEDED * DAY)
        self._starts: dict[int, Array] = {}

    def start(self, days: int) -> Array:
        if days not in self._starts:
            by_time = np.searchsorted(self._keys, self._keys[self.at] - days * DAY, side="right")
            self._starts[days] = np.maximum(by_time, self.at - WINDOW_ROWS + 1)
        return self._starts[days]

    def total(self, values: Array, days: int) -> Array:
        running = np.concatenate([[0], np.cumsum(values, dtype=np.int64)])
        return running[self.at + 1] - running[self.start(days)]

    def latest(self, chosen: Array) -> Array:
        """The index of the last chosen leg before each, within the longest window; else -1."""
        last = np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1))
        before = np.concatenate([[-1], last])[self.at]
        return np.where(before >= self.start(max(WINDOW_DAYS)), before, -1)

    def previous_with_same_party(self) -> Array:
        """For every leg, the index of the account's last dealing with that party, either way; else -1."""
        legs = self.legs
        order = np.lexsort((legs.other, legs.account))
        earlier, later = order[:-1], order[1:]
        remembered = (
            (legs.other[later] >= 0)
            & (legs.other[later] == legs.other[earlier])
            & (self._keys[later] - self._keys[earlier] < MEMORY_DAYS * DAY)
            & (later - earlier < WINDOW_ROWS)
        )
        previous = np.full(len(order), -1)
        previous[later[remembered]] = earlier[remembered]
        return previous

    def days_since(self, indexes: Array) -> Array:
        return np.where(indexes < 0, np.nan, (self.legs.second[self.at] - self.legs.second[indexes]) / DAY)


def _ratio(above: Array, below: Array) -> Array:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below != 0)
