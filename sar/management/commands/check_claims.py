from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.importing.importer import import_paths
from cases.importing.problems import ImportRefused
from cases.ledger.cards import mask_cards
from cases.ledger.loading import current_position
from sar.checker import Checker, Scope
from sentry_site.runtime.scratch import scratch_database

SUBJECTS_KEPT = 64


class Line(msgspec.Struct):
    account: str
    text: str


def read_lines(path: Path) -> list[Line]:
    try:
        content = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise CommandError(f"{path}: {error}") from error
    lines = []
    for number, line in enumerate(content.split("\n"), 1):
        try:
            lines += [msgspec.json.decode(line, type=Line)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise CommandError(f'{path}, line {number}: expected {{"account": "…", "text": "…"}}. {error}') from error
    return lines


class Command(BaseCommand):
    help = "Checks sentences against a dataset folder in a scratch database, and prints a verdict for each."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a dataset folder")
        parser.add_argument("sentences", type=Path, metavar="FILE", help='JSON Lines of {"account", "text"}')
        parser.add_argument("--trace", action="store_true", help="add to each verdict how the sentence was read")

    def handle(self, *, folder: Path, sentences: Path, trace: bool, **_: Any) -> None:
        lines = read_lines(sentences)
        with scratch_database():
            try:
                import_paths([folder], actor="check_claims", open_cases=False, history=True)
            except ImportRefused as error:
                raise CommandError(str(error)) from error
            position = current_position()

            @lru_cache(SUBJECTS_KEPT)
            def checker(account: str) -> Checker:
                return Checker(Scope.around(mask_cards(account), position=position, time_zone=settings.TIME_ZONE))

            for line in lines:
                check = checker(line.account).check(line.text)
                steps = {"trace": checker(line.account).trace} if trace else {}
                result = {"verdict": check.verdict, "claims": check.claims} | steps
                self.stdout.write(msgspec.json.encode(result).decode())
