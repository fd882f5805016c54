from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.management.base import BaseCommand, CommandError, CommandParser

from agents.admin.policy_layout import differences
from agents.policy.files import read_policy
from agents.policy.versions import PolicyError, active_policy, propose_policy, record_proposal
from sentry_site.accounts.actors import command_actor, user_named


class Command(BaseCommand):
    help = "Proposes the policy in a file. Nothing changes until an admin activates it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--note", default="", help="why, for the admin who activates it")
        parser.add_argument(
            "--as", dest="admin", metavar="USER", help="the admin who proposes it, and so cannot activate it"
        )

    def handle(self, *args: Any, file: Path, note: str, admin: str | None, **options: Any) -> None:
        note = note or f"From the file {file.name}."
        try:
            policy = read_policy(file)
            if not (changes := differences(active_policy().policy, policy)):
                self.stdout.write("The file is the same as the policy in force, so nothing was proposed.")
                return
            if admin:
                row = propose_policy(policy=policy, note=note, admin=user_named(admin))
            else:
                row = record_proposal(policy=policy, note=note, actor=command_actor())
        except (PolicyError, PermissionDenied) as error:
            raise CommandError(str(error) or f"{admin} is not a compliance admin.") from error
        for change in changes:
            self.stdout.write(
                f"{change.section}, {change.setting}: {change.before or '(none)'} -> {change.after or '(none)'}"
            )
        self.stdout.write(f"Proposed version {row.version}. An admin activates it under Admin > Policy versions.")
