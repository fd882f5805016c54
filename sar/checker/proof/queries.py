"""The evidence queries behind every verdict."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any

from msgspec import Struct

from cases.evidence.query import Query


class Row(Struct, gc=False):
    id: str
    occurred_at: datetime
    from_account: str | None
    to_account: str | None
    amount: Decimal
    currency: str
    channel: str | None
    status: str
    country: str | None


class Account(Struct, frozen=True):
    id: str
    holder: str | None = None
    institution: str | None = None
    country: str | None = None


class Profile(Struct, frozen=True):
    """One of the subject's accounts, with its customer."""

    account: str
    account_kind: str | None
    opened_at: datetime | None
    institution: str | None
    account_country: str | None
    name: str | None
    kind: str | None
    born_on: date | None
    tax_id: str | None
    address: str | None
    city: str | None
    region: str | None
    postcode: str | None
    country: str | None
    occupation: str | None
    expected_monthly_volume: Decimal | None
    kyc_status: str | None
    kyc_flags: str | None
    risk_rating: str | None = None
    volume_currency: str | None = None


class Related(Struct, frozen=True):
    kind: str
    name: str
    share: Decimal | None


class Usage(Struct, frozen=True):
    currency: str
    transactions: int
    first_at: datetime
    last_at: datetime
    counterparties: list[str]
    countries: list[str]
    memos: list[str]


class Alert(Struct, frozen=True):
    alert: str
    raised_at: datetime
    device: str | None
    ip: str | None
    ip_country: str | None
    proxy: bool | None
    emulator: bool | None
    impossible_travel: bool | None


class Link(Struct, frozen=True):
    account: str
    kind: str
    value: str
    first_seen_at: datetime
    other_accounts: list[str]


