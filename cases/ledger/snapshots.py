"""For migrations: SQL functions, such as `transactions_at(position)`, that show a table as it stood.

PostgreSQL inlines them, so a query that reads one uses the table's indexes.
"""

from django.db.migrations import RunSQL


def _loaded(row: str) -> str:
    # Nearly every row is older than every later load, which one comparison settles.
    return f"""({row}.load_id < (SELECT first_load_after($1))
        OR (SELECT position FROM cases_load WHERE id = {row}.load_id) <= $1)"""


def snapshot_function(name: str, table: str) -> RunSQL:
    return RunSQL(_definition(name, table), f"DROP FUNCTION {name}")


def hiding_withdrawn(name: str, table: str) -> RunSQL:
    """For a table with a `withdrawn` column. A row whose latest version is so marked is not shown."""
    return RunSQL(_definition(name, table, "AND NOT r.withdrawn"), _definition(name, table))


def _definition(name: str, table: str, condition: str = "") -> str:
    return f"""
        CREATE OR REPLACE FUNCTION {name}(bigint) RETURNS SETOF {table} LANGUAGE sql STABLE AS $$
            SELECT r.* FROM {table} r
            WHERE {_loaded("r")} AND (
                (SELECT max(version) FROM {table} WHERE version > 1) IS NULL
                OR (SELECT max(version) FROM {table} newer WHERE newer.id = r.id AND {_loaded("newer")}) = r.version
            ) {condition}
        $$"""
