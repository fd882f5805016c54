"""Throwaway databases, for commands that must leave the live one alone."""

import hashlib
import inspect
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.test.utils import override_settings
from psycopg import sql

from sentry_site.runtime import SetupError
from sentry_site.runtime.migrating import migrate

ISOLATION = {
    "WAKE_WORKERS": False,
    "CACHES": {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}},
    "CHANNEL_LAYERS": {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}},
}


@contextmanager
def scratch_database() -> Iterator[None]:
    """Point Django's default connection at a fresh, migrated database, which is dropped afterwards.

    Inside, no task is sent, and the cache and broadcasts stay in this process.
    """
    parameters = connection.get_connection_params()
    with psycopg.connect(**parameters, autocommit=True) as server, override_settings(**ISOLATION):
        family = "sentrydesk_scratch_" + hashlib.sha256(server.info.dbname.encode()).hexdigest()[:8]
        name, template = f"{family}_{secrets.token_hex(6)}", f"{family}_{_schema_digest()}"
        # Held until this connection ends: a scratch database that nobody holds was left by a killed command.
        server.execute("SELECT pg_advisory_lock(hashtext(%s))", [name])
        try:
            server.execute("SELECT pg_advisory_lock(hashtext(%s))", [family])
            _drop_abandoned(server, family, keep=template)
            _copy_template(server, template, name)
            server.execute("SELECT pg_advisory_unlock(hashtext(%s))", [family])
            with default_database(NAME=name):
                connection.cursor().execute("SET synchronous_commit = off")
                yield
        finally:
            _run(server, "DROP DATABASE IF EXISTS {} WITH (FORCE)", name)


@contextmanager
def default_database(**changes: Any) -> Iterator[None]:
    """Replace the default connection, in this thread and in new ones, and leave the present one untouched."""
    previous, previous_settings = connections["default"], connections.settings["default"]
    connections.settings["default"] = previous_settings | changes
    connections["default"] = connections.create_connection("default")
    try:
        yield
    finally:
        connections["default"].close()
        connections.settings["default"], connections["default"] = previous_settings, previous


def _schema_digest() -> str:
    migrations = MigrationLoader(None).disk_migrations
    sources = (Path(inspect.getfile(type(migrations[key]))).read_bytes() for key in sorted(migrations))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def _drop_abandoned(server: psycopg.Connection[Any], family: str, *, keep: str) -> None:
    others = "SELECT datname FROM pg_database WHERE starts_with(datname, %s) AND datname <> %s"
    for (name,) in server.execute(others, [family, keep]).fetchall():
        if server.execute("SELECT pg_try_advisory_xact_lock(hashtext(%s))", [name]).fetchone() == (True,):
            _run(server, "DROP DATABASE {} WITH (FORCE)", name)


def _copy_template(server: psycopg.Connection[Any], template: str, name: str) -> None:
    """Migrating takes seconds and copying does not, so an empty migrated database is kept as the template."""
    if not server.execute("SELECT FROM pg_database WHERE datname = %s", [template]).rowcount:
        try:
            _run(server, "CREATE DATABASE {}", name)
        except psycopg.errors.InsufficientPrivilege as error:
            raise SetupError("This command needs a scratch database: give DATABASE_URL's role CREATEDB.") from error
        with default_database(NAME=name):
            migrate()
        _run(server, "ALTER DATABASE {} RENAME TO {}", name, template)
    _run(server, "CREATE DATABASE {} TEMPLATE {}", name, template)


def _run(server: psycopg.Connection[Any], statement: str, *names: str) -> None:
    server.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))
