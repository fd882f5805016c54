"""Finding the transactions that arrived before the records that say whose they are."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from cases.evidence.query import Query


class Earlier(NamedTuple):
    """A customer's earlier transactions: one of their accounts, the span, and the loads that brought them."""

    account: str
    first: datetime
    last: datetime
    rows: int
    loads: list[int]


EARLIER_ROWS = Query(
    "rows_before_their_records",
    "Transactions that were stored before their account's customer, that customer's record or a relation",
    """
    WITH new_records AS (
        SELECT id AS customer, load_id FROM cases_customer WHERE load_id = ANY (:loads) AND version = 1
        UNION ALL
        SELECT customer, load_id FROM cases_relation WHERE load_id = ANY (:loads) AND version = 1
    ), news AS (
        SELECT id AS account, customer, load_id FROM cases_account account
        WHERE load_id = ANY (:loads) AND customer IS NOT NULL AND NOT withdrawn AND NOT EXISTS (
            SELECT FROM cases_account
            WHERE id = account.id AND version = account.version - 1 AND customer = account.customer AND NOT withdrawn
        )
        UNION
        SELECT account.id, customer, new_records.load_id
        FROM new_records JOIN accounts_at(:position) account USING (customer)
    )
    SELECT min(news.account), min(occurred_at), max(occurred_at), count(*)::int, array_agg(DISTINCT t.load_id)
    FROM news
    JOIN cases_load told ON told.id = news.load_id
    JOIN LATERAL (
        SELECT occurred_at, load_id FROM transactions_at(:position)
        WHERE (from_account = news.account OR to_account = news.account) AND load_id <> news.load_id OFFSET 0
    ) t ON true
    JOIN cases_load stored ON stored.id = t.load_id
    WHERE stored.position < told.position AND (stored.monitored OR :history_too)
    GROUP BY news.customer ORDER BY 1
    """,
    {"loads": "bigint[]", "history_too": "boolean"},
    Earlier,
)


def rows_before(loads: Collection[int], position: int, *, history_too: bool = False) -> list[Earlier]:
    """For each customer that these loads tell of for the first time, the rows that were looked at without that."""
    return EARLIER_ROWS.one(position, loads=list(loads), history_too=history_too).rows
