import csv
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.ledger.loading import current_position
from cases.watchlists.evidence import editions
from cases.watchlists.index import search
from sentry_site.presentation.spreadsheets import inert


class Command(BaseCommand):
    help = "Screens names against the loaded watchlists, and prints CSV: a row for each match, or one without an entry."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="without any, one a line from standard input")

    def handle(self, *, names: list[str], **given: Any) -> None:
        position = current_position()
        if not (lists := editions(position)):
            raise CommandError("Not screened: no watchlist is loaded. Load one with import_watchlist.")
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["name", "entry", "listed_as", "why"])
        for name in filter(None, map(str.strip, names or sys.stdin)):
            found = [(match.entry.id, match.listed_as, match.why) for match in search(name, lists, position)]
            writer.writerows(map(inert, (name, *match)) for match in found or [("", "", "")])
