from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.accounts.users import create_user
from sentry_site.accounts.actors import command_actor
from sentry_site.accounts.roles import Role


class Command(BaseCommand):
    help = "Creates a compliance admin, and prints a temporary password. Django's own command would log nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **options: Any) -> None:
        try:
            _, password = create_user(username=username, roles=[Role.COMPLIANCE_ADMIN], actor=command_actor())
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        self.stdout.write(str(password))
