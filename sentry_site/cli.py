"""The `sentrydesk` program: Django's commands, with the local services running around those that need them."""

import io
import os
import signal
import sys
from contextlib import ExitStack

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError, connections

from sentry_site.runtime import SetupError

WITHOUT_SERVICES = {
    "generate_bank",
    "benchmark",
    "check",
    "collectstatic",
    "diffsettings",
    "findstatic",
    "install_programs",
    "spectacular",
    "test",
}
# These work in a scratch database, or look after the schema themselves.
WITHOUT_SCHEMA = {
    *("backtest", "check_claims", "draft_sars", "evaluate"),
    *("backup", "dbshell", "makemigrations", "migrate", "restore", "setup", "showmigrations", "sqlmigrate", "up"),
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sentry_site.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # Scripts wait for the lines that `up` prints.
    # Set even for SIGINT, which a shell's background job inherits as ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        load_settings()
        with ExitStack() as stack:
            if needs_services(sys.argv[1:]):
                start_services(stack, with_schema=sys.argv[1] not in WITHOUT_SCHEMA)
            execute_from_command_line(sys.argv)
    except KeyboardInterrupt:
        sys.exit(130)
    except OperationalError as error:
        sys.exit(f"The database is not available: {error}")
    except (SetupError, ImproperlyConfigured, OSError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"Error: {error}")


def load_settings() -> None:
    try:
        settings.INSTALLED_APPS  # noqa: B018
    except ValueError as error:
        raise SetupError(f"A SENTRYDESK_ variable has a value that cannot be used: {error}") from error
    django.setup()


def needs_services(arguments: list[str]) -> bool:
    if not arguments or arguments[0] not in get_commands().keys() - WITHOUT_SERVICES:
        return False
    if "--preview" in arguments and not any(argument.startswith("--mapping") for argument in arguments):
        return False
    return not {"-h", "--help"} & set(arguments) and not {"makemigrations", "--check"} <= set(arguments)


def start_services(stack: ExitStack, *, with_schema: bool) -> None:
    from sentry_site.runtime import local, schema

    stack.enter_context(local.local_services())
    stack.callback(connections.close_all)
    if with_schema:
        # Other machines may still run the old version on a shared database, so its operator chooses the moment.
        schema.prepare(upgrade=local.POSTGRES in local.needed())
