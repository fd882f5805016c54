"""Evidence about who a customer is, and the devices and contact details they use."""

from datetime import date, datetime
from decimal import Decimal

import msgspec

from cases.evidence.query import Query

MOST_IDENTIFIERS = 200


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
    born_on: date | None
    risk_rating: str | None
    volume_currency: str | None
    account_country: str | None
    has_identifiers: bool
    was_victim: bool
    is_linked: bool  # shares a personal identifier with two or more other accounts, if that was asked

    @property
    def flags(self) -> list[str]:
        return self.kyc_flags.split("|") if self.kyc_flags else []

    def age_on(self, time: datetime) -> int | None:
        if (born := self.born_on) is None:
            return None
        return time.year - born.year - ((time.month, time.day) < (born.month, born.day))


class Relation(msgspec.Struct, gc=False):
    id: str
    kind: str
    customer: str | None
    name: str | None
    acts_for_customer: bool  # the other party is this customer's owner, signer and so on, and not the reverse


class Identifier(msgspec.Struct, gc=False):
    id: str
    kind: str
    value: str
    first_seen: datetime


# A version that was not known by `:known_by` is passed over for the one before it.
PROFILE = Query(
    "profile",
    "The account, its customer and their other accounts",
    """
    SELECT :account AS id, account.opened_at,
        (SELECT min(least(
            (SELECT min(occurred_at) FROM transactions_at(:position)
             WHERE from_account = own AND occurred_at <= :as_of),
            (SELECT min(occurred_at) FROM transactions_at(:position)
             WHERE to_account = own AND occurred_at <= :as_of)
        )) FROM unnest(other.accounts || :account) own) AS first_activity,
        account.customer, coalesce(customer.name, account.holder) AS name, customer.kind, customer.occupation,
        customer.address, coalesce(customer.country, account.country) AS country,
        customer.expected_monthly_volume, customer.kyc_status, customer.kyc_flags, other.accounts AS other_accounts,
        customer.born_on, customer.risk_rating, customer.volume_currency, account.country AS account_country,
        EXISTS (SELECT FROM links_at(:position) WHERE account = ANY (other.accounts || :account)
                AND (seen_at > :as_of) IS NOT TRUE) AS has_identifiers,
        EXISTS (SELECT FROM labels_at(:position) WHERE account = ANY (other.accounts || :account)
                AND fraud AND role = 'victim' AND known_at <= :as_of) AS was_victim,
        :sharing IS TRUE AND EXISTS (
            SELECT FROM links_at(:position) own
            WHERE own.account = ANY (other.accounts || :account) AND own.kind NOT IN ('ip', 'address') AND EXISTS (
                SELECT DISTINCT account FROM links_at(:position)
                WHERE value = own.value AND kind = own.kind AND account <> ALL (other.accounts || :account) OFFSET 1
            )
        ) AS is_linked
    FROM (SELECT) asked
    LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = :account LIMIT 1) account ON true
    LEFT JOIN LATERAL (
        SELECT known.* FROM customers_at(:position) latest
        JOIN cases_customer known ON known.id = latest.id AND known.version <= latest.version
        WHERE latest.id = account.customer AND (known.known_at > :known_by) IS NOT TRUE
        ORDER BY known.version DESC LIMIT 1
    ) customer ON true,
    LATERAL (
        SELECT ARRAY(
            SELECT id FROM accounts_at(:position) other
            WHERE other.customer = account.customer AND other.id <> :account ORDER BY id
        ) AS accounts OFFSET 0
    ) other
    """,
    {"account": "text", "known_by": "timestamptz", "sharing": "bool", "as_of": "timestamptz"},
    Profile,
)

RELATIONS = Query(
    "relations",
    "The customer's relatives, owners, signers and attorneys, and those to whom the customer is one",
    """
    SELECT relation.id, relation.kind, party AS customer, coalesce(other.name, relation.name) AS name, acts_for_customer
    FROM (
        SELECT id, kind, other_customer AS party, name, true AS acts_for_customer, since
        FROM relations_at(:position) WHERE customer = :customer
        UNION ALL
        SELECT id, kind, customer, NULL, false, since FROM relations_at(:position) WHERE other_customer = :customer
    ) relation
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = party LIMIT 1) other ON true
    ORDER BY relation.id, acts_for_customer
    """,
    {"customer": "text"},
    Relation,
)

IDENTIFIERS = Query(
    "identifiers",
    "The devices, cards and contact details seen on the accounts",
    f"""
    SELECT min(id) AS id, kind, value, min(seen_at) AS first_seen
    FROM links_at(:position)
    WHERE account = ANY (:accounts) AND seen_at <= :as_of
    GROUP BY kind, value
    ORDER BY kind = 'ip', max(seen_at) DESC, kind, value LIMIT {MOST_IDENTIFIERS}
    """,
    {"accounts": "text[]", "as_of": "timestamptz"},
    Identifier,
    lambda rows: {"kinds": sorted({row.kind for row in rows})},
)
