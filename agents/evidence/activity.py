"""Evidence about what a customer's accounts did."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from cases.evidence.query import Query

HISTORY_DAYS = 180
HISTORY_ROWS = 500  # for each account and direction
COLUMNS = "id, occurred_at, from_account, to_account, amount, currency, channel, status, mcc, from_country, to_country"

WRITTEN = (
    "memo, reverses, branch, conductor, reference, other_parties, from_name, to_name, from_institution, to_institution"
)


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


class Payment(Movement, gc=False, eq=False):
    """A movement with what was written on it, and with what the ledger knows of the party on its far side."""

    memo: str | None = None
    reverses: str | None = None
    branch: str | None = None
    conductor: str | None = None
    reference: str | None = None
    other_parties: str | None = None
    own_name: str | None = None  # the name that the payment gives the customer's side
    party_name: str | None = None
    party_bank: str | None = None
    party_customer: str | None = None
    party_opened_at: datetime | None = None
    party_country: str | None = None
    party_residence: str | None = None


DETAILS = Payment.__struct_fields__[len(Movement.__struct_fields__) :]


def payments(
    rows: str,
    *,
    outgoing: str = "t.from_account = ANY (:accounts) IS TRUE",
    far_side: str = "CASE WHEN outgoing THEN t.to_account ELSE t.from_account END",
    more: str = "",
) -> str:
    """SQL that gives the columns of Payment for some whole rows of `transactions`, as seen from `:accounts`.

    Where `far_side` is a plain column, PostgreSQL looks each party up once for a whole batch.
    """
    return f"""
    SELECT t.{COLUMNS.replace(", ", ", t.")},
        t.memo, t.reverses, t.branch, t.conductor, t.reference, t.other_parties,
        CASE WHEN outgoing THEN t.from_name ELSE t.to_name END AS own_name,
        coalesce(CASE WHEN outgoing THEN t.to_name ELSE t.from_name END, party.name) AS party_name,
        coalesce(CASE WHEN outgoing THEN t.to_institution ELSE t.from_institution END, party.institution) AS party_bank,
        party.customer AS party_customer, party.opened_at AS party_opened_at,
        party.country AS party_country, party.residence AS party_residence{more}
    FROM ({rows}
    ) t
    CROSS JOIN LATERAL (SELECT {outgoing} AS outgoing) direction
    LEFT JOIN LATERAL (
        SELECT coalesce(customer.name, holder) AS name, institution, account.customer, opened_at, account.country,
            customer.country AS residence
        FROM accounts_at(:position) account
        LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = account.customer LIMIT 1) customer ON true
        WHERE account.id = {far_side} LIMIT 1
    ) party ON true
    ORDER BY t.occurred_at DESC, t.id DESC
    """


def totals(rows: Sequence[Movement]) -> dict[str, Any]:
    sums = defaultdict[str, Decimal](Decimal)
    for row in rows:
        if row.status == "completed":
            sums[row.currency] += row.amount
    return {"completed": dict(sorted(sums.items()))}


class LastUsed(NamedTuple):
    last_used: datetime | None


class Rate(NamedTuple):
    id: str
    currency: str
    to_currency: str
    rate: Decimal


OWN = "(from_account = ANY (:accounts) OR to_account = ANY (:accounts))"

ALERT_TRANSACTION = Query(
    "alert_transaction",
    "The transaction that the alert names",
    payments("SELECT * FROM transactions_at(:position) WHERE id = :transaction"),
    {"transaction": "text", "accounts": "text[]"},
    Payment,
)

LAST_ACTIVITY = Query(
    "last_activity",
    "When the accounts were last used",
    """
    SELECT max(greatest(
        (SELECT max(occurred_at) FROM transactions_at(:position) WHERE from_account = own AND occurred_at <= :as_of),
        (SELECT max(occurred_at) FROM transactions_at(:position) WHERE to_account = own AND occurred_at <= :as_of)
    )) AS last_used
    FROM unnest(:accounts) own
    """,
    {"accounts": "text[]", "as_of": "timestamptz"},
    LastUsed,
)

HISTORY = Query(
    "history",
    f"The accounts' transactions, up to the latest {HISTORY_ROWS} each way for each",
    payments(
        f"""
        SELECT t.* FROM unnest(:accounts) AS own (account), LATERAL (
            (SELECT {COLUMNS}, {WRITTEN}, true AS is_out, to_account AS other
             FROM transactions_at(:position)
             WHERE from_account = own.account AND occurred_at BETWEEN :since AND :as_of
             ORDER BY occurred_at DESC, id DESC LIMIT {HISTORY_ROWS})
            UNION ALL
            (SELECT {COLUMNS}, {WRITTEN}, false, from_account
             FROM transactions_at(:position)
             WHERE to_account = own.account AND occurred_at BETWEEN :since AND :as_of
               AND (from_account IS NULL OR from_account <> ALL (:accounts))
             ORDER BY occurred_at DESC, id DESC LIMIT {HISTORY_ROWS})
        ) t""",
        outgoing="t.is_out",
        far_side="t.other",
    ),
    {"accounts": "text[]", "since": "timestamptz", "as_of": "timestamptz"},
    Payment,
    totals,
)

# Where even this is cut short, what is kept is what matters most, and the case cannot be approved.
BUSY_PERIOD = Query(
    "busy_period",
    "Every transaction in question on accounts too busy for one look, cash and the largest first",
    payments(f"""
        SELECT * FROM transactions_at(:position) WHERE {OWN} AND occurred_at BETWEEN :since AND :as_of
        ORDER BY channel = 'cash' IS TRUE DESC, amount DESC, id LIMIT :most"""),
    {"accounts": "text[]", "since": "timestamptz", "as_of": "timestamptz", "most": "int"},
    Payment,
    totals,
)

BUSY_BASELINE = Query(
    "busy_baseline",
    "Before that: the latest, the largest, the cash, and the largest with each country",
    payments(f"""
        WITH earlier AS (
            SELECT * FROM transactions_at(:position) WHERE {OWN} AND occurred_at >= :since AND occurred_at < :before
        )
        (SELECT * FROM earlier ORDER BY occurred_at DESC, id DESC LIMIT {2 * HISTORY_ROWS})
        UNION (SELECT * FROM earlier ORDER BY amount DESC, id LIMIT {HISTORY_ROWS})
        UNION (SELECT * FROM earlier WHERE channel = 'cash' ORDER BY amount DESC, id LIMIT {HISTORY_ROWS})
        UNION (SELECT DISTINCT ON (from_country, to_country) * FROM earlier
               ORDER BY from_country, to_country, amount DESC, id)"""),
    {"accounts": "text[]", "since": "timestamptz", "before": "timestamptz"},
    Payment,
    totals,
)

RATES = Query(
    "rates",
    "The latest recorded rates of currencies that have no cash threshold",
    """
    SELECT DISTINCT ON (currency, to_currency) id, currency, to_currency, rate
    FROM rates_at(:position)
    WHERE (currency = ANY (:currencies) OR to_currency = ANY (:currencies)) AND day <= :as_of
    ORDER BY currency, to_currency, day DESC
    """,
    {"currencies": "text[]", "as_of": "timestamptz"},
    Rate,
)
