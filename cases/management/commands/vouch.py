from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.accounts.users import vouch_for
from sentry_site.accounts.actors import command_actor, user_named


class Command(BaseCommand):
    help = "Records that a user alone holds their account, so that they count as a second person."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **options: Any) -> None:
        try:
            vouch_for(user=user_named(username), actor=command_actor())
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        self.stdout.write(f"{username} now counts as a second person.")
