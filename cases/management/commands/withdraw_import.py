from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from cases.importing.history import past_imports, stored_events
from cases.importing.problems import ImportRefused
from cases.importing.withdrawal import withdraw_import
from sentry_site.accounts.actors import command_actor

LISTED = 50


class Command(BaseCommand):
    help = "Takes an import back out of the ledger, as new versions. With no number, it lists the latest imports."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", nargs="?", type=int, help="the import's number, as import_data printed it")
        parser.add_argument("--reason", default="", help="why, for the log and for the cases that rested on it")

    def handle(self, *, number: int | None, reason: str, **_: Any) -> None:
        if number is None:
            for past in past_imports(stored_events()[:LISTED]):
                files, state = "; ".join(map(str, past.stored.files)), " (withdrawn)" if past.withdrawal else ""
                self.stdout.write(f"{past.number}  {timezone.localtime(past.at):%Y-%m-%d %H:%M}  {files}{state}")
            return
        try:
            self.stdout.write(withdraw_import(number, actor=command_actor(), reason=reason).describe())
        except ImportRefused as error:
            raise CommandError(str(error)) from error