def totals(rows: list[Row]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = {}
    for row in rows:
        sums[row.currency] = sums.get(row.currency, 0) + row.amount
    return sums


def _summary(rows: list[Row]) -> dict[str, Any]:
    return {"totals": totals(rows)}


TRANSACTIONS = Query(
    name="claim_transactions",
    title="The subject's transactions that fit the claim",
    sql="""
    -- A condition whose parameter is not given holds for every row.
    SELECT t.id, t.occurred_at, t.from_account, t.to_account, t.amount, t.currency, t.channel, t.status, other.country
    FROM transactions_at(:position) t,
        LATERAL (SELECT t.to_account = ANY(:accounts) AS incoming, t.from_account = ANY(:accounts) AS outgoing) side,
        LATERAL (
            SELECT CASE WHEN side.outgoing AND :direction IS DISTINCT FROM 'in'
                    THEN t.to_account ELSE t.from_account END AS account,
                CASE WHEN side.outgoing AND :direction IS DISTINCT FROM 'in'
                    THEN t.to_country ELSE t.from_country END AS country
        ) other
    WHERE (t.to_account = ANY(:accounts) OR t.from_account = ANY(:accounts))
        AND t.occurred_at >= :since AND t.occurred_at < :before
        AND (:spans IS NULL OR t.occurred_at <@ :spans)
        AND CASE :direction WHEN 'in' THEN side.incoming WHEN 'out' THEN side.outgoing ELSE true END
        AND (:status IS NULL OR t.status = :status)
        AND (:channels IS NULL OR t.channel = ANY(:channels))
        AND (:counterparties IS NULL OR other.account = ANY(:counterparties))
        AND (:excluded IS NULL OR other.account IS NULL OR other.account <> ALL(:excluded))
        AND (:needs_counterparty IS NULL OR other.account <> ALL(:accounts))
        AND (:countries IS NULL OR coalesce(
            other.country, (SELECT country FROM accounts_at(:position) WHERE id = other.account)) = ANY(:countries))
        AND (:currencies IS NULL OR t.currency = ANY(:currencies))
        AND (:amount_currency IS NULL OR t.currency = :amount_currency)
        AND (:at_least IS NULL OR t.amount >= :at_least) AND (:more_than IS NULL OR t.amount > :more_than)
        AND (:at_most IS NULL OR t.amount <= :at_most) AND (:less_than IS NULL OR t.amount < :less_than)
        AND (:multiple_of IS NULL OR mod(t.amount, :multiple_of) = 0)
        AND (:memo IS NULL OR lower(trim(t.memo)) = lower(:memo))
    ORDER BY t.occurred_at, t.id""",
    parameters={
        "accounts": "text[]", "since": "timestamptz", "before": "timestamptz", "spans": "tstzmultirange",
        "direction": "text", "status": "text", "channels": "text[]", "counterparties": "text[]", "countries": "text[]",
        "currencies": "text[]", "at_least": "numeric", "more_than": "numeric", "at_most": "numeric",
        "less_than": "numeric", "multiple_of": "numeric", "memo": "text", "amount_currency": "text",
        "needs_counterparty": "boolean", "excluded": "text[]",
    },
    row=Row,
    summarise=_summary,
)  # fmt: skip

PROFILE = Query(
    name="claim_profile",
    title="The subject's accounts and customer profile",
    sql="""
    SELECT own.id AS account, a.kind AS account_kind, a.opened_at, a.institution, a.country AS account_country,
        coalesce(c.name, a.holder) AS name, c.kind, c.born_on, c.tax_id, c.address, c.city, c.region, c.postcode,
        c.country, c.occupation, c.expected_monthly_volume, c.kyc_status, c.kyc_flags, c.risk_rating, c.volume_currency
    FROM unnest(:accounts) AS own (id)
        LEFT JOIN accounts_at(:position) a ON a.id = own.id
        LEFT JOIN customers_at(:position) c ON c.id = a.customer
    ORDER BY own.id""",
    parameters={"accounts": "text[]"},
    row=Profile,
)

RELATIONS = Query(
    name="claim_relations",
    title="The customer's owners, joint holders, signers, attorneys and relatives",
    sql="""
    SELECT DISTINCT r.kind, coalesce(other.name, r.name, r.other_customer) AS name, r.share
    FROM accounts_at(:position) a
        JOIN relations_at(:position) r ON r.customer = a.customer AND (r.account IS NULL OR r.account = a.id)
        LEFT JOIN customers_at(:position) other ON other.id = r.other_customer
    WHERE a.id = ANY(:accounts) ORDER BY 1, 2, 3""",
    parameters={"accounts": "text[]"},
    row=Related,
)

HELD_TOGETHER = Query(
    name="claim_held_together",
    title="The accounts of the customer who holds this one",
    sql="""
    SELECT other.id FROM accounts_at(:position) own JOIN accounts_at(:position) other ON other.customer = own.customer
    WHERE own.id = :account ORDER BY other.id""",
    parameters={"account": "text"},
    row=Account,
)

USAGE = Query(
    name="claim_usage",
    title="The currencies, counterparties, countries and memos in the subject's transactions",
    sql="""
    SELECT currency, count(*) AS transactions, min(occurred_at) AS first_at, max(occurred_at) AS last_at,
        array_remove(array_agg(DISTINCT from_account) || array_agg(DISTINCT to_account), NULL) AS counterparties,
        array_remove(array_agg(DISTINCT from_country) || array_agg(DISTINCT to_country), NULL) AS countries,
        array_remove(array_agg(DISTINCT CASE WHEN length(memo) <= 40 THEN memo END), NULL) AS memos
    FROM transactions_at(:position)
    WHERE (to_account = ANY(:accounts) OR from_account = ANY(:accounts)) AND occurred_at < :before
    GROUP BY currency ORDER BY count(*) DESC, currency""",
    parameters={"accounts": "text[]", "before": "timestamptz"},
    row=Usage,
)

ALERTS = Query(
    name="claim_alerts",
    title="The alerts on the subject's accounts",
    sql="""
    SELECT id AS alert, raised_at, device, ip, ip_country, proxy, emulator, impossible_travel
    FROM alerts_at(:position) WHERE account = ANY(:accounts) AND raised_at < :before ORDER BY raised_at, id""",
    parameters={"accounts": "text[]", "before": "timestamptz"},
    row=Alert,
)

LINKS = Query(
    name="claim_links",
    title="The subject's devices and contact details, and the other accounts that share each",
    sql="""
    SELECT own.account, own.kind, own.value, min(own.seen_at) AS first_seen_at, ARRAY(
        SELECT DISTINCT other.account FROM links_at(:position) other
        WHERE other.value = own.value AND other.kind = own.kind
            AND other.account <> ALL(:accounts) AND other.seen_at < :before ORDER BY 1) AS other_accounts
    FROM links_at(:position) own WHERE own.account = ANY(:accounts) AND own.seen_at < :before
    GROUP BY own.account, own.kind, own.value ORDER BY 4, 1, 2, 3""",
    parameters={"accounts": "text[]", "before": "timestamptz"},
    row=Link,
)

_ACCOUNTS = """
    SELECT a.id, coalesce(a.holder, c.name) AS holder, a.institution, a.country
    FROM accounts_at(:position) a LEFT JOIN customers_at(:position) c ON c.id = a.customer
    WHERE {} ORDER BY a.id"""

COUNTERPARTIES = Query(
    name="claim_counterparties",
    title="Who holds the counterparty accounts, and where",
    sql=_ACCOUNTS.format("a.id = ANY(:accounts)"),
    parameters={"accounts": "text[]"},
    row=Account,
)

NAMED = Query(
    name="claim_named_accounts",
    title="Accounts whose holder or institution bears one of the names",
    sql=_ACCOUNTS.format(
        "lower(rtrim(coalesce(a.holder, c.name), '.')) = ANY(:names) OR lower(rtrim(a.institution, '.')) = ANY(:names)"
    )
    + " LIMIT 1000",
    parameters={"names": "text[]"},
    row=Account,
)
