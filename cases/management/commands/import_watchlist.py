from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.management.commands.import_data import column_and_field
from cases.watchlists.loading import load_watchlist, retire_watchlist
from sentry_site.accounts.actors import command_actor


class Command(BaseCommand):
    help = "Loads a new edition of a watchlist: a publisher's files, or your own table of names."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH")
        add("--list", dest="name", help="the list's name (default: after its publisher or its file)")
        add("--retire", metavar="LIST", help="stop screening against this list")
        add("--shrink", action="store_true", help="accept an edition that drops over half of the entries")
        add("--map", dest="columns", action="append", default=[], type=column_and_field, metavar="COLUMN=FIELD")
        add("--sheet", help="the sheet of a workbook")
        add("--encoding", help="the text encoding of your own list, such as cp1252")

    def handle(self, *, paths: list[Path], name: str | None, shrink: bool, retire: str | None, **given: Any) -> None:
        if bool(paths) == bool(retire):
            raise CommandError("Give either a list's files or --retire LIST.")
        options = Options(columns=dict(given["columns"]), sheet=given["sheet"], encoding=given["encoding"])
        try:
            actor = command_actor()
            if retire:
                done = retire_watchlist(retire, actor=actor).describe()
            else:
                done = load_watchlist(paths, actor=actor, name=name, options=options, shrink=shrink).describe()
        except ImportRefused as error:
            raise CommandError(str(error)) from error
        self.stdout.write(done)
