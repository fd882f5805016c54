from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.management.commands.import_data import column_and_field
from cases.watchlists.loading import load_watchlist
from sentry_site.accounts.actors import command_actor


class Command(BaseCommand):
    help = "Loads a new edition of a watchlist: OFAC's SDN.CSV, ALT.CSV and ADD.CSV, or your own table of names."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--list", dest="name", help="the list's name (default: OFAC SDN for OFAC's files, else Internal)")
        add("--shrink", action="store_true", help="accept an edition that drops over half of the entries")
        add("--map", dest="columns", action="append", default=[], type=column_and_field, metavar="COLUMN=FIELD")
        add("--sheet", help="the sheet of a workbook")
        add("--encoding", help="the text encoding of your own list, such as cp1252")

    def handle(self, *, paths: list[Path], name: str | None, shrink: bool, **given: Any) -> None:
        options = Options(columns=dict(given["columns"]), sheet=given["sheet"], encoding=given["encoding"])
        try:
            loaded = load_watchlist(paths, actor=command_actor(), name=name, options=options, shrink=shrink)
        except ImportRefused as error:
            raise CommandError(str(error)) from error
        self.stdout.write(loaded.describe())
