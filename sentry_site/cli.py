"""The `sentrydesk` program: Django's commands, with the local services running around those that need them."""

import io
import os
import signal
import sys
from contextlib import ExitStack

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError, connections

from sentry_site.services import SetupError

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
WITHOUT_MIGRATING = {"dbshell", "makemigrations", "migrate", "restore", "showmigrations", "sqlmigrate", "backup"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sentry_site.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # Scripts wait for the lines that `up` prints.
    # Set even for SIGINT, which a shell's background job inherits as ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        django.setup()
        with ExitStack() as stack:
            if needs_services(sys.argv[1:]):
                start_services(stack, migrating=sys.argv[1] not in WITHOUT_MIGRATING)
            execute_from_command_line(sys.argv)
    except KeyboardInterrupt:
        sys.exit(130)
    except OperationalError as error:
        sys.exit(f"The database is not available: {error}")
    except (SetupError, ImproperlyConfigured, OSError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"Error: {error}")


def needs_services(arguments: list[str]) -> bool:
    if not arguments or arguments[0] not in get_commands().keys() - WITHOUT_SERVICES:
        return False
    return not {"-h", "--help", "--preview"} & set(arguments) and not {"makemigrations", "--check"} <= set(arguments)


def start_services(stack: ExitStack, *, migrating: bool) -> None:
    from sentry_site.services import local, schema

    stack.enter_context(local.local_services())
    stack.callback(connections.close_all)
    if migrating and local.POSTGRES in local.needed():
        schema.migrate()
