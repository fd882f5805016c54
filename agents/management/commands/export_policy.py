from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from agents.policy.files import policy_text
from agents.policy.versions import active_policy


class Command(BaseCommand):
    help = "Writes the policy in force, with its signals' parameters and the bank's rules, to one JSON file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        active = active_policy()
        file.write_text(policy_text(active.policy), encoding="utf-8")
        self.stdout.write(f"Wrote policy version {active.version} to {file}.")
