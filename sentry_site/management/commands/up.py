import subprocess
import sys
from contextlib import suppress
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from sentry_site.home import home, private_folder
from sentry_site.runtime import product, programs
from sentry_site.runtime.child_processes import python_environment, python_module, running
from sentry_site.runtime.locks import try_lock


class Command(BaseCommand):
    help = "Run SentryDesk on this machine: database, web server, workers and scheduler. Ctrl-C stops everything."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="the port on 127.0.0.1; 0 takes a free one")
        parser.add_argument("--demo", action="store_true", help="load labelled synthetic data")

    def handle(self, *, port: int, demo: bool, **options: Any) -> None:
        only_up = try_lock(private_folder("run") / "up.lock")
        if only_up is None:
            raise CommandError(f"SentryDesk is already running on {home()}. Stop it, or set another SENTRYDESK_HOME.")
        with only_up, product.listen("127.0.0.1", port) as listener, suppress(KeyboardInterrupt):
            port = listener.getsockname()[1]
            programs.prefix()
            call_command("setup", demo=demo)
            children = product.web_children(listener) + product.worker_children()
            with running(children):
                if demo:
                    load_demo()
                product.wait_until_healthy(children, port=port)
                connection.close()
                self.stdout.write(f"SentryDesk is running at http://127.0.0.1:{port}/ (Ctrl-C stops it)")
                product.supervise(children)


def load_demo() -> None:
    # In a process of its own, so that this long-lived one does not keep the memory.
    if subprocess.run(
        python_module("sentry_site", "load_demo"), env=python_environment(), stdout=sys.stderr
    ).returncode:
        raise CommandError("The demo could not be loaded; the cause is above.")
