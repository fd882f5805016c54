"""Whether the database can take writes. One whose disk is full still answers, and a managed one turns read-only."""

from contextlib import suppress

from django.db import Error, connection, transaction
from psycopg.errors import DiskFull, ReadOnlySqlTransaction
from redis import RedisError

from sentry_site.broker import redis

OUT = "storage:out"


def is_storage_error(error: BaseException | None) -> bool:
    return error is not None and isinstance(error.__cause__, DiskFull | ReadOnlySqlTransaction)


def can_store() -> bool:
    """Makes the server spill a megabyte to a temporary file, which leaves nothing behind in any table."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL work_mem = '64kB'")
            cursor.execute(
                """SELECT count(*), current_setting('transaction_read_only')::bool
                FROM unnest(array_fill(repeat('x', 1000), ARRAY[1000]))"""
            )
            _, read_only = cursor.fetchone()
            transaction.set_rollback(True)
    except Error:
        return False
    return not read_only


def has_run_out() -> bool:
    """Looks, and tells all workers what it found."""
    out = not can_store()
    with suppress(RedisError):
        if out:
            redis().set(OUT, 1)
        else:
            redis().delete(OUT)
    return out


def is_still_out() -> bool:
    """Costs one call to Redis unless some worker has found that it has run out."""
    with suppress(RedisError):
        return bool(redis().exists(OUT)) and has_run_out()
    return False
