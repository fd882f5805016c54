import gc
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
from cases.importing.formats.reading import OWN_SIDES
from cases.importing.importer import Again, ImportResult, find_files, import_paths
from cases.importing.options import DateOrder, DecimalMark, Options
from cases.importing.preview import Preview, write_preview
from cases.importing.problems import FORMATS, BadRows, ImportRefused, about, write_rejections
from cases.importing.transfers.channels import NO_CHANNEL
from cases.ledger.tables import TABLES
from cases.watchlists.formats.ofac import is_ofac
from cases.watchlists.loading import load_watchlist
from sentry_site.accounts.actors import command_actor


def column_and_field(text: str) -> tuple[str, str]:
    column, equals, field = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("must be COLUMN=FIELD, or COLUMN= to leave the column out")
    return column.strip(), field.strip()


def code_and_channel(text: str) -> tuple[str, str]:
    code, equals, channel = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("must be CODE=CHANNEL, such as CSH=cash")
    return code.strip(), channel.strip().lower() or NO_CHANNEL


def line_numbers(text: str) -> list[int]:
    return [int(line) for line in text.split(",")]


class Command(BaseCommand):
    help = f"Imports dataset folders and bank files: {FORMATS}."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--preview", action="store_true", help="store nothing, and print one file's rows as CSV")
        parser.add_argument("--skip-bad-rows", action="store_true", help="import the good rows of a faulty file")
        parser.add_argument("--rejects", type=Path, metavar="FILE", help="write the bad rows' lines and causes as CSV")
        parser.add_argument("--left-out", type=Path, metavar="FILE", help="write the lines that are no data as CSV")
        parser.add_argument("--again", choices=get_args(Again), help="for a file imported before, under other options")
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
        add("--channel", dest="channels", action="append", default=[], type=code_and_channel, metavar="CODE=CHANNEL")
        add("--own", help=f"which accounts are the bank's own: {', '.join(OWN_SIDES)}, or its BIC or routing number")
        add("--fees", choices=["added", "included"], help="whether a fee column is charged on top of the amount")
        add("--keep-columns", action="store_true", help="keep the columns that are not recognised, as attributes")
        add("--include", action="extend", default=[], type=line_numbers, metavar="LINE,...", help="import these anyway")

    def handle(
        self, *, paths: list[Path], preview: bool, rejects: Path | None, left_out: Path | None, **given: Any
    ) -> None:
        options = msgspec.convert(given | {name: dict(given[name]) for name in ("columns", "channels")}, Options)
        result = ImportResult()
        # Rows make no cycles, and the collector would spend a tenth of the time looking through them for some.
        gc.set_threshold(100_000)
        try:
            if given["mapping"]:
                options = options.over(saved_options(given["mapping"]))
            if not preview and all(map(is_ofac, find_files(paths)[0])):
                self.stdout.write(load_watchlist(paths, actor=command_actor()).describe())
            elif preview:
                result = self.preview(paths, options, skip_bad_rows=given["skip_bad_rows"])
            else:
                flags = {flag: given[flag] for flag in ("skip_bad_rows", "correct", "history", "again")}
                result = self.store(paths, options, flags)
        except ImportRefused as error:
            result.rejections = error.rejections if isinstance(error, BadRows) else []
            raise CommandError(str(error)) from error
        finally:
            for path, lines in ((rejects, result.rejections), (left_out, result.left_out)):
                if path:
                    with path.open("w", encoding="utf-8", newline="") as out:
                        write_rejections(lines, out)
        if not rejects:
            for rejection in result.rejections:
                self.stderr.write(f"Skipped {rejection}")

    def preview(self, paths: list[Path], options: Options, *, skip_bad_rows: bool) -> ImportResult:
        files, _ = find_files(paths)
        if len(files) != 1:
            raise CommandError(f"--preview shows one file, and these are {len(files)}.")
        # Held back until the end, so that a refused file prints no rows.
        with TemporaryFile("w+", encoding="utf-8", newline="") as rows:
            with about(files[0]):
                preview = Preview(open_reading(files[0], options))
                rejections = write_preview(preview, rows, skip_bad_rows=skip_bad_rows)
            rows.seek(0)
            self.stdout.ending = ""
            if reconfigure := getattr(self.stdout, "reconfigure", None):
                reconfigure(encoding="utf-8")
            shutil.copyfileobj(rows, self.stdout)
        self.stderr.write("\n".join(preview.result().details()), style_func=str)
        return ImportResult(rejections=rejections, left_out=preview.reading.left_out)

    def store(self, paths: list[Path], options: Options, flags: dict[str, Any]) -> ImportResult:
        seldom = 0.1 if sys.stderr.isatty() else 5
        with tqdm(unit="B", unit_scale=True, leave=False, delay=0.5, mininterval=seldom, miniters=0) as bar:

            def show(step: str, done: int, total: int) -> None:
                bar.total = total
                bar.set_description(step, refresh=False)
                bar.update(done - bar.n)

            result = import_paths(paths, actor=command_actor(), options=options, progress=show, **flags)
        for sentence in result.withdrawn:
            self.stdout.write(sentence)
        for file in result.files:
            self.stdout.write("\n  ".join([str(file), *file.details()]))
        for path in result.passed_over:
            self.stdout.write(f"{path.name}: not imported, as it is not named after a dataset table")
        if result.cases_opened:
            self.stdout.write(f"Cases opened: {result.cases_opened:,}")
        if result.number:
            self.stdout.write(f"This is import {result.number}.")
        return result
