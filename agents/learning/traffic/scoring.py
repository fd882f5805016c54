"""Scoring transactions, and from their scores a customer's last 30 days."""

import heapq
import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from django.db import connection

from agents.learning.model import Model
from agents.learning.traffic.features import DAY, WINDOW_ROWS, Array
from agents.learning.traffic.reading import COLUMNS, Transfer, input_table
from agents.learning.traffic.words import in_words
from agents.policy.policy import Policy

PERIOD_DAYS = 30
# Only the riskiest count, or else a busy account would be suspect for being busy.
ROWS_COUNTED = 10
# A transaction below this risk completes no pattern, so the customer's earlier ones are not scored for it.
NOTABLE_RISK = 2.0
INPUTS_NAMED = 3
SCORED_AT_ONCE, MOST_KEPT = 40_000, 2_000_000


def combined(risks: Iterable[float]) -> float:
    """The risk that at least one of the riskiest transactions is part of a fraud."""
    return 100 * (1 - math.prod(1 - risk / 100 for risk in heapq.nlargest(ROWS_COUNTED, risks)))


def counted_at(oldest_first: Sequence[Transfer], second: int) -> Sequence[Transfer]:
    """Those of a customer's transactions that make up their risk at that time."""
    first, end = (bisect_right(oldest_first, one, key=_second) for one in (second - PERIOD_DAYS * DAY, second))
    return oldest_first[max(first, end - WINDOW_ROWS) : end]


def _second(transfer: Transfer) -> int:
    return transfer.second


@lru_cache(maxsize=1)
def _known_risks(model: Model, position: int) -> dict[str, float]:
    """Monitoring and then the panel ask for the same scores, and so do the batches of one large look."""
    return {}


@dataclass
class Scorer:
    """Scores each transaction once, on the ledger as it stood at one position."""

    model: Model
    policy: Policy
    position: int
    risks: dict[str, float] = field(init=False)

    def __post_init__(self) -> None:
        if len(_known_risks(self.model, self.position)) > MOST_KEPT:
            _known_risks.cache_clear()
        self.risks = _known_risks(self.model, self.position)

    def score(self, transfers: Iterable[Transfer]) -> None:
        new = sorted({one for one in transfers if one.id not in self.risks}, key=_second)
        for first in range(0, len(new), SCORED_AT_ONCE):
            some = new[first : first + SCORED_AT_ONCE]
            self.risks.update(zip([one.id for one in some], self.model.risks(self._table(some)), strict=True))

    def score_ahead(self, since: datetime | None, *, first_load: int = 0) -> None:
        """Before a look at many customers. In order of time, each party's rows are read far less often."""
        with connection.chunked_cursor() as cursor:
            cursor.execute(
                f"""SELECT {COLUMNS} FROM transactions_at(%s)
                WHERE status <> 'declined' AND load_id >= %s AND occurred_at >= %s::timestamptz
                ORDER BY occurred_at LIMIT {MOST_KEPT // 2}""",
                [self.position, first_load, since or "-infinity"],
            )
            while rows := cursor.fetchmany(SCORED_AT_ONCE):
                self.score(map(Transfer._make, rows))

    def risk_of(self, scored: Iterable[Transfer]) -> float:
        return combined(self.risks[one.id] for one in scored)

    def notable(self, scored: Iterable[Transfer]) -> list[Transfer]:
        """The ones that a customer's risk rests on, the riskiest first."""
        riskiest = heapq.nlargest(ROWS_COUNTED, scored, key=lambda one: self.risks[one.id])
        return [one for one in riskiest if self.risks[one.id] >= NOTABLE_RISK]

    def causes(self, transfers: Sequence[Transfer]) -> list[list[str]]:
        """For each, the inputs that raised its score most, by the trees' Shapley values."""
        found = []
        for row in self._table(transfers) if transfers else ():
            values = dict(zip(self.model.features, row.tolist(), strict=True))
            parts = self.model.explained(row[None, :]).contributions
            pushing = [feature for feature, part in parts.items() if part > 0 and not math.isnan(values[feature])]
            strongest = heapq.nlargest(INPUTS_NAMED, pushing, key=parts.__getitem__)
            found.append([in_words(feature.signal, values[feature]) for feature in strongest])
        return found

    def _table(self, transfers: Sequence[Transfer]) -> Array:
        names, table = input_table(transfers, self.policy, self.position)
        return table[:, [names.index(feature.signal) for feature in self.model.features]]
