"""Evidence about the accounts around a customer. Every expansion is bounded, and stops at hubs."""

from datetime import datetime
from decimal import Decimal

import msgspec

from agents.evidence.activity import COLUMNS, Movement, totals
from cases.evidence.query import Query

TRAIL_HOPS = 14
TRAIL_ROWS = 1000
HOP_DAYS = 30
# Fees and skims shrink a sum as it moves, and it may be topped up a little.
LEAST_SHARE_PASSED, MOST_SHARE_PASSED = 0.7, 1.15


class Sharer(msgspec.Struct, gc=False):
    id: str
    kind: str
    value: str
    since: datetime
    customer: str | None
    name: str | None
    address: str | None
    opened_at: datetime | None
    kyc_status: str | None


class Counterparty(msgspec.Struct, gc=False):
    id: str
    holder: str | None
    identifiers: int
    first_paid: datetime | None
    recent_payments: int
    recent_payers: int


SHARERS = Query(
    "shared_identifiers",
    "Other accounts that use the same identifiers",
    """
    SELECT sharer.account AS id, wanted.kind, wanted.value, sharer.since,
        account.customer, customer.name, customer.address, account.opened_at, customer.kyc_status
    FROM unnest(:kinds, :values) AS wanted (kind, value)
    CROSS JOIN LATERAL (
        SELECT DISTINCT ON (account) account, seen_at AS since
        FROM links_at(:position)
        WHERE value = wanted.value AND kind = wanted.kind AND seen_at <= :as_of AND account <> ALL (:accounts)
        ORDER BY account, seen_at LIMIT :hub + 1
    ) sharer
    LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = sharer.account LIMIT 1) account ON true
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = account.customer LIMIT 1) customer ON true
    ORDER BY wanted.kind, wanted.value, sharer.account
    """,
    {"kinds": "text[]", "values": "text[]", "accounts": "text[]", "hub": "int", "as_of": "timestamptz"},
    Sharer,
    lambda rows: {"accounts": len({row.id for row in rows})},
)

COUNTERPARTY = Query(
    "counterparty",
    "The other party to the alert's transaction, and how many others pay it",
    """
    SELECT :account AS id,
        (SELECT holder FROM accounts_at(:position) WHERE id = :account) AS holder,
        (SELECT count(*) FROM (
            SELECT FROM links_at(:position) WHERE account = :account AND seen_at <= :as_of LIMIT 100) linked
        ) AS identifiers,
        (SELECT min(occurred_at) FROM transactions_at(:position)
         WHERE to_account = :account AND occurred_at <= :as_of) AS first_paid,
        count(*) AS recent_payments, count(DISTINCT from_account) AS recent_payers
    FROM (
        SELECT from_account FROM transactions_at(:position)
        WHERE to_account = :account AND occurred_at BETWEEN :as_of - interval '90 days' AND :as_of
        ORDER BY occurred_at DESC, id DESC LIMIT 100
    ) latest
    """,
    {"account": "text", "as_of": "timestamptz"},
    Counterparty,
    lambda rows: {"recent_payments": rows[0].recent_payments, "recent_payers": rows[0].recent_payers},
)


