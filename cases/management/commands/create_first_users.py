from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from cases.accounts.users import create_user
from sentry_site.accounts.actors import command_actor
from sentry_site.accounts.roles import Role
from sentry_site.models import User

# Policies and reports need a second person, so there are two admins from the start.
ADMINS = {"admin": Role.COMPLIANCE_ADMIN, "second-admin": Role.COMPLIANCE_ADMIN}
DEMO_USERS = {role.value.replace("_", "-"): role for role in Role if role != Role.COMPLIANCE_ADMIN}


class Command(BaseCommand):
    help = "Creates two admins where there is no user yet, and prints their generated passwords."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="also creates a user for each other role")

    @transaction.atomic
    def handle(self, *, demo: bool, **options: Any) -> None:
        wanted = ({} if User.objects.exists() else ADMINS) | (DEMO_USERS if demo else {})
        for username, role in wanted.items():
            if not User.objects.filter(username__iexact=username).exists():
                _, password = create_user(username=username, roles=[role], temporary=False, actor=command_actor())
                self.stdout.write(f"Sign in as {username} with password {password}")
