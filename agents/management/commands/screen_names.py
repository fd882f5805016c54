import csv
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from agents.screening.alerts import screener_now
from cases.watchlists.ranking import Known, rank
from sentry_site.presentation.spreadsheets import inert


class Command(BaseCommand):
    help = "Screens names against the loaded watchlists, and prints CSV: a row for each match, or one without an entry."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="without any, one a line from standard input")
        parser.add_argument("--text", action="store_true", help="read each as a memo, in which a name may stand")

    def handle(self, *, names: list[str], text: bool, **given: Any) -> None:
        screener = screener_now()
        if not screener.lists:
            raise CommandError("Not screened: no watchlist is loaded. Load one with import_watchlist.")
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["name", "entry", "listed_as", "why", "strength", "points"])
        for name in filter(None, map(str.strip, names or sys.stdin)):
            matches = screener.text(name) if text else screener.typed(name)
            for match in sorted(matches, key=lambda match: -match.points):
                strength = rank(match, Known(), strong_points=screener.figures.strong_points).strength
                writer.writerow(
                    [*map(inert, (name, match.entry.id, match.listed_as, match.why)), strength, match.points]
                )
            if not matches:
                writer.writerow([inert(name), "", "", "", "", ""])
