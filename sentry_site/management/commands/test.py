import os
import sys
from typing import NoReturn

from django.conf import settings
from django.core.management.base import BaseCommand

from sentry_site.runtime import SetupError

FOR_TESTS = {"SENTRYDESK_REFERENCE_DIR", "SENTRYDESK_LLAMA_SERVER", "SENTRYDESK_CACHE", "SENTRYDESK_CONDA_CHANNEL"}


class Command(BaseCommand):
    help = "Run the tests on services of their own. Any arguments go to pytest."

    def run_from_argv(self, argv: list[str]) -> NoReturn:
        if not (settings.BASE_DIR / "tests/conftest.py").exists():
            raise SetupError("The tests are not part of an installed package. Run `python manage.py test` in a clone.")
        # Nothing that points at the user's installation may reach the tests.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name in FOR_TESTS or not name.startswith(("SENTRYDESK_", "DATABASE_URL", "REDIS_URL"))
        }
        os.chdir(settings.BASE_DIR)
        arguments = argv[2:] or ["--numprocesses=auto", "--maxprocesses=4"]
        os.execve(sys.executable, [sys.executable, "-m", "pytest", *arguments], environment)
