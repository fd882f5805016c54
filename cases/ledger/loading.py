"""Adding rows to the ledger. Rows are stored once, changes become versions, and a load is whole or absent."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from operator import attrgetter
from typing import Any

from django.db import IntegrityError, transaction
from msgspec.structs import replace

from cases.ledger.arrivals import Arrival, announce
from cases.ledger.copying import copy_rows
from cases.ledger.import_lock import GIVE_WAY, gives_way, wait_for_other_imports
from cases.ledger.labels import trace_outcomes
from cases.ledger.tables import CUSTOMERS, OUTCOMES, R, Table
from cases.models.ledger import WithdrawableRow
from sentry_site.db import sql

POSITION_LOCK = 7_001
# As a position, it shows the ledger with the rows of the caller's own open load.
NOW = 2**63 - 1
STAGE_ABOVE_ROWS = 5_000
ANALYSE_ABOVE_ROWS = 500
BATCH_ROWS = 100_000
MOST_CONFLICTS = 100_000
ALWAYS = datetime(1900, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Conflict:
    id: str
    columns: list[str]


class ConflictError(Exception):
    """Rows whose id is already taken by different content."""

    def __init__(self, table: Table[Any], conflicts: list[Conflict]) -> None:
        first = conflicts[0]
        more = f", and so do {len(conflicts) - 1:,} more" if len(conflicts) > 1 else ""
        self.problem = f"id {first.id} already stands with another {', '.join(first.columns)}{more}"
        super().__init__(f"{table.name}: {self.problem}")
        self.table = table
        self.conflicts = conflicts


@dataclass(frozen=True)
class Added:
    new: int
    revised: int
    repeated: int
    conflicts: list[Conflict]


@dataclass(frozen=True)
class _Incoming:
    """Rows on their way in, as a relation that SQL can read."""

    table: Table[Any]
    relation: str
    parameters: dict[str, Any]

    def execute(self, statement: str) -> Any:
        return sql.execute(statement, self.parameters, prepare=False)


class OpenLoad:
    """A load that has not yet taken its position, so that no evidence can see its rows."""

    def __init__(self, *, is_import: bool = False) -> None:
        if is_import:
            wait_for_other_imports()
        patience = GIVE_WAY if gives_way.get() else "NULL"
        [(self.id, _)] = sql.execute(f"SELECT nextval('cases_load_id_seq'), {patience}")
        self.is_import = is_import
        self._overlapping: set[str] = {OUTCOMES.name}
        self.position = 0
        self.changed = False
        self.stored: Counter[str] = Counter()

    def add(
        self,
        table: Table[R],
        rows: Iterable[R],
        *,
        corrections: bool = False,
        skip_conflicts: bool = False,
        sift: Callable[[list[R]], list[R]] = list,
        batch_rows: int | None = None,
    ) -> Added:
        """Stores the rows that are new. A changed fact raises ConflictError, unless it is corrected or skipped.

        `sift` chooses the rows of each batch to store. It may query the ledger, which `rows` must not.
        """
        new = revised = count = 0
        conflicts: list[Conflict] = []
        for batch in map(sift, _batches(rows, min(batch_rows or BATCH_ROWS, BATCH_ROWS))):
            dated = _dated(batch) if table is CUSTOMERS else batch
            if self._copy_if_all_new(table, dated):
                new, count = new + len(batch), count + len(batch)
                continue
            # Of two lines of a file with one id, the first is stored and the second is the conflict.
            is_file = self.is_import and not table.is_profile
            firsts = list({row.id: row for row in reversed(dated)}.values()) if is_file else dated
            incoming = self._receive(table, firsts)
            inserted = self._insert_new(incoming)
            if len(firsts) < len(dated):
                incoming = self._receive(table, dated)
            if inserted < len(batch):
                versions, refused = self._revise(incoming, allowed=table.is_profile or corrections)
                revised, conflicts = revised + versions, conflicts + refused
                self.note_repeats(table, {row.id for row in batch} - {conflict.id for conflict in refused})
            if len(conflicts) >= MOST_CONFLICTS:
                raise ConflictError(table, conflicts)
            if table is OUTCOMES and inserted:
                incoming.execute(
                    f"""INSERT INTO cases_untracedoutcome SELECT DISTINCT o.id FROM {incoming.relation} i
                    JOIN cases_outcome o ON o.id = i.id AND o.load_id = %(load)s AND NOT o.withdrawn
                    ON CONFLICT DO NOTHING"""
                )
            new, count = new + inserted, count + len(batch)
        if conflicts and not skip_conflicts:
            raise ConflictError(table, conflicts)
        self._count(table, new + revised)
        if new > ANALYSE_ABOVE_ROWS and not isinstance(rows, list):
            sql.execute(f"ANALYZE (SKIP_LOCKED) {table.model._meta.db_table}", prepare=False)
        if table is OUTCOMES and new:
            self.trace_outcomes()
        return Added(new, revised, count - new - revised - len(conflicts), conflicts)

    def add_missing(self, table: Table[R], rows: Iterable[R]) -> None:
        """Stores the rows whose id is not taken. What is only mentioned in passing never replaces what is on record."""
        for batch in _batches(rows, BATCH_ROWS):
            self._count(table, self._insert_new(self._receive(table, batch)))

    def restate(self, table: Table[R], rows: list[R]) -> None:
        """Stores each row as its id's next version. It is for a caller that has judged the change itself."""
        if rows:
            stored, columns, incoming = (
                table.model._meta.db_table,
                sql.column_list(table.stored),
                self._receive(table, rows),
            )
            incoming.execute(
                f"""INSERT INTO {stored} ({columns}, version, load_id)
                SELECT {columns}, (SELECT max(version) + 1 FROM {stored} WHERE id = i.id), %(load)s
                FROM {incoming.relation} i ON CONFLICT DO NOTHING"""
            )
            self._count(table, len(rows))

    def note_repeats(self, table: Table[R], ids: Collection[str]) -> None:
        """Records that an import holds these rows too, so that they outlast the withdrawal of the first."""
        if self.is_import and ids:
            sql.execute(
                """INSERT INTO cases_repeat (load, "table", ids)
                VALUES (%s, %s, ARRAY(SELECT json_array_elements_text(%s::json)))""",
                [self.id, table.name, sql.as_json(ids)],
            )

    def trace_outcomes(self) -> None:
        self.changed = trace_outcomes(load_id=self.id) > 0 or self.changed

    def _count(self, table: Table[R], stored: int) -> None:
        if stored:
            self.changed = True
            self.stored[table.name] += stored

    def _copy_if_all_new(self, table: Table[R], rows: list[R]) -> bool:
        """A plain COPY costs half of what staging does. Once it has met a stored id, it is not tried again."""
        if len(rows) <= STAGE_ABOVE_ROWS or table.name in self._overlapping:
            return False
        first = attrgetter(table.storage_order[0])
        try:
            with transaction.atomic():
                ordered = sorted(rows, key=lambda row: first(row) or "")
                copy_rows(table.model._meta.db_table, table, ordered, {"version": 1, "load_id": self.id})
        except IntegrityError:
            self._overlapping.add(table.name)
            return False
        return True

    def _receive(self, table: Table[R], rows: list[R]) -> _Incoming:
        stored = table.model._meta.db_table
        if len(rows) <= STAGE_ABOVE_ROWS:
            relation = f"json_populate_recordset(NULL::{stored}, %(rows)s::json)"
            return _Incoming(table, relation, {"load": self.id, "rows": sql.as_json(rows)})
        columns = table.stored
        sql.execute("DROP TABLE IF EXISTS pg_temp.incoming", prepare=False)
        sql.execute(
            f"CREATE TEMP TABLE incoming ON COMMIT DROP AS SELECT {sql.column_list(columns)} FROM {stored} LIMIT 0",
            prepare=False,
        )
        copy_rows("incoming", table, rows, {})
        return _Incoming(table, "incoming", {"load": self.id})

    def _insert_new(self, incoming: _Incoming) -> int:
        table = incoming.table
        stored, columns = table.model._meta.db_table, sql.column_list(table.stored)
        version = "1"
        if issubclass(table.model, WithdrawableRow):
            # A row that was withdrawn is new again. Most tables have no second versions, which is seen once.
            version = f"""CASE WHEN (SELECT max(version) FROM {stored} WHERE version > 1) IS NULL THEN 1 ELSE coalesce(
                (SELECT CASE WHEN withdrawn THEN version + 1 END FROM {stored} WHERE id = i.id
                ORDER BY version DESC LIMIT 1), 1) END"""
        statement = f"""
            INSERT INTO {stored} ({columns}, version, load_id)
            SELECT {columns}, {version}, %(load)s FROM {incoming.relation} i
            ORDER BY {sql.column_list(table.storage_order)} ON CONFLICT DO NOTHING"""
        return sql.execute(statement, incoming.parameters, prepare="rows" in incoming.parameters).rowcount

    def _revise(self, incoming: _Incoming, *, allowed: bool) -> tuple[int, list[Conflict]]:
        """Stores changed rows as new versions. It goes round again where another load got there first."""
        table, revised = incoming.table, 0
        changed = _changed_rows(incoming, correcting=allowed)
        # Two different rows under one id in one load conflict whatever is allowed: nothing says which is right.
        refused = "load_id = %(load)s AND NOT is_later" if allowed else "NOT settles"
        columns = sql.column_list(table.stored)
        while found := incoming.execute(
            f"SELECT id, differences, {refused} FROM ({changed}) c ORDER BY 3 DESC, 1"
        ).fetchall():
            if all(refuse for _, _, refuse in found):
                break
            revised += incoming.execute(
                f"""INSERT INTO {table.model._meta.db_table} ({columns}, version, load_id)
                SELECT {columns}, version + 1, %(load)s FROM ({changed}) c WHERE NOT ({refused})
                ORDER BY {sql.column_list(table.storage_order)} ON CONFLICT DO NOTHING"""
            ).rowcount
        return revised, [Conflict(row_id, differences) for row_id, differences, _ in found]


