"""Evidence about what a customer's accounts did."""

from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec

from cases.evidence.query import Query

HISTORY_DAYS = 180
HISTORY_ROWS = 500  # for each account and direction
COLUMNS = "id, occurred_at, from_account, to_account, amount, currency, channel, status, mcc, from_country, to_country"


class Movement(msgspec.Struct, gc=False, eq=False):
    id: str
    occurred_at: datetime
    from_account: str | None
    to_account: str | None
    amount: Decimal
    currency: str
    channel: str | None
    status: str
    mcc: str | None
    from_country: str | None
    to_country: str | None


def totals(rows: list[Movement]) -> dict[str, Any]:
    completed = [row for row in rows if row.status == "completed"]
    currencies = sorted({row.currency for row in completed})
    return {"completed": {one: sum([row.amount for row in completed if row.currency == one]) for one in currencies}}


ALERT_TRANSACTION = Query(
    "alert_transaction",
    "The transaction that the alert names",
    f"""
    SELECT {COLUMNS}
    FROM transactions_at(:position)
    WHERE id = :transaction AND occurred_at <= :as_of
    """,
    {"transaction": "text", "as_of": "timestamptz"},
    Movement,
)

HISTORY = Query(
    "history",
    f"The accounts' transactions over {HISTORY_DAYS} days, up to {HISTORY_ROWS} each way for each",
    f"""
    SELECT t.*
    FROM unnest(:accounts) AS own (account), LATERAL (
        (SELECT {COLUMNS}
         FROM transactions_at(:position)
         WHERE from_account = own.account AND occurred_at BETWEEN :as_of - interval '{HISTORY_DAYS} days' AND :as_of
         ORDER BY occurred_at DESC, id DESC LIMIT {HISTORY_ROWS})
        UNION ALL
        (SELECT {COLUMNS}
         FROM transactions_at(:position)
         WHERE to_account = own.account AND occurred_at BETWEEN :as_of - interval '{HISTORY_DAYS} days' AND :as_of
           AND (from_account IS NULL OR from_account <> ALL (:accounts))
         ORDER BY occurred_at DESC, id DESC LIMIT {HISTORY_ROWS})
    ) t
    ORDER BY occurred_at DESC, id DESC
    """,
    {"accounts": "text[]", "as_of": "timestamptz"},
    Movement,
    totals,
)

# A flood of small payments must not push what matters out of sight.
CASH_AND_LARGEST = Query(
    "cash_and_largest",
    "Cash, and the largest transactions, of accounts too busy to read in full",
    f"""
    WITH activity AS (
        SELECT {COLUMNS}
        FROM transactions_at(:position)
        WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts))
          AND occurred_at BETWEEN :as_of - interval '{HISTORY_DAYS} days' AND :as_of
    )
    (SELECT * FROM activity WHERE channel = 'cash' ORDER BY amount DESC, id LIMIT {HISTORY_ROWS})
    UNION
    (SELECT * FROM activity ORDER BY amount DESC, id LIMIT {HISTORY_ROWS})
    ORDER BY occurred_at DESC, id DESC
    """,
    {"accounts": "text[]", "as_of": "timestamptz"},
    Movement,
    totals,
)
