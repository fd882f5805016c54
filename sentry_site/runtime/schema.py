"""Making a database ready for this version and this home."""

import sys

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac

from sentry_site.models import KeyFingerprint
from sentry_site.runtime import SetupError
from sentry_site.runtime.migrating import migrate


def prepare(*, upgrade: bool = True) -> None:
    """Create the schema in an empty database, and with `upgrade` apply new migrations to one that is in use."""
    with connection.temporary_connection() as cursor:
        # Of several processes that start together, one migrates and the others wait.
        cursor.execute("SELECT pg_advisory_lock(hashtext('sentrydesk schema'))")
        try:
            _migrate(upgrade=upgrade)
            _require_same_key()
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('sentrydesk schema'))")


def _migrate(*, upgrade: bool) -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if executor.loader.applied_migrations and not upgrade:
            raise SetupError("The database is older than this version. Back it up, then run `sentrydesk setup`.")
        print("Preparing the database", file=sys.stderr)
        migrate()


def _require_same_key() -> None:
    # With another key, this process would sign checkpoints and mask card numbers in a way that no other can follow.
    digest = salted_hmac("fingerprint", "", secret=settings.CHECKPOINT_KEY, algorithm="sha256").hexdigest()
    if KeyFingerprint.objects.get_or_create(id=1, defaults={"digest": digest})[0].digest != digest:
        raise SetupError(
            "This database was set up with another checkpoint key. Use the same SENTRYDESK_HOME, copy its `secrets` "
            "folder, or set SENTRYDESK_CHECKPOINT_KEY and SENTRYDESK_SECRET_KEY to the values in that folder."
        )
