"""The evidence layer: named, parametrised SQL over the ledger as it stood, for many subjects at once."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from itertools import chain, groupby, starmap
from operator import itemgetter
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import msgspec
from django.db import connection, transaction

from sentry_site.db import sql

R = TypeVar("R")
Rows = list[tuple[Any, ...]]

PARAMETER = re.compile(r"'[^']*'|--.*|(?<![:\w]):(\w+)")
FEW_ROW_IDS = 3
# So few are still in the processor's cache when they are turned into a subject's rows.
ROWS_FETCHED_AT_ONCE = 200

# The queries that each database connection is known to have stored.
_stored: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


class EvidenceRecord(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the log keeps of a piece of evidence: enough to run it again and to prove the result the same."""

    query: str
    sql_hash: str
    parameters: dict[str, Any]
    position: int
    count: int
    digest: str
    aggregates: dict[str, Any] = {}
    row_ids: list[str] = []

    @property
    def ref(self) -> str:
        return _ref(self.sql_hash, self.parameters, self.position)


@dataclass(frozen=True, eq=False)
class Query(Generic[R]):
    """SQL about one subject, written for reviewers to read.

    `:position` and the `:names` in `parameters` (name to SQL type) are bound, never pasted in. The SQL must order
    its rows completely. `row` is called with each row's columns in order, and a ledger row's id comes first.
    """

    name: str
    title: str
    sql: str
    parameters: Mapping[str, str]
    row: Callable[..., R]
    summarise: Callable[[list[R]], dict[str, Any]] = field(default=lambda rows: {})

    @cached_property
    def hash(self) -> str:
        return sql_hash(self.sql, self.parameters)

    def run(self, subjects: Sequence[Mapping[str, Any]], position: int) -> list["Evidence[R]"]:
        """One piece of evidence for each set of parameters, from one round trip."""
        if not subjects:
            return []
        self._store()
        _, results = run_sql(self.sql, self.parameters, subjects, position)
        return [
            Evidence(self, subject, position, list(starmap(self.row, rows)), digest(rows))
            for subject, rows in zip(subjects, results, strict=True)
        ]

    def one(self, position: int, **parameters: Any) -> "Evidence[R]":
        return self.run([parameters], position)[0]

    def _store(self) -> None:
        connection.ensure_connection()
        stored = _stored.setdefault(connection.connection, set())
        if self.hash not in stored:
            sql.execute(
                """INSERT INTO cases_evidencequery (hash, name, title, sql, parameter_types)
                VALUES (%s, %s, %s, %s, %s::jsonb) ON CONFLICT DO NOTHING""",
                [self.hash, self.name, self.title, self.sql, sql.as_json(dict(self.parameters))],
            )
            transaction.on_commit(partial(stored.add, self.hash))


@dataclass(eq=False)
class Evidence(Generic[R]):
    query: Query[R]
    parameters: Mapping[str, Any]
    position: int
    rows: list[R]
    digest: str

    @cached_property
    def ref(self) -> str:
        """The short name by which a reason cites this evidence."""
        return _ref(self.query.hash, self.parameters, self.position)

    def record(self, *, every_id: bool = False) -> EvidenceRecord:
        named: list[Any] = self.rows if every_id else self.rows[:FEW_ROW_IDS]
        return EvidenceRecord(
            query=self.query.name,
            sql_hash=self.query.hash,
            parameters=msgspec.to_builtins(self.parameters),
            position=self.position,
            count=len(self.rows),
            digest=self.digest,
            aggregates=msgspec.to_builtins(self.query.summarise(self.rows)) if self.rows else {},
            row_ids=[str(row.id) for row in named if hasattr(row, "id")],
        )


def plan_for_lookups() -> None:
    """For the rest of the transaction, plans each query once, and by index even while a table's statistics lag."""
    sql.execute(
        "SELECT set_config('enable_seqscan', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)"
    )


def sql_hash(text: str, parameter_types: Mapping[str, str]) -> str:
    return sha256(msgspec.json.encode([text, sorted(parameter_types.items())])).hexdigest()[:20]


def digest(rows: Rows) -> str:
    return sha256(msgspec.msgpack.encode(rows)).hexdigest()[:32]


def run_sql(
    text: str, types: Mapping[str, str], subjects: Sequence[Mapping[str, Any]], position: int
) -> tuple[list[str], Iterator[Rows]]:
    """The column names, and each subject's rows."""
    statement = _for_many(text, tuple(types.items()))
    cursor = sql.execute(statement, {"subjects": sql.as_json(subjects), "position": position})
    result = cursor.pgresult
    assert result is not None
    columns = [(result.fname(column) or b"").decode() for column in range(1, result.nfields)]
    numbered = chain.from_iterable(iter(partial(cursor.fetchmany, ROWS_FETCHED_AT_ONCE), []))
    return columns, _by_subject(numbered, len(subjects))


def _by_subject(numbered: Iterator[tuple[Any, ...]], subjects: int) -> Iterator[Rows]:
    """The rows come in the order of their subjects, each after its subject's number. A subject may have none."""
    done = 0
    for number, rows in groupby(numbered, itemgetter(0)):
        yield from ([] for _ in range(done + 1, number))
        yield [row[1:] for row in rows]
        done = number
    yield from ([] for _ in range(done, subjects))


@lru_cache(maxsize=1024)
def _for_many(text: str, types: tuple[tuple[str, str], ...]) -> str:
    def bind(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return "%(position)s::bigint" if match[1] == "position" else f'_subject."{match[1]}"'

    columns = ", ".join(f'"{name}" {sql_type}' for name, sql_type in types)
    # OFFSET 0 keeps the planner from merging the subjects into one join, so each runs as the SQL reads.
    return f"""
        SELECT _subject.ordinality, evidence.*
        FROM ROWS FROM (json_to_recordset(%(subjects)s::json) AS ({columns})) WITH ORDINALITY AS _subject,
        LATERAL (SELECT * FROM ({PARAMETER.sub(bind, text.replace("%", "%%"))}\n) AS query OFFSET 0) AS evidence"""


def _ref(sql_hash: str, parameters: Mapping[str, Any], position: int) -> str:
    return sha256(msgspec.json.encode([sql_hash, parameters, position], order="sorted")).hexdigest()[:8]
