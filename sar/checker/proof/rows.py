"""A filter over one party's transactions, and the SQL that holds only the conditions which it sets."""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import chain, count
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct

from cases.evidence.query import Query
from sar.checker.words.quantities import ALL_TIME, Span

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
        AND u.amount >= t.amount{undone_by_then}) THEN 'returned'
      WHEN EXISTS (SELECT FROM transactions_at(:position) u WHERE u.id = t.reverses
        AND (u.amount <= t.amount OR u.status = 'returned')) THEN 'reversal'
      ELSE 'completed' END"""
# The columns that a list in `Rows` is tested against.
LISTS = {
    "ids": "id", "channels": "channel", "counterparties": "counterparty", "parties": "party", "banks": "bank",
    "countries": "country", "currencies": "currency", "memos": "memo", "branches": "branch",
    "conductors": "conductor", "references": "reference",
}  # fmt: skip
BOUNDS = {"at_least": ">=", "more_than": ">", "at_most": "<=", "less_than": "<"}
# `= ANY` reads a whole list for each row, and so may a join. A longer list is put in a form that PostgreSQL hashes.
LONG_LIST = 100


class Where:
    """The conditions of a query, with their parameters. Each method gives the SQL of one."""

    def __init__(self, zone: ZoneInfo, shown: Iterable[str] = ()) -> None:
        self.zone, self.columns = zone, set(shown)
        self.conditions: list[str] = []
        self.types: dict[str, str] = {}
        self.values: dict[str, Any] = {}

    def bind(self, name: str, kind: str, value: Any) -> str:
        names = chain([name], (f"{name}_{number}" for number in count(2)))
        name = next(one for one in names if self.values.get(one, value) == value)
        self.types[name], self.values[name] = kind, value
        return f":{name}"

    def among(self, column: str, values: Iterable[str]) -> str:
        self.columns.add(column)
        name, listed = next((name for name in LISTS if LISTS[name] == column), f"{column}_list"), tuple(values)
        if len(listed) == 1:
            return f"{column} = {self.bind(column, 'text', listed[0])}"
        bound = self.bind(name, "text[]", listed)
        is_long = len(listed) > LONG_LIST
        return f"({column} IN (SELECT unnest({bound}))) IS TRUE" if is_long else f"{column} = ANY({bound})"

    def amounts(self, bounds: object) -> list[str]:
        given = {name: value for name in BOUNDS if (value := getattr(bounds, name)) is not None}
        if "at_least" in given and given["at_least"] == given.get("at_most") and len(given) == 2:
            return [f"amount = {self.bind('amount', 'numeric', given['at_least'])}"]
        return [f"amount {BOUNDS[name]} {self.bind(name, 'numeric', value)}" for name, value in given.items()]

    def times(self, span: Span) -> list[str]:
        ends = ((">=", "since", span.start, ALL_TIME.start), ("<", "until", span.end, ALL_TIME.end))
        return [
            f"occurred_at {sign} {self.bind(name, 'timestamptz', moment.replace(tzinfo=self.zone))}"
            for sign, name, moment, open_end in ends
            if moment != open_end
        ]

    def add_filter(self, rows: Rows) -> None:
        found = [] if rows.status == ANY_STATUS else [self.among("status", [rows.status])]
        found += self.times(Span.of_days(*rows.days)) if rows.days else []
        lists = {column: getattr(rows, name) for name, column in LISTS.items()}
        found += [self.among(column, values) for column, values in lists.items() if values is not None]
        if rows.external is not None:
            found.append(f"(counterparty = ANY(:accounts)) IS {'NOT ' * rows.external}TRUE")
        self.conditions += found + self.amounts(rows)

    def query(self, direction: str | None) -> Query[Row]:
        extra = tuple(column for column in COLUMNS if column in self.columns)
        return _query(direction, tuple(dict.fromkeys(self.conditions)), tuple(self.types.items()), extra)


def totals(rows: Collection[Row]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = {}
    for row in rows:
        sums[row.currency] = sums.get(row.currency, 0) + row.amount
    return sums


@lru_cache(maxsize=1024)
def _query(
    direction: str | None, conditions: tuple[str, ...], types: tuple[tuple[str, str], ...], extra: tuple[str, ...]
) -> Query[Row]:
    both, as_of = direction is None, "before" in dict(types)
    sides = [_side(side, extra, both=both, as_of=as_of) for side in ([direction] if direction else SIDES)]
    where = "\n  AND ".join(conditions)
    sql = "SELECT * FROM (\n" + "\n  UNION ALL\n".join(sides) + "\n) transactions\n"
    sql += (f"WHERE {where}\n" if where else "") + "ORDER BY occurred_at, id"
    columns = (*FIRST_COLUMNS, *extra, *LAST_COLUMNS)

    def row(*values: Any) -> Row:
        return Row(**dict(zip(columns, values, strict=True)))

    return Query(
        name="claim_rows",
        title="The transactions that fit the claim",
        sql=sql,
        parameters={"accounts": "text[]", **dict(types)},
        row=row,
        summarise=lambda rows: {"totals": totals(rows)},
    )


def _side(side: str, extra: tuple[str, ...], *, both: bool, as_of: bool) -> str:
    columns = "".join(f",\n    {COLUMNS[column]} AS {column}" for column in extra)
    joins = OTHER_ACCOUNT if {"party", "bank", "country"} & set(extra) else ""
    # A move between the accounts is one transaction, so it is listed once, as it leaves.
    once = " AND (t.from_account IS NULL OR t.from_account <> ALL(:accounts))" if both and side == "in" else ""
    return f"""  SELECT t.id, t.occurred_at, t.amount, t.currency{columns},
    t.channel, {SIDES[side]},
    {STATUS} AS status
  FROM transactions_at(:position) t{joins}
  WHERE {OWN[side]}{once}""".format(**ENDS[side], undone_by_then=" AND u.occurred_at < :before" * as_of)