def _batches(rows: Iterable[R], size: int) -> Iterator[list[R]]:
    """Rows that stream are read on another thread, a batch ahead, so that parsing and storing each have a core."""
    if isinstance(rows, list):
        yield from filter(None, [rows])
        return
    stream = iter(rows)
    batch = list(islice(stream, size))
    with ThreadPoolExecutor(1) as reader:
        while batch:
            ahead = reader.submit(list[R], islice(stream, size))
            yield batch
            batch = ahead.result()


def _dated(customers: list[Any]) -> list[Any]:
    """Beside versions of a customer that say when they were known, one that does not was known from the start."""
    dated = {row.id for row in customers if row.known_at}
    return [replace(row, known_at=ALWAYS) if row.id in dated and not row.known_at else row for row in customers]


def _changed_rows(incoming: _Incoming, *, correcting: bool) -> str:
    """SQL for the incoming rows that differ from what is stored, as they would be stored."""
    table = incoming.table
    stored, columns = table.model._meta.db_table, table.stored
    # What a profile leaves out is not known, so it never erases what was known, such as a sanctions flag.
    values = {c: f'coalesce(i."{c}", latest."{c}")' if table.is_profile else f'i."{c}"' for c in columns}
    is_later = "false"
    if table is CUSTOMERS:
        # A version that was known earlier never replaces a later one, and only fills its gaps.
        is_later = "(i.known_at > latest.known_at) IS TRUE"
        values = {
            c: f'coalesce(CASE WHEN i.known_at < latest.known_at THEN latest."{c}" END, {values[c]})' for c in columns
        }
    facts = [column for column in columns if column not in table.hints]
    if not correcting:
        values |= {c: f'coalesce(i."{c}", latest."{c}")' for c in table.details}
    differences = ", ".join(f"CASE WHEN {values[c]} IS DISTINCT FROM latest.\"{c}\" THEN '{c}' END" for c in facts)
    settles, outrun = _follows(table, facts), "false"
    if "status" in columns:
        same = "(i.from_account, i.to_account, i.currency) IS NOT DISTINCT FROM "
        same += "(latest.from_account, latest.to_account, latest.currency)"
        # The notice that a payment is pending may arrive after the payment itself, and that after its return.
        outrun = f"""({same} AND (i.status = 'pending' AND latest.status <> 'pending'
            OR {not correcting} AND (i.status, latest.status, i.amount) = ('completed', 'returned', latest.amount)))"""
        settles += f" OR latest.status = 'pending' AND {same} AND (i.status <> 'pending' OR latest.load_id <> %(load)s)"
    return f"""
        SELECT {", ".join(f'{value} AS "{c}"' for c, value in values.items())}, latest.version, latest.load_id,
            array_remove(ARRAY[{differences}], NULL) AS differences, {settles} AS settles, {is_later} AS is_later
        FROM {incoming.relation} i,
            LATERAL (SELECT * FROM {stored} WHERE id = i.id ORDER BY version DESC LIMIT 1) latest
        WHERE ({", ".join(values[c] for c in facts)}) IS DISTINCT FROM ({sql.column_list(facts, "latest.")})
            AND NOT {"false" if correcting else _seen_before(table, facts)} AND NOT {outrun}"""


