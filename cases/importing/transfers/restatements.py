"""One entry is often told twice: as a pending item and a booking, or in a notification and then a statement.

Its id holds its time as each message writes it, so the two ids may differ. They meet by the key in `entry`.
"""

from collections import defaultdict
from hashlib import blake2s

from msgspec.structs import replace

from cases.importing.transfers.bookkeeper import LONGEST_MEMO
from cases.importing.transfers.payments import BY_NAME, memo_of
from cases.ledger.loading import NOW, OpenLoad
from cases.ledger.rows import EntryRow
from cases.ledger.tables import ENTRIES
from sentry_site.db import sql

PENDING = "Pdng"
# The kind of a row that has the id from one message and the content from another. Every message looks for it.
JOINT = "Joint"
KINDS = ("Stmt", "Rpt", "Ntfctn", PENDING, JOINT)
PART = "+"
MOST_DAYS_PENDING = 14
COLUMNS = sql.column_list(ENTRIES.stored, "t.")

KINDS_STORED = """
SELECT kind FROM unnest(%s::text[]) kind
WHERE EXISTS (SELECT FROM cases_transaction WHERE entry > kind COLLATE "C" AND entry < (kind || '0') COLLATE "C")
   OR EXISTS (SELECT FROM cases_counterpart WHERE entry > kind COLLATE "C" AND entry < (kind || '0') COLLATE "C")
"""
BY_ID = f"""
SELECT {COLUMNS} FROM json_array_elements_text(%s::json) asked (id),
    LATERAL (SELECT * FROM transactions_at({NOW}) WHERE id = asked.id COLLATE "C" LIMIT 1) t
"""
UNDER_KEY = """entry > asked.key COLLATE "C" AND entry < (asked.key || '~') COLLATE "C" """
BY_KEY = f"""
SELECT {COLUMNS} FROM json_array_elements_text(%s::json) asked (key),
    LATERAL (SELECT * FROM transactions_at({NOW}) WHERE {UNDER_KEY} ORDER BY entry, id) t
"""
COUNTERPARTS_BY_KEY = f"""
SELECT c.entry, c.transaction FROM json_array_elements_text(%s::json) asked (key),
    LATERAL (SELECT * FROM counterparts_at({NOW}) WHERE {UNDER_KEY} ORDER BY entry, id) c
"""


def entry_key(kind: str, facts: str, booked: str) -> str:
    """`kind` is that of the message, and `facts` are what every message says of the entry alike."""
    return f"{kind}/{blake2s(facts.encode(errors='replace'), digest_size=8).hexdigest()}/{booked[:10]}"


class Restatements:
    """Takes the entries that the ledger has from another message out of one file's rows."""

    def __init__(self, load: OpenLoad, *, corrections: bool) -> None:
        self.load, self.corrections = load, corrections
        self.revised = self.repeated = 0
        self._taken: set[str] = set()
        self._drops_parts = False

    def set_aside(self, rows: list[EntryRow]) -> list[EntryRow]:
        heads = [row for row in rows if row.entry and row.entry.startswith(KINDS) and not row.is_part]
        if not heads and not self._drops_parts:
            return rows
        found = sql.execute(BY_ID, [sql.as_json([row.id for row in heads])], prepare=False)
        by_id = {row.id: row for row in map(ENTRIES.from_stored, found)}
        by_key, paired = self._told_otherwise([row for row in heads if row.id not in by_id])
        if not (by_id or by_key or paired or self._drops_parts):
            return rows
        self._taken.update(by_id)
        kept, restated, repeated = [], [], list[str]()
        for row in rows:
            if row.is_part:
                if self._drops_parts:
                    self.repeated += 1
                else:
                    kept.append(row)
                continue
            stored = by_id.get(row.id) or self._first_free(row, by_key)
            other_side = None if stored else self._first_free(row, paired)
            is_whole = stored is not None and stored.amount == (row.whole or row.amount)
            # The ledger has the entry's parts, which say more than this, or has it as the other side of a transfer.
            self._drops_parts = bool(other_side) or (stored is not None and not is_whole and _is_split(stored, row))
            if self._drops_parts and (first := stored or other_side):
                self.repeated += 1
                repeated += [one.id for one in by_key[_facts(first)] if _is_part_of(one, first)] + [first.id]
            elif stored is None or not is_whole:
                kept.append(row)
            elif row.whole:
                restated.append(replace(row, id=stored.id, entry=_entry_under(stored, row)))
            elif (self.corrections and row.id == stored.id) or not _may_be_same(stored, row):
                kept.append(row)
            elif ENTRIES.facts(merged := _merged(stored, row)) != ENTRIES.facts(stored):
                restated.append(merged)
            else:
                self.repeated += 1
                repeated.append(stored.id)
        self.load.restate(ENTRIES, restated)
        self.load.note_repeats(ENTRIES, repeated)
        self.revised += len(restated)
        return kept

    def _told_otherwise(self, heads: list[EntryRow]) -> tuple[dict[str, list[EntryRow]], dict[str, list[EntryRow]]]:
        """Transactions and counterparts by their facts. Twins in one kind of message are two payments."""
        kinds = [kind for (kind,) in sql.execute(KINDS_STORED, [list(KINDS)], prepare=False)]
        are_alone = len({*kinds, *map(_kind, heads)}) < 2
        own = {} if are_alone else {_facts(row): row for row in heads}
        keys = sql.as_json([f"{kind}/{facts}/" for facts, row in own.items() for kind in kinds if kind != _kind(row)])
        stored, paired = defaultdict[str, list[EntryRow]](list), defaultdict[str, list[EntryRow]](list)
        if own:
            for row in map(ENTRIES.from_stored, sql.execute(BY_KEY, [keys], prepare=False)):
                stored[_facts(row)].append(row)
            for entry, transaction in sql.execute(COUNTERPARTS_BY_KEY, [keys], prepare=False):
                facts = entry.split("/")[1]
                paired[facts].append(replace(own[facts], id=transaction, entry=entry, reverses=None))
        return stored, paired

    def _first_free(self, row: EntryRow, candidates: dict[str, list[EntryRow]]) -> EntryRow | None:
        for stored in candidates.get(_facts(row), []) if row.entry else []:
            if stored.id not in self._taken and not (stored.entry or "").endswith(PART) and _is_same_day(stored, row):
                self._taken.add(stored.id)
                return stored
        return None


