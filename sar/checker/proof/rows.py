"""A filter over one party's transactions, and the SQL that holds only the conditions which it sets."""

from collections.abc import Collection
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from msgspec import Struct

from cases.evidence.query import PARAMETER, Query

ANY_STATUS = "any"


class Rows(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    """Every condition that is set must hold of a row. A tuple is met by any one of its values."""

    # Whose transactions, and from whose side "in" and "counterparty" are seen. Unset: the report's accounts.
    accounts: tuple[str, ...] | None = None
    ids: tuple[str, ...] | None = None
    direction: str | None = None  # "in" or "out"
    # "completed" is money that moved and stayed. A row that was undone in full is "returned", and the row that
    # undid it is a "reversal". The others are "declined", "pending" and "any".
    status: str = "completed"
    channels: tuple[str, ...] | None = None
    # First and last day, in the institution's zone. Unset: all time, not the review period.
    days: tuple[date, date] | None = None
    counterparties: tuple[str, ...] | None = None  # accounts
    parties: tuple[str, ...] | None = None  # names, as the payment or the account's record spells them
    banks: tuple[str, ...] | None = None
    countries: tuple[str, ...] | None = None
    currencies: tuple[str, ...] | None = None
    memos: tuple[str, ...] | None = None
    branches: tuple[str, ...] | None = None
    conductors: tuple[str, ...] | None = None
    references: tuple[str, ...] | None = None
    at_least: Decimal | None = None
    more_than: Decimal | None = None
    at_most: Decimal | None = None
    less_than: Decimal | None = None
    # True leaves out moves between `accounts`. False keeps only those.
    external: bool | None = None
    # Of the rows that fit, only the "largest", "smallest", "first" or "last".
    pick: str | None = None


class Row(Struct, kw_only=True, gc=False):
    """A column that the query did not select is None."""

    id: str
    occurred_at: datetime
    direction: str
    account: str
    counterparty: str | None
    amount: Decimal
    currency: str
    channel: str | None
    status: str
    party: str | None = None
    bank: str | None = None
    country: str | None = None
    memo: str | None = None
    branch: str | None = None
    conductor: str | None = None
    reference: str | None = None
    named: str | None = None  # the name that the payment gives the account's own side


FIRST_COLUMNS = ("id", "occurred_at", "amount", "currency")
LAST_COLUMNS = ("channel", "direction", "account", "counterparty", "status")
SIDES = {
    "in": "'in' AS direction, t.to_account AS account, t.from_account AS counterparty",
    "out": "'out' AS direction, t.from_account AS account, t.to_account AS counterparty",
}
OWN = {"in": "t.to_account = ANY(:accounts)", "out": "t.from_account = ANY(:accounts)"}
# `{other}` is "from" for money in and "to" for money out.
ENDS = {"in": {"other": "from", "own": "to"}, "out": {"other": "to", "own": "from"}}
COLUMNS = {
    "party": "coalesce(t.{other}_name, a.holder, c.name)",
    "bank": "coalesce(t.{other}_institution, a.institution)",
    "country": "coalesce(t.{other}_country, a.country)",
    "memo": "t.memo",
    "branch": "t.branch",
    "conductor": "coalesce((SELECT name FROM customers_at(:position) WHERE id = t.conductor), t.conductor)",
    "reference": "t.reference",
    "named": "t.{own}_name",
}
OTHER_ACCOUNT = """
    LEFT JOIN accounts_at(:position) a ON a.id = t.{other}_account
    LEFT JOIN customers_at(:position) c ON c.id = a.customer"""
STATUS = """CASE WHEN t.status <> 'completed' THEN t.status
      WHEN EXISTS (SELECT FROM transactions_at(:position) u WHERE u.reverses = t.id AND u.status = 'completed'
        AND u.amount >= t.amount AND u.occurred_at < :before) THEN 'returned'
      WHEN EXISTS (SELECT FROM transactions_at(:position) u WHERE u.id = t.reverses
        AND (u.amount <= t.amount OR u.status = 'returned')) THEN 'reversal'
      ELSE 'completed' END"""
# By parameter: its type, its condition, and the column that the condition needs.
CONDITIONS: dict[str, tuple[str, str, str | None]] = {
    "ids": ("text[]", "id = ANY(:ids)", None),
    "status": ("text", "status = :status", None),
    "channels": ("text[]", "channel = ANY(:channels)", None),
    "since": ("timestamptz", "occurred_at >= :since", None),
    "until": ("timestamptz", "occurred_at < :until", None),
    "counterparties": ("text[]", "counterparty = ANY(:counterparties)", None),
    "parties": ("text[]", "party = ANY(:parties)", "party"),
    "banks": ("text[]", "bank = ANY(:banks)", "bank"),
    "countries": ("text[]", "country = ANY(:countries)", "country"),
    "currencies": ("text[]", "currency = ANY(:currencies)", None),
    "memos": ("text[]", "memo = ANY(:memos)", "memo"),
    "branches": ("text[]", "branch = ANY(:branches)", "branch"),
    "conductors": ("text[]", "conductor = ANY(:conductors)", "conductor"),
    "references": ("text[]", "reference = ANY(:references)", "reference"),
    "at_least": ("numeric", "amount >= :at_least", None),
    "more_than": ("numeric", "amount > :more_than", None),
    "at_most": ("numeric", "amount <= :at_most", None),
    "less_than": ("numeric", "amount < :less_than", None),
    "external": ("boolean", "coalesce(counterparty <> ALL(:accounts), true) = :external", None),
}
# Any list of values can also be left out.
CONDITIONS |= {
    f"not_{name}": (kind, f"({condition.replace(':', ':not_')}) IS NOT TRUE", column)
    for name, (kind, condition, column) in CONDITIONS.items()
    if kind == "text[]"
}


def totals(rows: Collection[Row]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = {}
    for row in rows:
        sums[row.currency] = sums.get(row.currency, 0) + row.amount
    return sums


@lru_cache(maxsize=1024)
def query_for(direction: str | None, conditions: tuple[str, ...], shown: frozenset[str]) -> Query[Row]:
    """`conditions` are keys of CONDITIONS, and `shown` are the keys of COLUMNS that the claim speaks of."""
    needed = shown | {CONDITIONS[name][2] for name in conditions}
    extra = [column for column in COLUMNS if column in needed]
    sides = [_side(side, extra, both=direction is None) for side in ([direction] if direction else SIDES)]
    where = "\n  AND ".join(CONDITIONS[name][1] for name in conditions)
    sql = "SELECT * FROM (\n" + "\n  UNION ALL\n".join(sides) + "\n) transactions\n"
    sql += (f"WHERE {where}\n" if where else "") + "ORDER BY occurred_at, id"
    types = {"accounts": "text[]", "before": "timestamptz"} | {name: kind for name, (kind, _, _) in CONDITIONS.items()}
    columns = (*FIRST_COLUMNS, *extra, *LAST_COLUMNS)

    def row(*values: Any) -> Row:
        return Row(**dict(zip(columns, values, strict=True)))

    return Query(
        name="claim_rows",
        title="The transactions that fit the claim",
        sql=sql,
        parameters={name: types[name] for name in PARAMETER.findall(sql) if name in types},
        row=row,
        summarise=lambda rows: {"totals": totals(rows)},
    )


def _side(side: str, extra: list[str], *, both: bool) -> str:
    columns = "".join(f",\n    {COLUMNS[column]} AS {column}" for column in extra)
    joins = OTHER_ACCOUNT if {"party", "bank", "country"} & set(extra) else ""
    # A move between the accounts is one transaction, so it is listed once, as it leaves.
    once = " AND (t.from_account IS NULL OR t.from_account <> ALL(:accounts))" if both and side == "in" else ""
    return f"""  SELECT t.id, t.occurred_at, t.amount, t.currency{columns},
    t.channel, {SIDES[side]},
    {STATUS} AS status
  FROM transactions_at(:position) t{joins}
  WHERE {OWN[side]}{once} AND t.occurred_at < :before""".format(**ENDS[side])
