from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.accounts.api_keys import KeyRefusedError, create_key
from cases.models import Scope
from sentry_site.accounts.actors import command_actor, user_named


class Command(BaseCommand):
    help = "Prints a new API key, alone on the last line. It submits and reads, unless the options say otherwise."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--scope", action="append", choices=Scope.values, help="may be given more than once")
        parser.add_argument("--reviewer", metavar="USERNAME", help="binds the key to a user, to read and decide")

    def handle(self, *args: Any, name: str, scope: list[str] | None, reviewer: str | None, **options: Any) -> None:
        user = user_named(reviewer) if reviewer else None
        scopes = scope or [Scope.READ, Scope.DECIDE if user else Scope.SUBMIT]
        try:
            key, secret = create_key(name=name, scopes=scopes, user=user, actor=command_actor())
        except KeyRefusedError as error:
            raise CommandError(str(error)) from error
        self.stderr.write(f"Created {key}. It is shown only this once.", style_func=str)
        self.stdout.write(secret)
