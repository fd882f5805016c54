"""Evidence about what was already known to be fraud, or not, at the time."""

from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec

from cases.evidence.query import Query


class KnownOutcome(msgspec.Struct, gc=False):
    id: str
    known_at: datetime
    fraud: bool
    about: str
    account: str
    counterparty: str | None
    occurred_at: datetime | None
    amount: Decimal | None
    currency: str | None
    role: str | None  # of `account`, where a person has said


def _counts(rows: list[Any]) -> dict[str, Any]:
    return {"fraud": sum(row.fraud for row in rows)}


def _outcomes(name: str, title: str, *, condition: str, limit: int) -> Query[KnownOutcome]:
    def side(column: str) -> str:
        return f"""(SELECT * FROM labels_at(:position) WHERE {column} = asked.account AND known_at <= :as_of{condition}
         ORDER BY known_at DESC, id LIMIT {limit})"""

    sql = f"""
    SELECT DISTINCT label.id, known_at, fraud, about, label.account, counterparty, occurred_at, amount, currency,
        role
    FROM unnest(:accounts) AS asked (account), LATERAL (
        {side("account")}
        UNION ALL
        {side("counterparty")}
        UNION ALL  -- What was found of the account itself is never crowded out.
        SELECT * FROM labels_at(:position) WHERE about = 'account ' || asked.account AND known_at <= :as_of{condition}
    ) label
    -- The latest word on a thing stands, and fraud wins a tie.
    WHERE NOT EXISTS (
        SELECT FROM labels_at(:position) later WHERE later.about = label.about AND later.known_at <= :as_of
          AND (later.known_at, later.fraud, label.id) > (label.known_at, label.fraud, later.id)
        OFFSET 0
    )
    ORDER BY known_at DESC, label.id
    """
    return Query(name, title, sql, {"accounts": "text[]", "as_of": "timestamptz"}, KnownOutcome, _counts)


PARTY_OUTCOMES = _outcomes(
    "party_outcomes", "Outcomes on the account and on the other party to the alert", condition="", limit=40
)
NEARBY_FRAUD = _outcomes(
    "nearby_fraud",
    "Known fraud on counterparties and on accounts that share an identifier",
    condition=" AND fraud",
    limit=5,
)


class Loss(msgspec.Struct, gc=False):
    id: str
    transaction: str
    payee: str | None
    known_at: datetime


LOSSES = Query(
    "losses",
    "The payments of which the customer was found to be the victim",
    """
    SELECT id, transaction, counterparty AS payee, known_at FROM labels_at(:position) label
    WHERE account = ANY (:accounts) AND fraud AND role = 'victim' AND transaction IS NOT NULL AND id = (
        SELECT id FROM labels_at(:position) WHERE about = label.about AND known_at <= :as_of
        ORDER BY known_at DESC, fraud DESC, id LIMIT 1
    )
    ORDER BY known_at, id
    """,
    {"accounts": "text[]", "as_of": "timestamptz"},
    Loss,
)


class PartyPayment(msgspec.Struct, gc=False):
    id: str
    occurred_at: datetime
    fraud: bool
    times_usual: float | None


# Outcomes come only on what was alerted or disputed. The payments that nobody reported are evidence too.
PARTY_PAYMENTS = Query(
    "party_payments",
    "Payments to the other party that have had time to be reported, and which of them were",
    """
    WITH payment AS (
        SELECT id, occurred_at, from_account, amount, currency, status FROM transactions_at(:position)
        WHERE to_account = :account AND occurred_at BETWEEN :as_of - interval '60 days' AND :made_by
        ORDER BY occurred_at DESC, id DESC LIMIT 50
    ), latest_word AS (
        SELECT DISTINCT ON (about) about, fraud FROM labels_at(:position)
        WHERE about = ANY (ARRAY(SELECT 'transaction ' || id FROM payment)) AND known_at <= :as_of
        ORDER BY about, known_at DESC, fraud DESC
    )
    SELECT payment.id, payment.occurred_at, fraud,
        CASE WHEN fraud THEN (  -- the amount as a multiple of its payer's median
            SELECT round(payment.amount / nullif(percentile_disc(0.5) WITHIN GROUP (ORDER BY amount), 0), 2)::float
            FROM (
                SELECT amount, currency FROM transactions_at(:position)
                WHERE from_account = payment.from_account AND occurred_at < payment.occurred_at
                ORDER BY occurred_at DESC, id DESC LIMIT 40
            ) earlier
            WHERE currency = payment.currency
        ) END AS times_usual
    FROM payment, LATERAL (
        SELECT 'transaction ' || payment.id = ANY (ARRAY(SELECT about FROM latest_word WHERE fraud)) AS fraud OFFSET 0
    ) outcome
    WHERE fraud OR status = 'completed'
    ORDER BY payment.occurred_at DESC, payment.id DESC
    """,
    {"account": "text", "made_by": "timestamptz", "as_of": "timestamptz"},
    PartyPayment,
    _counts,
)
