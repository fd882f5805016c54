"""Prepared SQL on Django's connection, for the set-based statements that the ORM cannot express."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import psycopg
from django.db import DEFAULT_DB_ALIAS, connections

Parameters = Sequence[Any] | Mapping[str, Any]


def execute(statement: str, parameters: Parameters = (), *, prepare: bool = True) -> psycopg.Cursor[tuple[Any, ...]]:
    connection = connections[DEFAULT_DB_ALIAS]  # Django's proxy would look it up again for each attribute.
    connection.ensure_connection()
    connection.validate_no_broken_transaction()
    if connection.queries_logged:
        # Django logs only what passes through its own cursors, and pinned query counts must see these too.
        connection.queries_log.append({"sql": statement, "time": "0"})
    with connection.wrap_database_errors:
        cursor = psycopg.Cursor(connection.connection)
        return cursor.execute(statement.encode(), parameters, prepare=prepare, binary=True)


def lock(key: int) -> None:
    """Takes an advisory lock until the transaction ends."""
    execute("SELECT pg_advisory_xact_lock(%s)::text", [key])


def copy(table: str, columns: Iterable[str], rows: Iterable[Sequence[Any]], *, types: Sequence[str] = ()) -> int:
    """Streams rows into a table, and returns how many there were. Given the columns' types, it sends binary."""
    statement = f"COPY {table} ({column_list(columns)}) FROM STDIN{' (FORMAT binary)' if types else ''}"
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with cursor.copy(statement) as stream:
            if types:
                stream.set_types(types)
            for row in rows:
                stream.write_row(row)
        return cursor.rowcount


def insert_new(table: str, rows: Sequence[Mapping[str, object]]) -> int:
    """Inserts the rows whose key is not taken, and returns how many."""
    if not rows:
        return 0
    columns = column_list(rows[0])
    source = f"json_populate_recordset(NULL::{table}, %s::json)"
    statement = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {source} ON CONFLICT DO NOTHING"
    return execute(statement, [as_json(rows)]).rowcount


def column_list(columns: Iterable[str], prefix: str = "") -> str:
    return ", ".join(f'{prefix}"{column}"' for column in columns)


def as_json(value: object) -> str:
    """Many rows travel as one JSON parameter, which is far cheaper than a parameter for each value."""
    return msgspec.json.encode(value).decode()
