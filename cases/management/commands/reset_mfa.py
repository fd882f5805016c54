from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from cases.accounts.users import reset_mfa
from sentry_site.accounts.actors import command_actor, user_named


class Command(BaseCommand):
    help = "Removes a user's authenticator app and recovery codes, and ends their sessions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **options: Any) -> None:
        reset_mfa(user=user_named(username), actor=command_actor())
        self.stdout.write(f"{username} can now sign in without a code, and set up an authenticator app again.")
