"""The first pass over new rows: whose case might they call for? It reads no history, so that it stays cheap."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from agents.screening.hits import EVER, NEVER
from agents.screening.screener import Screener
from cases.models import Case
from sentry_site.db import sql

ROWS_AT_ONCE = 2_000

# A payment's payer and payee, and the account in whose statement it stood.
_Pair = tuple[str | None, str | None, str | None]


class Slice(msgspec.Struct, frozen=True, omit_defaults=True):
    """Rows of one table: those of some loads or of all, within a range of ids."""

    table: str
    loads: tuple[int, ...] = ()
    history: bool = False
    position: int | None = None
    after: str | None = None
    up_to: str | None = None

    def select(self, columns: str, position: int) -> tuple[str, dict[str, Any]]:
        conditions = {
            "load_id = ANY (%(loads)s)": self.loads,
            "id > %(after)s": self.after,
            "id <= %(up_to)s": self.up_to,
        }
        where = " AND ".join(condition for condition, value in conditions.items() if value) or "true"
        parameters = {"loads": list(self.loads), "after": self.after, "up_to": self.up_to}
        statement = f"SELECT {columns} FROM {self.table}_at(%(position)s::bigint) WHERE {where}"
        return statement, parameters | {"position": self.position or position}

    def rows(self, columns: str, position: int) -> list[tuple[Any, ...]]:
        return sql.execute(*self.select(columns, position), prepare=False).fetchall()

    def split(self, position: int) -> list[tuple["Slice", int]]:
        """Smaller slices that cover it, each with its number of rows."""
        numbered, parameters = self.select("id, row_number() OVER (ORDER BY id) - 1 AS number", position)
        statement = f"SELECT max(id), count(*) FROM ({numbered}) n GROUP BY number / {ROWS_AT_ONCE} ORDER BY 1"
        ends = sql.execute(statement, parameters, prepare=False).fetchall()
        starts = [None, *(end for end, _ in ends)]
        return [
            (msgspec.structs.replace(self, after=start, up_to=end), count)
            for start, (end, count) in zip(starts, ends, strict=False)
        ]


class Suspect(NamedTuple):
    """A customer, or an account that has none, to be screened in full from a time on."""

    customer: str | None
    account: str | None
    since: datetime


class _Side(NamedTuple):
    customer: str | None
    is_named: bool
    is_listed: bool


def suspects_in(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    for suspect in _READERS[rows.table](rows, screener):
        # When everything is screened, all of a customer's hits go into one case.
        yield suspect if rows.loads else suspect._replace(since=EVER)


def _in_transactions(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    columns = """from_account, to_account, statement, occurred_at, memo, reference, conductor,
        ARRAY[from_name, to_name, from_institution, to_institution] || string_to_array(other_parties, '|')"""
    payments = rows.rows(columns, screener.position)
    sides = _sides({account for payment in payments for account in payment[:2] if account}, screener)
    conductors = _customer_names({payment[6] for payment in payments if payment[6]}, screener.position)
    listed_outsiders = {account for account, side in sides.items() if side.is_listed and not side.customer}
    earliest: dict[_Pair, datetime] = {}
    for payer, payee, statement, occurred_at, memo, reference, conductor, names in payments:
        if (
            any(screener.name(name) for name in (*names, conductors.get(conductor, conductor)) if name)
            or any(screener.text(text) for text in (memo, reference) if text)
            or not listed_outsiders.isdisjoint((payer, payee))
        ):
            pair = (payer, payee, statement)
            earliest[pair] = min(occurred_at, earliest.get(pair, occurred_at))
    for pair, since in earliest.items():
        yield from _answerable(pair, since, sides, screener.position)


def _in_counterparts(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    """The other account's statement has its own words for a transfer."""
    entries = rows.rows("from_account, to_account, memo", screener.position)
    return _for_pairs(
        {(payer, payee, None) for payer, payee, memo in entries if memo and screener.text(memo)}, screener
    )


def _for_pairs(pairs: Collection[_Pair], screener: Screener) -> Iterator[Suspect]:
    sides = _sides({account for pair in pairs for account in pair[:2] if account}, screener)
    for pair in pairs:
        yield from _answerable(pair, EVER, sides, screener.position)


