"""Evidence about who a customer is, and the devices and contact details they use."""

from datetime import datetime
from decimal import Decimal

import msgspec

from cases.evidence.query import Query

OWN_ACCOUNTS = 20


class Profile(msgspec.Struct, gc=False):
    id: str
    opened_at: datetime | None
    first_activity: datetime | None
    customer: str | None
    name: str | None
    kind: str | None
    occupation: str | None
    address: str | None
    country: str | None
    expected_monthly_volume: Decimal | None
    kyc_status: str | None
    kyc_flags: str | None
    other_accounts: list[str]


class Identifier(msgspec.Struct, gc=False):
    id: str
    kind: str
    value: str
    first_seen: datetime


PROFILE = Query(
    "profile",
    "The account, its customer and their other accounts",
    f"""
    SELECT asked.id, account.opened_at,
        least(
            (SELECT min(occurred_at) FROM transactions_at(:position)
             WHERE from_account = asked.id AND occurred_at <= :as_of),
            (SELECT min(occurred_at) FROM transactions_at(:position)
             WHERE to_account = asked.id AND occurred_at <= :as_of)
        ) AS first_activity,
        account.customer, coalesce(customer.name, account.holder) AS name, customer.kind, customer.occupation,
        customer.address, coalesce(customer.country, account.country) AS country,
        customer.expected_monthly_volume, customer.kyc_status, customer.kyc_flags,
        ARRAY(
            SELECT id FROM accounts_at(:position) other
            WHERE other.customer = account.customer AND other.id <> asked.id
              AND coalesce(other.opened_at <= :as_of, true)
            ORDER BY id LIMIT {OWN_ACCOUNTS}
        ) AS other_accounts
    FROM (SELECT :account AS id) asked
    LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = asked.id LIMIT 1) account ON true
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = account.customer LIMIT 1) customer ON true
    """,
    {"account": "text", "as_of": "timestamptz"},
    Profile,
)

IDENTIFIERS = Query(
    "identifiers",
    "The devices, cards and contact details seen on the accounts",
    """
    SELECT min(id) AS id, kind, value, min(seen_at) AS first_seen
    FROM links_at(:position)
    WHERE account = ANY (:accounts) AND seen_at <= :as_of
    GROUP BY kind, value
    ORDER BY max(seen_at) DESC, kind, value LIMIT 200
    """,
    {"accounts": "text[]", "as_of": "timestamptz"},
    Identifier,
    lambda rows: {"kinds": sorted({row.kind for row in rows})},
)
