"""The evidence queries about people and accounts. Those about transactions are in rows.py."""

from datetime import date, datetime
from decimal import Decimal

from msgspec import Struct

from cases.evidence.query import Query


class Account(Struct, frozen=True):
    id: str
    holder: str | None = None
    institution: str | None = None
    country: str | None = None


class Held(Struct, frozen=True):
    id: str
    holder: str | None
    institution: str | None
    customer: str | None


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

    def __str__(self) -> str:
        return self.name if self.share is None else f"{self.name} ({self.share.normalize():f}%)"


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

COUNTERPARTIES = Query(
    name="claim_counterparties",
    title="Who holds the counterparty accounts, and where",
    sql="""
    SELECT a.id, coalesce(a.holder, c.name) AS holder, a.institution, a.country
    FROM accounts_at(:position) a LEFT JOIN customers_at(:position) c ON c.id = a.customer
    WHERE a.id = ANY(:accounts) ORDER BY a.id""",
    parameters={"accounts": "text[]"},
    row=Account,
)

HOLDERS = Query(
    name="claim_holders",
    title="Who holds these accounts, with the other accounts of those who are customers",
    sql="""
    SELECT a.id, coalesce(c.name, a.holder) AS holder, a.institution, a.customer
    FROM accounts_at(:position) a LEFT JOIN customers_at(:position) c ON c.id = a.customer
    WHERE a.id = ANY(:accounts || ARRAY(
        SELECT other.id FROM accounts_at(:position) own JOIN accounts_at(:position) other USING (customer)
        WHERE own.id = ANY(:accounts)))
    ORDER BY a.id""",
    parameters={"accounts": "text[]"},
    row=Held,
)

NAMED = Query(
    name="claim_named",
    title="Accounts whose holder or institution bears one of the names",
    sql="""
    SELECT a.id, coalesce(c.name, a.holder) AS holder, a.institution, a.customer
    FROM accounts_at(:position) a LEFT JOIN customers_at(:position) c ON c.id = a.customer
    WHERE lower(rtrim(coalesce(c.name, a.holder), '.')) = ANY(:names) OR lower(rtrim(a.institution, '.')) = ANY(:names)
    ORDER BY a.id LIMIT 1000""",
    parameters={"names": "text[]"},
    row=Held,
)
