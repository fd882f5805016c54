"""Sending many rows to PostgreSQL."""

import io
from collections.abc import Mapping
from itertools import repeat
from operator import attrgetter, is_not
from typing import Any

from django.db import connection
from psycopg.copy import Copy, FileWriter

from cases.ledger.tables import R, Table
from sentry_site.db import sql


def copy_rows(target: str, table: Table[R], rows: list[R], constants: Mapping[str, int]) -> None:
    """Copies the columns that hold anything into `target`, which has the table's columns.

    The rows are encoded first and sent in one piece, so that PostgreSQL works while another thread reads the next.
    """
    types = {field.column: str(field.db_type(connection)) for field in table.model._meta.concrete_fields}
    columns: dict[str, Any] = {name: repeat(value) for name, value in constants.items()}
    for name, values in zip(table.stored, zip(*map(attrgetter(*table.stored), rows), strict=True), strict=True):
        if any(map(is_not, values, repeat(None))):
            columns[name] = values
    encoded = io.BytesIO()
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with Copy(cursor.cursor, binary=True, writer=FileWriter(encoded)) as encoder:
            encoder.set_types([types[name] for name in columns])
            for row in zip(*columns.values(), strict=False):
                encoder.write_row(row)
        with cursor.cursor.copy(f"COPY {target} ({sql.column_list(columns)}) FROM STDIN (FORMAT binary)") as stream:
            stream.write(encoded.getbuffer())