def _follows(table: Table[Any], facts: list[str]) -> str:
    """SQL for whether a row contradicts nothing stored: it only adds details, or tells that a payment was returned."""
    agrees = {c: f'i."{c}" IS NOT DISTINCT FROM latest."{c}"' for c in facts}
    agrees |= {c: f'(i."{c}" = latest."{c}") IS NOT FALSE' for c in table.details}
    if "status" in facts:
        agrees["status"] = "(i.status = latest.status OR (latest.status, i.status) = ('completed', 'returned'))"
    return " AND ".join(agrees.values())


def _seen_before(table: Table[Any], facts: list[str]) -> str:
    """SQL for whether a row matches a version since corrected, and so is only an old file imported again."""
    agrees = {c: f'i."{c}" IS NOT DISTINCT FROM old."{c}"' for c in facts}
    agrees |= {c: f'(i."{c}" = coalesce(old."{c}", latest."{c}")) IS NOT FALSE' for c in table.details}
    stored = table.model._meta.db_table
    if issubclass(table.model, WithdrawableRow):
        since_withdrawn = f"NOT EXISTS (SELECT FROM {stored} WHERE id = i.id AND version >= old.version AND withdrawn)"
        agrees["withdrawn"] = since_withdrawn
    return f"""EXISTS (SELECT FROM {stored} old
        WHERE old.id = i.id AND old.version < latest.version AND {" AND ".join(agrees.values())})"""


@contextmanager
def loading(*, source: str, actor: str, history: bool = False, is_import: bool = False) -> Iterator[OpenLoad]:
    """Opens a load in a transaction. Do the rest of the work inside it: other loads wait from its end to commit."""
    with transaction.atomic():
        load = OpenLoad(is_import=is_import)
        yield load
        if load.stored:
            announce(Arrival(load.id, load.stored, history))
        if load.changed:
            [(load.position,)] = sql.execute(
                """INSERT INTO cases_load (id, position, source, actor, monitored)
                SELECT %s, nextval('ledger_position'), %s, %s, %s FROM pg_advisory_xact_lock(%s) RETURNING position""",
                [load.id, source, actor, not history, POSITION_LOCK],
            )


def current_position() -> int:
    [(position,)] = sql.execute("SELECT coalesce(max(position), 0) FROM cases_load")
    return position
