"""What a customer's accounts did, as a chart and as a table, on today's ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from cases.evidence.query import Query
from sentry_site.db.paging import Page, cut, read_cursor
from sentry_site.presentation.charts import Columns, column_chart, compact
from sentry_site.presentation.svg import Tone
from sentry_site.presentation.wording import SIGNS, day, money

ORDER = ("-occurred_at", "-id")
DAYS_BEFORE, DAYS_AFTER, FEWEST_DAYS = 90, 14, 30
CURRENCIES_CHARTED = 3


class Entry(msgspec.Struct, gc=False):
    """A transaction as pages show it. Its names are the ledger's, or else the ones written on it."""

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
    memo: str | None
    from_name: str | None
    to_name: str | None
    from_name_written: str | None
    to_name_written: str | None
    from_institution: str | None
    to_institution: str | None
    other_parties: str | None
    branch: str | None
    conductor: str | None
    reference: str | None
    reverses: str | None
    reversed_by: str | None
    attributes: dict[str, Any] | None

    @property
    def details(self) -> list[tuple[str, object]]:
        """What else is known of it, each under its label."""
        known = [
            ("Payer given as", self.from_name_written != self.from_name and self.from_name_written),
            ("Payee given as", self.to_name_written != self.to_name and self.to_name_written),
            ("Payer's bank", self.from_institution),
            ("Payee's bank", self.to_institution),
            ("Also named", self.other_parties and self.other_parties.replace("|", ", ")),
            ("Branch", self.branch),
            ("At the counter", self.conductor),
            ("Reference", self.reference),
            ("Undoes", self.reverses),
            ("Undone by", self.reversed_by),
        ]
        own_fields = [(capfirst(name.replace("_", " ")), value) for name, value in (self.attributes or {}).items()]
        return [*((label, value) for label, value in known if value), *own_fields]


class DayTotal(NamedTuple):
    day: date
    currency: str
    received: Decimal
    paid: Decimal
    transactions: int


def _name_of(account: str) -> str:
    return f"""(SELECT coalesce((SELECT name FROM customers_at(:position) WHERE id = a.customer), a.holder)
         FROM accounts_at(:position) a WHERE a.id = {account})"""


ENTRY = f"""id, occurred_at, from_account, to_account, amount, currency, channel, status, mcc,
        from_country, to_country, memo,
        coalesce({_name_of("t.from_account")}, t.from_name) AS from_name,
        coalesce({_name_of("t.to_account")}, t.to_name) AS to_name,
        t.from_name AS from_name_written, t.to_name AS to_name_written,
        from_institution, to_institution, other_parties, branch,
        coalesce((SELECT name FROM customers_at(:position) WHERE id = t.conductor), conductor) AS conductor,
        reference, reverses,
        (SELECT min(id) FROM transactions_at(:position) WHERE reverses = t.id) AS reversed_by, attributes"""

TRANSACTION = Query(
    "transaction",
    "One transaction",
    f"SELECT {ENTRY} FROM transactions_at(:position) t WHERE id = :id",
    {"id": "text"},
    Entry,
)

NAMED_TRANSACTIONS = Query(
    "named_transactions",
    "The transactions with these ids",
    f"SELECT {ENTRY} FROM transactions_at(:position) t WHERE id = ANY (:ids) ORDER BY occurred_at DESC, id DESC",
    {"ids": "text[]"},
    Entry,
)


def _side(own: str, other: str, direction: str) -> str:
    return f"""
        (SELECT * FROM transactions_at(:position) t
         WHERE {own} = own.account AND coalesce(:direction, '{direction}') = '{direction}'
           AND occurred_at BETWEEN coalesce(:since, '-infinity') AND least(:until, :last_at, 'infinity')
           AND (:last_id IS NULL OR (occurred_at, id) < (:last_at, :last_id))
           AND (:until IS NULL OR occurred_at < :until)
           AND (:channel IS NULL OR channel = :channel) AND (:status IS NULL OR status = :status)
           AND (:min_amount IS NULL OR amount >= :min_amount)
           AND (:words IS NULL OR 0 < strpos(
               lower(concat_ws(
                   ' ', memo, id, {other}, {_name_of(f"t.{other}")}, from_name, to_name, other_parties, branch,
                   conductor, reference
               ) COLLATE "default"), lower(:words)
           ))
         ORDER BY occurred_at DESC, id DESC LIMIT :most)"""


