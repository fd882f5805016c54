"""Tying a return or a reversal to the payment that it undoes. Both stay, since the money moved twice."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from cases.importing.transfers.payments import sent_as
from cases.ledger.loading import NOW
from cases.ledger.rows import EntryRow
from cases.ledger.tables import ENTRIES
from sentry_site.db import sql

# A consumer may dispute a debit for 60 days, and its return may be contested after that.
LONGEST_WAIT = timedelta(days=120)
# A bare date is its midnight, which lies before a payment made that day.
SAME_DAY = timedelta(days=1)

CANDIDATES = f"""
SELECT DISTINCT {sql.column_list(ENTRIES.stored, "t.")}
FROM json_populate_recordset(NULL::cases_transaction, %(returns)s::json) r, LATERAL (
    SELECT * FROM transactions_at({NOW}) WHERE id = r.id
    UNION ALL (SELECT * FROM transactions_at({NOW}) WHERE entry = r.entry ORDER BY occurred_at DESC LIMIT 20)
    UNION ALL (
        SELECT * FROM transactions_at({NOW})
        WHERE from_account = r.to_account AND to_account IS NOT DISTINCT FROM r.from_account AND amount = r.amount
            AND occurred_at BETWEEN r.occurred_at - %(wait)s AND r.occurred_at + %(day)s LIMIT 20)
    UNION ALL (
        SELECT * FROM transactions_at({NOW})
        WHERE r.to_account IS NULL AND to_account = r.from_account AND from_account IS NULL AND amount = r.amount
            AND occurred_at BETWEEN r.occurred_at - %(wait)s AND r.occurred_at + %(day)s LIMIT 20)
) t
"""


def stored_candidates(rows: list[EntryRow]) -> list[EntryRow]:
    """The stored rows that these returns may undo, and those of the returns that are stored already."""
    asked = [
        {name: getattr(row, name) for name in ("id", "from_account", "to_account", "amount", "occurred_at")}
        | {"entry": sent_as(row.undoes)}
        for row in rows
        if row.undoes is not None
    ]
    parameters = {"returns": sql.as_json(asked), "wait": LONGEST_WAIT, "day": SAME_DAY}
    return list(map(ENTRIES.from_stored, sql.execute(CANDIDATES, parameters, prepare=False))) if asked else []


def link_returns(rows: list[EntryRow], stored: Iterable[EntryRow] = ()) -> int:
    """Sets `reverses` where one payment fits, and returns for how many returns none did."""
    if not (returns := [row for row in rows if row.undoes is not None]):
        return 0
    known = {row.id: row for row in stored}
    by_key: defaultdict[object, list[EntryRow]] = defaultdict(list)
    for one in ({row.id: row for row in rows} | known).values():
        by_key[one.entry].append(one)
        by_key[one.to_account, one.from_account, one.amount].append(one)
    taken, unlinked = {row.reverses for row in known.values()}, 0
    for row in returns:
        before = known.get(row.id)
        alike = by_key[row.from_account, row.to_account, row.amount]
        referenced = by_key[sent_as(row.undoes)] if row.undoes else []
        if before and before.reverses:
            row.reverses = before.reverses
            if row.lacks_parties:
                _take_parties(row, before, swapped=False)
        elif first := _undone(row, [one for one in (*referenced, *alike[-50:]) if one.id not in taken]):
            row.reverses = first.id
            taken.add(first.id)
            if row.lacks_parties and not before:
                _take_parties(row, first, swapped=True)
        else:
            unlinked += 1
    return unlinked


def _undone(row: EntryRow, candidates: list[EntryRow]) -> EntryRow | None:
    """The latest payment with the return's reference. Failing that, the only one that it mirrors."""
    possible = {
        first.id: first
        for first in candidates
        if first.id != row.id
        and (first.currency, first.status) in ((row.currency, "completed"), (row.currency, "returned"))
        and first.amount >= row.amount
        and -SAME_DAY < row.occurred_at - first.occurred_at <= LONGEST_WAIT
        and (row.lacks_parties or first.from_account == row.to_account or first.to_account == row.from_account)
    }.values()
    if row.undoes and (named := [first for first in possible if _bears(first, row.undoes)]):
        return max(named, key=lambda first: first.occurred_at)
    # A payment with a reference of its own, and not this one, is another payment.
    mirrored = [
        first
        for first in possible
        if first.channel != "cash"
        and first.undoes is None
        and not (row.undoes and (first.end_to_end or first.reference))
    ]
    return mirrored[0] if len(mirrored) == 1 else None


def _bears(first: EntryRow, reference: str) -> bool:
    return first.entry == sent_as(reference) or reference in (
        first.reference,
        first.end_to_end,
        first.id.partition("/")[0],
    )


def _take_parties(row: EntryRow, source: EntryRow, *, swapped: bool) -> None:
    for part in ("account", "name", "institution", "country"):
        sides = [getattr(source, f"{side}_{part}") for side in ("from", "to")]
        for side, value in zip(("from", "to"), reversed(sides) if swapped else sides, strict=True):
            setattr(row, f"{side}_{part}", value)
