"""Keeping a long import from holding up the live system.

A row that an import has stored, but not yet committed, blocks whoever stores the same id. A call that waited on it in
the database would hold its connection, and could deadlock with the import. So while an import runs, a call gives way
at once, and waits with no transaction and no connection.
"""

import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from threading import Lock
from typing import ParamSpec, TypeVar

from django.db import OperationalError, connection
from psycopg.errors import LockNotAvailable

from sentry_site.db import sql

IMPORT_LOCK = 7_004
# The shared lock makes an import wait for the calls under way, which began without the time limit.
GIVE_WAY = f"""CASE WHEN NOT pg_try_advisory_xact_lock_shared({IMPORT_LOCK})
    THEN set_config('lock_timeout', '50ms', true) END"""
POLL_SECONDS, RETRY_SECONDS = 0.2, 3

P = ParamSpec("P")
T = TypeVar("T")

gives_way = ContextVar("gives_way", default=False)
_polling = Lock()


def wait_for_other_imports() -> None:
    """Two imports at once would not see each other's entries, and could deadlock."""
    sql.lock(IMPORT_LOCK)


def beside_imports(call: Callable[P, T]) -> Callable[P, T]:
    """For a call that opens loads and is safe to repeat."""

    @wraps(call)
    def patient(*args: P.args, **kwargs: P.kwargs) -> T:
        token = gives_way.set(not connection.in_atomic_block)
        try:
            while True:
                try:
                    return call(*args, **kwargs)
                except OperationalError as error:
                    if not isinstance(error.__cause__, LockNotAvailable) or not gives_way.get():
                        raise
                _wait()
        finally:
            gives_way.reset(token)

    return patient


def _wait() -> None:
    """One caller at a time asks whether the import has ended, however many wait."""
    connection.close()
    with _polling:
        for _ in range(int(RETRY_SECONDS / POLL_SECONDS)):
            [(has_ended,)] = sql.execute("SELECT pg_try_advisory_xact_lock_shared(%s)", [IMPORT_LOCK])
            if has_ended:
                return
            time.sleep(POLL_SECONDS)