def _kind(row: EntryRow) -> str:
    return (row.entry or "").partition("/")[0]


def _facts(row: EntryRow) -> str:
    return (row.entry or "//").split("/")[1]


def _entry_under(stored: EntryRow, row: EntryRow) -> str | None:
    return row.entry if stored.id == row.id else (row.entry or "").replace(_kind(row), JOINT, 1)


def _is_part_of(part: EntryRow, first: EntryRow) -> bool:
    return (part.entry or "").partition("/")[2] == (first.entry or "").partition("/")[2] + PART


def _is_same_day(stored: EntryRow, row: EntryRow) -> bool:
    first, second = ((one.entry or "").split("/")[2] for one in (stored, row))
    if PENDING not in (_kind(stored), _kind(row)):
        return first == second
    return abs((stored.occurred_at - row.occurred_at).days) <= MOST_DAYS_PENDING


def _is_split(stored: EntryRow, row: EntryRow) -> bool:
    """Whether a stored row of another amount is the first part of this entry, and no other payment under its id."""
    return _facts(stored) == _facts(row) and (stored.id != row.id or not row.whole)


def _may_be_same(stored: EntryRow, row: EntryRow) -> bool:
    """Two account numbers that differ, or one id at two times, are a conflict for the user to settle."""
    sides = ((stored.from_account, row.from_account), (stored.to_account, row.to_account))
    are_two = any(_is_number(one) and _is_number(other) and one != other for one, other in sides)
    is_moved = stored.id == row.id and stored.occurred_at != row.occurred_at and stored.status == row.status
    is_moved = is_moved and _kind(stored) in ("", _kind(row)) and stored.status != "pending"
    is_turned = (stored.to_account == row.own_account) != (row.to_account == row.own_account)
    return stored.currency == row.currency and not (are_two or is_moved or is_turned)


def _is_number(account: str | None) -> bool:
    return account is not None and not account.startswith(BY_NAME)


def _merged(stored: EntryRow, row: EntryRow) -> EntryRow:
    """What is stored, with whatever the row adds."""
    merged = replace(stored, **{name: getattr(row, name) for name in ENTRIES.stored if getattr(stored, name) is None})
    for side in ("from_account", "to_account"):
        if _is_number(getattr(row, side)):
            setattr(merged, side, getattr(row, side))
    if stored.status == "pending" != row.status:
        merged.status, merged.occurred_at, merged.entry = row.status, row.occurred_at, _entry_under(stored, row)
    words = (stored.memo or "").split()
    if not set((row.memo or "").split()) <= set(words):
        is_fuller = set(words) <= set((row.memo or "").split())
        merged.memo = row.memo if is_fuller else memo_of(stored.memo, row.memo)[:LONGEST_MEMO]
    return merged
