from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser

from cases.operations.backups import restore
from sentry_site.runtime import schema


class Command(BaseCommand):
    help = "Load a backup into an empty database, bring it up to this version and verify its log."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        restore(file)
        schema.prepare()
        self.stdout.write(f"Restored {file}.")
        call_command("verify_log", stdout=self.stdout)
