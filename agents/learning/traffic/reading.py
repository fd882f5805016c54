"""Reading accounts' rows, and turning transactions into the monitoring model's table."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

import numpy as np

from agents.evidence.activity import Movement
from agents.learning.traffic.features import DAYS_NEEDED, ROWS_NEEDED, Array, Legs, party_inputs
from agents.policy.policy import Policy
from cases.evidence.query import Query

# The parties' rows are read for this many transactions at a time, which bounds memory.
LEGS_AT_ONCE = 8_000
LARGEST_CENTS = 10**14
COLUMNS = """id, floor(extract(epoch FROM occurred_at))::bigint AS second, from_account, to_account, amount::float,
    currency, channel, (from_country <> to_country) IS TRUE AS abroad"""


class Transfer(NamedTuple):
    id: str
    second: int
    from_account: str | None
    to_account: str | None
    amount: float
    currency: str
    channel: str | None
    abroad: bool

    @classmethod
    def of(cls, row: Movement) -> "Transfer":
        parties, second = (row.from_account, row.to_account), second_of(row.occurred_at)
        abroad = bool(row.from_country and row.to_country and row.from_country != row.to_country)
        return cls(row.id, second, *parties, float(row.amount), row.currency, row.channel, abroad)


def second_of(time: datetime) -> int:
    return math.floor(time.timestamp())


class Span(NamedTuple):
    """An account's rows from one second to another, and as many before as are wanted."""

    account: str
    first: int
    last: int


def _side(condition: str) -> str:
    rows = f"SELECT * FROM transactions_at(:position) WHERE {condition} AND status <> 'declined'"
    return f"""
        ({rows} AND occurred_at >= :start AND occurred_at < :end)
        UNION ALL
        ({rows} AND occurred_at >= :start - :days * interval '24 hours' AND occurred_at < :start
         ORDER BY occurred_at DESC, id DESC LIMIT :earlier)"""


ACCOUNT_ROWS = Query(
    "account_rows",
    "An account's transactions in a period, and the latest before it",
    f"""
    SELECT {COLUMNS} FROM (
        {_side("from_account = :account")}
        UNION ALL
        {_side("to_account = :account AND from_account IS DISTINCT FROM :account")}
    ) t
    ORDER BY occurred_at, id
    """,
    {"account": "text", "start": "timestamptz", "end": "timestamptz", "days": "int", "earlier": "int"},
    Transfer,
)


def rows_in(spans: Sequence[Span], position: int, *, earlier: int, days: int) -> list[list[Transfer]]:
    def time(second: int) -> datetime:
        return datetime.fromtimestamp(second, UTC)

    wanted = [
        {"account": one.account, "start": time(one.first), "end": time(one.last + 1), "days": days, "earlier": earlier}
        for one in spans
    ]
    return [evidence.rows for evidence in ACCOUNT_ROWS.run(wanted, position)]


def input_table(transfers: Sequence[Transfer], policy: Policy, position: int) -> tuple[list[str], Array]:
    """The inputs' names, and a row of them for each transaction, as of that transaction."""
    own = _own_inputs(transfers, policy)
    party = [name for name, _ in party_inputs(_legs([("", [_ANY_TRANSFER])], policy), np.array([0]))]
    names = [*own, *(f"{role}_{name}" for role in ("payer", "payee") for name in party)]
    table = np.full((len(transfers), len(names)), np.nan, dtype=np.float32)
    table[:, : len(own)] = np.column_stack([*own.values()])
    for places, columns in _parties_inputs(transfers, policy, position):
        for is_payee in (False, True):
            chosen = [index for index, place in enumerate(places) if place.is_payee == is_payee]
            first = len(own) + is_payee * len(party)
            table[[places[index].row for index in chosen], first : first + len(party)] = columns[chosen]
    return names, table


_ANY_TRANSFER = Transfer("", 0, "", None, 0, "", None, False)


class _Place(NamedTuple):
    account: str
    second: int
    row: int
    is_payee: bool


def _parties_inputs(
    transfers: Sequence[Transfer], policy: Policy, position: int
) -> Iterator[tuple[list[_Place], Array]]:
    every = sorted(
        _Place(account, transfer.second, row, is_payee)
        for row, transfer in enumerate(transfers)
        for is_payee, account in ((False, transfer.from_account), (True, transfer.to_account))
        if account
    )
    for first in range(0, len(every), LEGS_AT_ONCE):
        places = every[first : first + LEGS_AT_ONCE]
        groups = [list(group) for _, group in groupby(places, lambda place: place.account)]
        spans = [Span(group[0].account, group[0].second, group[-1].second) for group in groups]
        histories = rows_in(spans, position, earlier=ROWS_NEEDED, days=DAYS_NEEDED)
        at, offset = [], 0
        for group, rows in zip(groups, histories, strict=True):
            indexes = {row.id: index for index, row in enumerate(rows, offset)}
            at += [indexes[transfers[place.row].id] for place in group]
            offset += len(rows)
        legs = _legs([(span.account, rows) for span, rows in zip(spans, histories, strict=True)], policy)
        yield places, np.column_stack([values for _, values in party_inputs(legs, np.array(at))])


def _own_inputs(transfers: Sequence[Transfer], policy: Policy) -> dict[str, Array]:
    amounts, channels = np.array([row.amount for row in transfers]), [row.channel for row in transfers]
    return {
        "size": _cents(transfers, policy) / 100,
        "cash": np.array([channel == "cash" for channel in channels]),
        "card": np.array([channel == "card" for channel in channels]),
        "abroad": np.array([row.abroad for row in transfers]),
        "whole_amount": amounts % 1 == 0,
        "round_amount": amounts % 100 == 0,
    }


def _cents(rows: Sequence[Transfer], policy: Policy) -> Array:
    """Roughly in dollars. A currency of unknown scale counts at its face value."""
    scale = policy.detection.dollars_in_a_unit
    dollars = np.array([row.amount * scale.get(row.currency, 1) for row in rows])
    return np.minimum(np.rint(100 * dollars), LARGEST_CENTS).astype(np.int64)


def _legs(histories: Sequence[tuple[str, Sequence[Transfer]]], policy: Policy) -> Legs:
    rows = [row for _, own in histories for row in own]
    outgoing = [row.from_account == account for account, own in histories for row in own]
    numbers: dict[str | None, int] = {None: -1}
    others = (row.to_account if out else row.from_account for row, out in zip(rows, outgoing, strict=True))
    return Legs(
        account=np.repeat(np.arange(len(histories)), [len(own) for _, own in histories]),
        second=np.array([row.second for row in rows]),
        outgoing=np.array(outgoing),
        other=np.array([numbers.setdefault(other, len(numbers)) for other in others]),
        cents=_cents(rows, policy),
        cash=np.array([row.channel == "cash" for row in rows]),
        card=np.array([row.channel == "card" for row in rows]),
        abroad=np.array([row.abroad for row in rows]),
    )
