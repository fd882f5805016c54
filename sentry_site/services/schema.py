"""Bringing a database's schema up to date."""

import sys

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from sentry_site.services import SetupError


def is_outdated() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def require_current() -> None:
    if is_outdated():
        raise SetupError("The database is older than this version. Run `sentrydesk setup` first.")
    connection.close()


def migrate() -> None:
    """Apply any new migrations. Of several processes that start together, one does it and the others wait."""
    if not is_outdated():
        return
    print("Preparing the database", file=sys.stderr)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(hashtext('sentrydesk migrate'))")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    finally:
        connection.close()