STATEMENT = Query(
    "statement",
    "The accounts' transactions that pass a reviewer's filters, the latest first",
    f"""
    SELECT {ENTRY}
    FROM (
        SELECT DISTINCT t.* FROM unnest(:accounts) AS own (account), LATERAL (
            {_side("from_account", "to_account", "out")}
            UNION ALL {_side("to_account", "from_account", "in")}
        ) t
        ORDER BY occurred_at DESC, id DESC LIMIT :most
    ) t
    ORDER BY occurred_at DESC, id DESC
    """,
    {"accounts": "text[]", "min_amount": "numeric", "most": "int"}
    | dict.fromkeys(["since", "until", "last_at"], "timestamptz")
    | dict.fromkeys(["last_id", "direction", "channel", "status", "words"], "text"),
    Entry,
)

DAILY_TOTALS = Query(
    "daily_totals",
    "Completed money in and out for each day, less transfers between the accounts",
    """
    SELECT (occurred_at AT TIME ZONE :zone)::date AS day, currency,
        coalesce(sum(amount) FILTER (WHERE to_account = ANY (:accounts)), 0) AS received,
        coalesce(sum(amount) FILTER (WHERE from_account = ANY (:accounts)), 0) AS paid, count(*) AS transactions
    FROM unnest(:accounts) AS own (account), LATERAL (
        SELECT * FROM transactions_at(:position)
        WHERE from_account = own.account AND occurred_at BETWEEN :since AND :until
        UNION ALL
        SELECT * FROM transactions_at(:position)
        WHERE to_account = own.account AND occurred_at BETWEEN :since AND :until
        OFFSET 0
    ) t
    WHERE status = 'completed' AND (from_account = ANY (:accounts) AND to_account = ANY (:accounts)) IS NOT TRUE
    GROUP BY 1, 2 ORDER BY 1, 2
    """,
    {"accounts": "text[]", "since": "timestamptz", "until": "timestamptz", "zone": "text"},
    DayTotal,
)


def statement(
    accounts: Sequence[str], filters: Mapping[str, Any], *, position: int, size: int, cursor: str | None = None
) -> Page[Entry]:
    last = dict(zip(("last_at", "last_id"), read_cursor(cursor, ORDER), strict=False))
    return cut(STATEMENT.one(position, accounts=accounts, most=size + 1, **last, **filters).rows, ORDER, size)


def activity_charts(accounts: Sequence[str], around: datetime, *, position: int, mark: str = "") -> list[SafeString]:
    """Money in and out by day, with a chart for each of the commonest currencies."""
    middle = timezone.localtime(around).replace(hour=0, minute=0, second=0, microsecond=0)
    since, until = middle - timedelta(days=DAYS_BEFORE), middle + timedelta(days=DAYS_AFTER + 1) - timedelta.resolution
    zone = timezone.get_default_timezone_name()
    totals = DAILY_TOTALS.one(position, accounts=accounts, since=since, until=until, zone=zone).rows
    by_currency: dict[str, dict[date, DayTotal]] = defaultdict(dict)
    counts: Counter[str] = Counter()
    for total in totals:
        by_currency[total.currency][total.day] = total
        counts[total.currency] += total.transactions
    shown = [
        middle.date() - timedelta(days=FEWEST_DAYS),
        middle.date() + timedelta(days=1),
        *(one.day for one in totals),
    ]
    days = [min(shown) + timedelta(days=number) for number in range((max(shown) - min(shown)).days + 1)]
    title, marked = (
        f"Money in and out by day, around {day(around)}",
        (days.index(middle.date()), mark) if mark else None,
    )
    return [
        _chart(title, days, by_currency[currency], currency, marked)
        for currency, _ in counts.most_common(CURRENCIES_CHARTED)
    ]


def _chart(
    title: str, days: list[date], totals: Mapping[date, DayTotal], currency: str, marked: tuple[int, str] | None
) -> SafeString:
    received = [float(totals[one].received) if one in totals else 0.0 for one in days]
    paid = [-float(totals[one].paid) if one in totals else 0.0 for one in days]
    return column_chart(
        title=f"{title}, in {currency}",
        labels=[f"{one.day} {one:%b}" for one in days],
        series=[Columns(f"In, {currency}", received), Columns(f"Out, {currency}", paid, Tone.SOFT)],
        axis=lambda value: SIGNS.get(currency, "") + compact(abs(value)),
        exact=lambda value: money(abs(value), currency),
        marked=marked,
        size=(980, 190),
    )
