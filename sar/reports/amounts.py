"""The reported transactions, and what they come to in the reporting currency."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from math import ceil

from django.utils import timezone
from msgspec import Struct

from cases.evidence.query import Evidence, Query
from cases.ledger.loading import current_position
from sar.reports.content import Valuation
from sentry_site.db import sql

# No rate is published at a weekend or on a holiday, so the last one before stands for a few days.
RATE_DAYS = 4


class Reported(Struct, frozen=True, omit_defaults=True):
    """An approval's hash is made from these, so a field that is added must have a default."""

    id: str
    occurred_at: datetime
    from_account: str | None
    from_name: str | None
    from_country: str | None
    to_account: str | None
    to_name: str | None
    to_country: str | None
    amount: Decimal
    currency: str
    channel: str | None
    status: str
    memo: str | None
    reverses: str | None = None
    branch: str | None = None
    conductor: str | None = None
    reference: str | None = None

    @property
    def local_time(self) -> datetime:
        # No request activates another zone, and asking for the active one costs ten times the conversion.
        return self.occurred_at.astimezone(timezone.get_default_timezone())

    @property
    def day(self) -> date:
        return self.local_time.date()


class Quote(Struct, frozen=True):
    day: date
    rate: Decimal
    inverse: bool
    source: str | None

    def convert(self, amount: Decimal) -> Fraction:
        return Fraction(amount) * Fraction(self.rate) ** (-1 if self.inverse else 1)

    def __str__(self) -> str:
        return f"1/{self.rate:f}" if self.inverse else f"{self.rate:f}"


Quotes = dict[tuple[str, date], Quote]

REPORTED = Query(
    name="reported_transactions",
    title="The transactions that the report covers",
    sql="""
    SELECT t.id, t.occurred_at,
        t.from_account,
        coalesce(t.from_name, payer.holder, (SELECT name FROM customers_at(:position) WHERE id = payer.customer)),
        coalesce(t.from_country, payer.country),
        t.to_account,
        coalesce(t.to_name, payee.holder, (SELECT name FROM customers_at(:position) WHERE id = payee.customer)),
        coalesce(t.to_country, payee.country),
        t.amount, t.currency, t.channel, t.status, t.memo, t.reverses, t.branch,
        coalesce((SELECT name FROM customers_at(:position) WHERE id = t.conductor), t.conductor), t.reference
    FROM transactions_at(:position) t
        LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = t.from_account LIMIT 1) payer ON true
        LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = t.to_account LIMIT 1) payee ON true
    WHERE t.id = ANY(:ids)
    ORDER BY t.occurred_at, t.id""",
    parameters={"ids": "text[]"},
    row=Reported,
)

RATE = Query(
    name="exchange_rate",
    title="The exchange rate recorded for a day",
    sql=f"""
    SELECT r.day, r.rate, r.currency = :target AS inverse, r.source
    FROM rates_at(:position) r
    WHERE (r.currency = :currency AND r.to_currency = :target OR r.currency = :target AND r.to_currency = :currency)
        AND r.day BETWEEN :day - {RATE_DAYS} AND :day
    ORDER BY r.day DESC, inverse
    LIMIT 1""",
    parameters={"currency": "text", "target": "text", "day": "date"},
    row=Quote,
)


def reported_rows(ids: Sequence[str], position: int) -> Evidence[Reported]:
    return REPORTED.one(position, ids=list(ids))


def any_revised(ids: Sequence[str]) -> bool:
    """The ledger is append-only, so a transaction with one version reads the same at every later position."""
    query = "SELECT EXISTS (SELECT FROM cases_transaction WHERE version > 1 AND id = ANY(%s::text[]))"
    [(revised,)] = sql.execute(query, [list(ids)])
    return bool(revised)


def any_since(accounts: Sequence[str], day: date) -> bool:
    query = """SELECT EXISTS (SELECT FROM transactions_at(%s)
        WHERE (from_account = ANY(%s::text[]) OR to_account = ANY(%s::text[])) AND occurred_at >= %s)"""
    [(found,)] = sql.execute(query, [current_position(), list(accounts), list(accounts), start_of(day)])
    return bool(found)


def start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def quotes_for(wanted: set[tuple[str, date]], target: str, position: int) -> Quotes:
    """The rate for each currency and day that has one."""
    foreign = [(currency, day) for currency, day in wanted if currency != target]
    found = RATE.run([{"currency": currency, "target": target, "day": day} for currency, day in foreign], position)
    return {key: evidence.rows[0] for key, evidence in zip(foreign, found, strict=True) if evidence.rows}


def value(rows: Sequence[Reported], target: str, quotes: Quotes) -> Valuation:
    """Credits, debits and attempts are added together, and the sum is rounded up to a whole unit.

    The return of a reported payment is the same money, and is not added again.
    """
    ids = {row.id for row in rows}
    rows = [row for row in rows if row.reverses not in ids]
    total = Fraction()
    unconverted: dict[str, Decimal] = defaultdict(Decimal)
    missing: dict[str, set[date]] = defaultdict(set)
    with localcontext(prec=MAX_PREC):
        total += Fraction(sum(row.amount for row in rows if row.currency == target))
    for row in (row for row in rows if row.currency != target):
        if quote := quotes.get((row.currency, row.day)):
            total += quote.convert(row.amount)
        else:
            unconverted[row.currency] += row.amount
            missing[row.currency].add(row.day)
    days = {currency: sorted(days) for currency, days in missing.items()}
    return Valuation(currency=target, amount=ceil(total), unconverted=dict(unconverted), missing_days=days)