def _trail(name: str, title: str, *, onward: bool) -> Query[Movement]:
    here, there = ("to_account", "from_account") if onward else ("from_account", "to_account")
    earlier, later = ("trail", "step") if onward else ("step", "trail")
    order = "occurred_at, id" if onward else "occurred_at DESC, id DESC"
    window = (
        f"trail.occurred_at AND least(trail.occurred_at + interval '{HOP_DAYS} days', :as_of)"
        if onward
        else f"trail.occurred_at - interval '{HOP_DAYS} days' AND trail.occurred_at"
    )
    step_columns = ", ".join(f"step.{column}" for column in COLUMNS.split(", "))
    sql = f"""
    WITH RECURSIVE trail AS (
        (SELECT {COLUMNS}, 0 AS hop
         FROM transactions_at(:position) WHERE id = ANY (:transactions) ORDER BY id)
        UNION
        SELECT {step_columns}, trail.hop + 1
        FROM trail, LATERAL (
            SELECT * FROM (
                SELECT *, count(*) OVER () AS transfers FROM (
                    SELECT * FROM transactions_at(:position)
                    WHERE {there} = trail.{here} AND occurred_at BETWEEN {window}
                      AND status = 'completed' AND channel IS DISTINCT FROM 'card'
                    ORDER BY {order} LIMIT :hub + 1
                ) nearest
            ) step
            WHERE transfers <= :hub  -- a busier account is a hub, where some sum always matches by chance
              AND step.id <> trail.id
              AND (step.currency <> trail.currency OR {later}.amount
                   BETWEEN {earlier}.amount * {LEAST_SHARE_PASSED} AND {earlier}.amount * {MOST_SHARE_PASSED})
            ORDER BY {order} LIMIT 3
        ) step
        WHERE trail.hop < {TRAIL_HOPS} AND trail.{here} <> ALL (:accounts)
    )
    SELECT DISTINCT {COLUMNS}
    FROM (SELECT * FROM trail LIMIT {TRAIL_ROWS}) bounded
    ORDER BY occurred_at, id
    """
    parameters = {"transactions": "text[]", "accounts": "text[]", "hub": "int", "as_of": "timestamptz"}
    return Query(name, title, sql, parameters, Movement, totals)


ONWARD_TRAIL = _trail("onward_trail", "Where like sums went next, hop by hop", onward=True)
SOURCE_TRAIL = _trail("source_trail", "Where like sums came from, hop by hop", onward=False)


class GroupCash(Movement, gc=False, eq=False):
    cash_before: Decimal


GROUP_CASH = Query(
    "group_cash",
    "Cash paid into the accounts of related customers, or by the same people, "
    "with each account's cash the month before",
    f"""
    SELECT {COLUMNS}, (
        SELECT coalesce(sum(amount), 0) FROM transactions_at(:position) earlier
        WHERE earlier.to_account = cash.to_account AND earlier.channel = 'cash' AND earlier.currency = cash.currency
          AND earlier.occurred_at BETWEEN :since - interval '60 days' AND :since - interval '30 days'
    ) AS cash_before
    FROM (
        SELECT t.* FROM accounts_at(:position) account, LATERAL (
            SELECT * FROM transactions_at(:position)
            WHERE to_account = account.id AND occurred_at BETWEEN :since AND :as_of OFFSET 0
        ) t
        WHERE account.customer = ANY (:customers)
        UNION
        SELECT * FROM transactions_at(:position)
        WHERE conductor = ANY (:conductors) AND occurred_at BETWEEN :since AND :as_of
    ) cash
    WHERE channel = 'cash' AND status = 'completed' AND to_account <> ALL (:accounts)
    ORDER BY occurred_at, id
    """,
    {
        "customers": "text[]",
        "conductors": "text[]",
        "accounts": "text[]",
        "since": "timestamptz",
        "as_of": "timestamptz",
    },
    GroupCash,
    totals,
)


class Feeder(msgspec.Struct, gc=False):
    id: str
    account: str
    collected: Decimal


FEEDERS = Query(
    "feeders",
    "What each sender had just received from payers who were new to them",
    """
    SELECT sent.id, sent.from_account AS account, (
        SELECT coalesce(sum(amount), 0) FROM transactions_at(:position) got
        WHERE got.to_account = sent.from_account AND got.currency = sent.currency AND got.status = 'completed'
          AND got.occurred_at BETWEEN sent.occurred_at - :days * interval '1 day' AND sent.occurred_at
          AND got.from_account IS NOT NULL AND got.channel IS DISTINCT FROM 'card'
          AND NOT EXISTS (
              SELECT FROM transactions_at(:position) earlier
              WHERE earlier.to_account = got.to_account AND earlier.from_account = got.from_account
                AND earlier.occurred_at < got.occurred_at - :days * interval '1 day'
          )
    ) AS collected
    FROM transactions_at(:position) sent WHERE sent.id = ANY (:transactions)
    ORDER BY sent.id
    """,
    {"transactions": "text[]", "days": "float"},
    Feeder,
)
