"""Whose activity a scan looks at, and the evidence that it reads on them."""

from datetime import datetime
from typing import NamedTuple

from agents.evidence.activity import COLUMNS, Movement
from cases.evidence.query import Query

MOST_ROWS = 100_000


class Subject(NamedTuple):
    accounts: list[str]


class Raised(NamedTuple):
    id: str
    raised_at: datetime
    rule: str | None


# Of an outside account the ledger usually shows only the mirror of a customer's dealings, which would alert twice.
SUBJECTS = Query(
    "scan_subjects",
    "The accounts to scan, those of one customer together",
    """
    WITH side AS (
        SELECT side.* FROM transactions_at(:position),
            LATERAL (VALUES (from_account, to_account), (to_account, from_account)) side (id, other)
        WHERE side.id IS NOT NULL AND occurred_at >= :since
    ), active AS (
        SELECT id, min(other) <> max(other) OR count(other) < count(*) AS is_more_than_a_mirror FROM side GROUP BY id
    )
    SELECT array_agg(id ORDER BY id) AS accounts
    FROM active FULL JOIN accounts_at(:position) account USING (id)
    WHERE account.customer IS NOT NULL
       OR active.id IS NOT NULL AND (account.holder IS NULL OR (account.kind = :mentioned AND is_more_than_a_mirror))
    GROUP BY account.customer, CASE WHEN account.customer IS NULL THEN id END
    ORDER BY 1
    """,
    {"since": "timestamptz", "mentioned": "text"},
    Subject,
)

ACTIVITY = Query(
    "scanned_activity",
    "The accounts' transactions",
    f"""
    SELECT {COLUMNS}
    FROM transactions_at(:position)
    WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts)) AND occurred_at >= :since
    ORDER BY occurred_at DESC, id DESC LIMIT {MOST_ROWS}
    """,
    {"accounts": "text[]", "since": "timestamptz"},
    Movement,
)

# Alerts have no index by account, so they are read once for a whole batch.
ALERTS_RAISED = Query(
    "alerts_raised",
    "The alerts already raised on the accounts",
    """
    SELECT account, id, raised_at, rule FROM alerts_at(:position)
    WHERE account IN (SELECT unnest(:accounts)) ORDER BY raised_at, id
    """,
    {"accounts": "text[]"},
    lambda account, *alert: (account, Raised(*alert)),
)
