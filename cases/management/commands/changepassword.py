from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from cases.accounts.users import reset_password
from sentry_site.accounts.actors import command_actor, user_named


class Command(BaseCommand):
    help = "Prints a temporary password for a user, and ends their sessions. Django's own command would log nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **options: Any) -> None:
        self.stdout.write(reset_password(user=user_named(username), actor=command_actor()))