def _in_accounts(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    sides = _sides([account for (account,) in rows.rows("id", screener.position)], screener)
    listed = {account: side for account, side in sides.items() if side.is_listed}
    yield from (Suspect(side.customer, None, NEVER) for side in listed.values() if side.customer)
    outsiders = [account for account, side in listed.items() if not side.customer]
    if outsiders and rows.loads and not rows.history:
        # The name of an account may come after its payments.
        pairs = sql.execute(
            """SELECT DISTINCT from_account, to_account, statement FROM transactions_at(%s::bigint)
            WHERE from_account = ANY (%s) OR to_account = ANY (%s)""",
            [screener.position, outsiders, outsiders],
            prepare=False,
        ).fetchall()
        yield from _for_pairs(pairs, screener)


def _in_customers(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    customers = rows.rows("id, name, tax_id", screener.position)
    listed = [one for one, name, tax_id in customers if screener.name(name) or (tax_id and screener.number(tax_id))]
    return _with_those_related(listed, screener.position)


def _in_relations(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    relations = rows.rows("customer, other_customer, name", screener.position)
    # A link to another customer may complete a chain of ownership. When all is screened, the customers lead to those.
    wanted = [one for one, other, name in relations if (other and rows.loads) or (name and screener.name(name))]
    return _with_those_related(wanted, screener.position)


def _in_clearances(rows: Slice, screener: Screener) -> Iterator[Suspect]:
    withdrawn = [one for one, stands in rows.rows("customer, stands", screener.position) if one and not stands]
    customers = _customer_names(withdrawn, screener.position)
    yield from (Suspect(None, account, EVER) for account in withdrawn if account not in customers)
    yield from (one._replace(since=EVER) for one in _with_those_related(list(customers), screener.position))


_READERS: dict[str, Callable[[Slice, Screener], Iterator[Suspect]]] = {
    "customers": _in_customers,
    "accounts": _in_accounts,
    "relations": _in_relations,
    "transactions": _in_transactions,
    "counterparts": _in_counterparts,
    "clearances": _in_clearances,
}


def _sides(accounts: Iterable[str], screener: Screener) -> dict[str, _Side]:
    found = sql.execute(
        """SELECT wanted.id, a.customer, a.holder, a.institution FROM unnest(%s::text[]) wanted (id)
        LEFT JOIN LATERAL (SELECT * FROM accounts_at(%s::bigint) WHERE id = wanted.id LIMIT 1) a ON true""",
        [list(accounts), screener.position],
        prepare=False,
    )
    return {
        account: _Side(
            customer,
            is_named=bool(holder) or " " in account,
            is_listed=bool(screener.account(account) or any(screener.name(one) for one in (holder, bank) if one)),
        )
        for account, customer, holder, bank in found.fetchall()
    }


def _customer_names(customers: Iterable[str], position: int) -> dict[str, str]:
    if not (wanted := list(customers)):
        return {}
    statement = "SELECT id, name FROM customers_at(%s::bigint) WHERE id = ANY (%s)"
    return dict(sql.execute(statement, [position, wanted], prepare=False).fetchall())


def _answerable(pair: _Pair, since: datetime, sides: dict[str, _Side], position: int) -> list[Suspect]:
    """The payment's sides that are customers. If the ledger knows of none, the likelier side stands in for one."""
    payer, payee, statement = pair
    accounts = [account for account in (payer, payee) if account]
    if customers := [Suspect(sides[one].customer, None, since) for one in accounts if sides[one].customer]:
        return customers

    def likelihood(account: str) -> tuple[bool, bool, int, bool, bool]:
        side, has_cases = sides[account], Case.objects.filter(account=account).exists()
        return account == statement, has_cases, _parties_of(account, position), not side.is_named, account == payee

    return [Suspect(None, max(accounts, key=likelihood), since)]


def _parties_of(account: str, position: int) -> int:
    """How many it deals with, by a sample. A bank sees all of a customer's parties, and few of an outsider's."""
    [(count,)] = sql.execute(
        """SELECT count(DISTINCT other) FROM (
            (SELECT to_account FROM transactions_at(%(position)s::bigint) WHERE from_account = %(account)s LIMIT 100)
            UNION ALL
            (SELECT from_account FROM transactions_at(%(position)s::bigint) WHERE to_account = %(account)s LIMIT 100)
        ) sample (other)""",
        {"position": position, "account": account},
    )
    return count


def _with_those_related(customers: list[str], position: int) -> Iterator[Suspect]:
    """The customers, and those whom they own or act for, however indirectly."""
    if customers:
        found = sql.execute(
            """WITH RECURSIVE reached (id) AS (
                SELECT unnest(%s::text[]) COLLATE "C"
                UNION SELECT r.customer FROM reached JOIN relations_at(%s::bigint) r ON r.other_customer = reached.id
            ) SELECT id FROM reached""",
            [customers, position],
            prepare=False,
        )
        yield from (Suspect(customer, None, NEVER) for (customer,) in found.fetchall())
