import shutil
import sys
from argparse import ArgumentTypeError
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, get_args

import msgspec
from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from cases.importing.columns.mappings import saved_options
from cases.importing.formats.detection import open_reading
from cases.importing.importer import find_files, import_paths
from cases.importing.options import DateOrder, DecimalMark, Options
from cases.importing.preview import write_preview
from cases.importing.problems import BadRows, ImportRefused, Rejection, about, write_rejections
from cases.ledger.tables import TABLES
from cases.watchlists.formats.ofac import is_ofac
from cases.watchlists.loading import load_watchlist
from sentry_site.accounts.actors import command_actor


def column_and_field(text: str) -> tuple[str, str]:
    column, equals, field = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("must be COLUMN=FIELD, or COLUMN= to leave the column out")
    return column.strip(), field.strip()


class Command(BaseCommand):
    help = "Imports dataset folders and bank files: CSV, xlsx, JSON, camt.053, pacs.008 and MT940."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--preview", action="store_true", help="store nothing, and print one file's rows as CSV")
        parser.add_argument("--skip-bad-rows", action="store_true", help="import the good rows of a faulty file")
        parser.add_argument("--rejects", type=Path, metavar="FILE", help="write the bad rows' lines and causes as CSV")
        parser.add_argument("--correct", action="store_true", help="store changed rows as corrections")
        parser.add_argument("--history", action="store_true", help="store the rows without monitoring them")
        add = parser.add_argument_group("what the file does not say itself").add_argument
        add("--mapping", metavar="NAME", help="start from a mapping that was saved on the upload page")
        add("--account", help="the account whose statement this is")
        add("--currency", help="the currency of rows that name none")
        add("--timezone", "--time-zone", help="the zone of times that name none, such as Europe/Berlin")
        add("--date-order", choices=get_args(DateOrder), help="how to read a date such as 03/04/2026")
        add("--decimal", choices=get_args(DecimalMark), help="how to read an amount such as 1,234")
        add("--positive", choices=["in", "out"], help="which way a statement's positive amounts flow")
        add("--negative", choices=["reversal", "unsigned"], help="what a minus means beside a stated direction")
        add("--encoding", help="the text encoding, such as cp1252")
        add("--sheet", help="the sheet of a workbook")
        add("--table", choices=list(TABLES), help="the dataset table that the file holds")
        add("--map", dest="columns", action="append", default=[], type=column_and_field, metavar="COLUMN=FIELD")

    def handle(self, *, paths: list[Path], preview: bool, rejects: Path | None, **given: Any) -> None:
        options = msgspec.convert(given | {"columns": dict(given["columns"])}, Options)
        rejections: list[Rejection] = []
        try:
            if given["mapping"]:
                options = options.over(saved_options(given["mapping"]))
            if not preview and all(map(is_ofac, find_files(paths)[0])):
                self.stdout.write(load_watchlist(paths, actor=command_actor()).describe())
            elif preview:
                rejections = self.preview(paths, options, skip_bad_rows=given["skip_bad_rows"])
            else:
                rejections = self.store(
                    paths, options, {flag: given[flag] for flag in ("skip_bad_rows", "correct", "history")}
                )
        except ImportRefused as error:
            rejections = error.rejections if isinstance(error, BadRows) else []
            raise CommandError(str(error)) from error
        finally:
            if rejects:
                with rejects.open("w", encoding="utf-8", newline="") as out:
                    write_rejections(rejections, out)
        if not rejects:
            for rejection in rejections:
                self.stderr.write(f"Skipped {rejection}")

    def preview(self, paths: list[Path], options: Options, *, skip_bad_rows: bool) -> list[Rejection]:
        files, _ = find_files(paths)
        if len(files) != 1:
            raise CommandError(f"--preview shows one file, and these are {len(files)}.")
        # Held back until the end, so that a refused file prints no rows.
        with TemporaryFile("w+", encoding="utf-8", newline="") as rows:
            with about(files[0]):
                reading = open_reading(files[0], options)
                rejections = write_preview(reading, rows, skip_bad_rows=skip_bad_rows)
            rows.seek(0)
            self.stdout.ending = ""
            if reconfigure := getattr(self.stdout, "reconfigure", None):
                reconfigure(encoding="utf-8")
            shutil.copyfileobj(rows, self.stdout)
        for note in reading.notes:
            self.stderr.write(note, style_func=str)
        return rejections

    def store(self, paths: list[Path], options: Options, flags: dict[str, Any]) -> list[Rejection]:
        seldom = 0.1 if sys.stderr.isatty() else 5
        with tqdm(unit="B", unit_scale=True, leave=False, delay=0.5, mininterval=seldom, miniters=0) as bar:

            def show(step: str, done: int, total: int) -> None:
                bar.total = total
                bar.set_description(step, refresh=False)
                bar.update(done - bar.n)

            result = import_paths(paths, actor=command_actor(), options=options, progress=show, **flags)
        for file in result.files:
            self.stdout.write("\n  ".join([str(file), *file.notes]))
        for path in result.passed_over:
            self.stdout.write(f"{path.name}: not imported, as it is not named after a dataset table")
        if result.cases_opened:
            self.stdout.write(f"Cases opened: {result.cases_opened:,}")
        return result.rejections
