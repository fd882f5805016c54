"""Reading a customer's accounts over the review period."""

from collections.abc import Sequence
from datetime import date, timedelta

from agents.evidence.activity import Payment, payments, totals
from cases.evidence.query import Evidence, Query
from sar.reports.amounts import start_of

MOST_ROWS = 50_000


class DraftError(ValueError):
    """No draft can be made as asked. The message says why."""


_OF_THE_PERIOD = f"""
        SELECT * FROM transactions_at(:position)
        WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts))
          AND occurred_at >= :since AND occurred_at < :before
        LIMIT {MOST_ROWS + 1}"""

REVIEWED = Query(
    "reviewed_transactions",
    "Every transaction on the accounts in the review period",
    f"SELECT * FROM ({payments(_OF_THE_PERIOD)}) reviewed ORDER BY occurred_at, id",
    {"accounts": "text[]", "since": "timestamptz", "before": "timestamptz"},
    Payment,
    totals,
)


def reviewed_rows(accounts: Sequence[str], period: tuple[date, date], position: int) -> Evidence[Payment]:
    first, last = period
    found = REVIEWED.one(position, accounts=list(accounts), since=start_of(first), before=start_of(last + timedelta(1)))
    if len(found.rows) > MOST_ROWS:
        raise DraftError(f"From {first} to {last} there are over {MOST_ROWS:,} transactions. Choose a shorter period.")
    return found
