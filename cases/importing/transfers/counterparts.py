"""Pairing a statement's entries with those that the ledger has from the other accounts' statements."""

from collections.abc import Iterator
from itertools import islice

from cases.importing.transfers.pairing import SETTLEMENT, Pairs, movement, other_account, pair
from cases.ledger.loading import NOW, Conflict, OpenLoad
from cases.ledger.rows import CounterpartRow, EntryRow
from cases.ledger.tables import COUNTERPARTS, ENTRIES
from sentry_site.db import sql
from sentry_site.presentation.wording import plural

PAIRS_NAMED = 10

WITH_STATEMENTS = """
SELECT account FROM json_array_elements_text(%s::json) asked (account),
    LATERAL (SELECT FROM cases_transaction WHERE statement = account COLLATE "C" LIMIT 1) one
"""
# Each id that is taken, with the transaction that it is the counterpart of.
KNOWN = f"""
SELECT asked.id, known.transaction FROM json_array_elements_text(%s::json) asked (id), LATERAL (
    SELECT transaction FROM counterparts_at({NOW}) WHERE id = asked.id COLLATE "C"
    UNION ALL SELECT NULL FROM transactions_at({NOW}) WHERE id = asked.id COLLATE "C" LIMIT 1
) known
"""
UNPAIRED = f"""
SELECT {sql.column_list(ENTRIES.stored)} FROM transactions_at({NOW}) t
WHERE statement = ANY (%(others)s) AND occurred_at BETWEEN %(first)s AND %(last)s
  AND (from_account, to_account, amount, currency) IN (
      SELECT m ->> 0, m ->> 1, (m ->> 2)::numeric, m ->> 3 FROM jsonb_array_elements(%(movements)s::jsonb) m
  )
  AND NOT EXISTS (SELECT FROM counterparts_at({NOW}) WHERE transaction = t.id)
ORDER BY id
"""


class Counterparts:
    """Takes one file's counterparts out of its rows, and stores them apart."""

    def __init__(self, load: OpenLoad, *, corrections: bool) -> None:
        self.load, self.corrections = load, corrections
        self.new = self.revised = self.repeated = self.doubtful = 0
        self.conflicts: list[Conflict] = []
        self.examples = Pairs({}, {})

    def set_aside(self, rows: list[EntryRow]) -> list[EntryRow]:
        """Returns the rows that are transactions."""
        transactions = self._pair([row for row in rows if row.statement])
        if not transactions:
            return rows
        counterparts = [CounterpartRow.of(row, transactions[row.id]) for row in rows if row.id in transactions]
        added = self.load.add(COUNTERPARTS, counterparts, corrections=self.corrections, skip_conflicts=True)
        self.load.note_repeats(ENTRIES, list(transactions.values()))
        self.new += added.new
        self.revised += added.revised
        self.repeated += added.repeated
        self.conflicts += added.conflicts
        return [row for row in rows if row.id not in transactions]

    def notes(self) -> Iterator[str]:
        if self.new:
            yield (
                f"Paired with the other account's entry, and so counted once: {plural(self.new, 'transfer')} "
                f"({_listed(self.examples.sure, 'is', self.new)})."
            )
        if self.doubtful:
            yield (
                "Stored by itself, though the other account has an entry of the same sum a few days apart, with no "
                f"reference in common: {plural(self.doubtful, 'transfer')} "
                f"({_listed(self.examples.doubtful, 'may be', self.doubtful)})."
            )
        if self.revised:
            yield (
                f"Corrected in this statement only: {plural(self.revised, 'paired transfer')}. A paired transfer's "
                "transaction follows the statement that was imported first, so correct that one too."
            )

    def _pair(self, entries: list[EntryRow]) -> dict[str, str]:
        """The transaction of each entry that is a counterpart, from now on or already."""
        others = set(map(other_account, entries))
        stored = {account for (account,) in sql.execute(WITH_STATEMENTS, [sql.as_json(others)])} if others else set()
        ours = stored | {entry.statement for entry in entries}
        if not (entries := [entry for entry in entries if other_account(entry) in ours]):
            return {}
        known = dict(sql.execute(KNOWN, [sql.as_json([entry.id for entry in entries])], prepare=False).fetchall())
        fresh = [entry for entry in entries if entry.id not in known]
        pairs = pair(fresh, _unpaired(fresh, stored) if fresh and stored else [])
        self.doubtful += len(pairs.doubtful)
        for examples, found in zip(self.examples, pairs, strict=True):
            examples.update(islice(found.items(), PAIRS_NAMED - len(examples)))
        return pairs.sure | {entry: transaction for entry, transaction in known.items() if transaction}


def _unpaired(fresh: list[EntryRow], accounts: set[str]) -> list[EntryRow]:
    times = [entry.occurred_at for entry in fresh]
    parameters = {
        "others": list(accounts),
        "first": min(times) - SETTLEMENT,
        "last": max(times) + SETTLEMENT,
        "movements": sql.as_json(set(map(movement, fresh))),
    }
    rows = sql.execute(UNPAIRED, parameters, prepare=False)
    return list(map(ENTRIES.from_stored, rows))


def _listed(pairs: dict[str, str], verb: str, count: int) -> str:
    more = f", and {count - len(pairs):,} more" if count > len(pairs) else ""
    return ", ".join(f"{entry} {verb} {transaction}" for entry, transaction in pairs.items()) + more
