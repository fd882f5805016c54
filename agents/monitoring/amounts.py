"""How much an open case is about, once monitoring has added to it."""

import math
from collections.abc import Collection
from decimal import Decimal

from agents.detectors.activity import MOVING
from agents.panel.dossier import Dossier
from sentry_site.db import sql

Sum = tuple[Decimal, str]

# By id, since a case can stay open for longer than the history that a dossier holds.
SUMS = """
SELECT sum(amount), currency FROM transactions_at(%(position)s),
    LATERAL (SELECT (from_account = ANY (%(own)s)) IS TRUE AS paid, (to_account = ANY (%(own)s)) IS TRUE AS got) side
WHERE id = ANY (%(rows)s) AND status = ANY (%(moving)s) AND paid <> got
GROUP BY currency, paid ORDER BY currency, paid
"""


def largest_sum(dossier: Dossier, rows: Collection[str], before: Sum | None) -> Sum | None:
    """Of the rows, the largest group in one direction and one currency, and never less than `before`.

    Currencies are compared by their confirmation limits, so a group that needs a second person is never passed over.
    """
    asked = {"position": dossier.position, "own": [*dossier.accounts], "rows": [*rows], "moving": [*MOVING]}
    sums: list[Sum] = [*filter(None, [before]), *sql.execute(SUMS, asked, prepare=False)]
    limits = dossier.policy.review.confirmation_limits

    def size(one: Sum) -> tuple[float, Decimal]:
        amount, currency = one
        return float(amount / limits[currency]) if limits.get(currency) else math.inf, amount

    return max((one for one in sums if one[0]), key=size, default=before)
