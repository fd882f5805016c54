from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from cases.operations.backups import back_up


class Command(BaseCommand):
    help = "Write the database, the secrets and the checkpoint anchor to one file. SentryDesk may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        back_up(file)
        return f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It is not encrypted, and it holds the secrets."
