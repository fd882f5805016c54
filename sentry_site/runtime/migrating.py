from django.core.management import call_command
from django.db import DatabaseError
from psycopg.errors import FeatureNotSupported, InsufficientPrivilege

from sentry_site.runtime import SetupError


def migrate() -> None:
    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        if not isinstance(error.__cause__, InsufficientPrivilege | FeatureNotSupported):
            raise
        raise SetupError(
            f"PostgreSQL refused: {error.__cause__.diag.message_primary}. DATABASE_URL's role must own its database. "
            "Unless it is a superuser, have one run CREATE EXTENSION vector in that database and in template1."
        ) from error
