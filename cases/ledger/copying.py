"""Sending many rows to PostgreSQL."""

import io
from collections.abc import Mapping
from operator import attrgetter

from django.db import connection
from psycopg.copy import Copy, FileWriter

from cases.ledger.tables import R, Table
from sentry_site.db import sql


def copy_rows(target: str, table: Table[R], rows: list[R], constants: Mapping[str, int]) -> None:
    """Copies the rows into `target`, which has the table's columns.

    The rows are encoded first and sent in one piece, so that PostgreSQL works while another thread reads the next.
    """
    types = {field.column: str(field.db_type(connection)) for field in table.model._meta.concrete_fields}
    columns, tail = [*table.stored, *constants], tuple(constants.values())
    encoded = io.BytesIO()
    with connection.cursor() as cursor, connection.wrap_database_errors:
        with Copy(cursor.cursor, binary=True, writer=FileWriter(encoded)) as encoder:
            encoder.set_types([types[name] for name in columns])
            for values in map(attrgetter(*table.stored), rows):
                encoder.write_row(values + tail)
        with cursor.cursor.copy(f"COPY {target} ({sql.column_list(columns)}) FROM STDIN (FORMAT binary)") as stream:
            stream.write(encoded.getbuffer())
