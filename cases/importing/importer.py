"""Importing files and dataset folders: one load, stored whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from django.db.models import Exists, OuterRef

from cases.importing.events import IMPORT_STREAM, FileResult, FilesImported
from cases.importing.formats.detection import open_reading
from cases.importing.formats.reading import Reading, Record
from cases.importing.history import PastImport, keep_lines, standing_imports_of
from cases.importing.options import Options
from cases.importing.problems import BadRows, ImportRefused, Rejection, about
from cases.importing.storing import CORRECT, Stored, Storing
from cases.importing.withdrawal import withdraw
from cases.ledger.loading import OpenLoad, loading
from cases.ledger.rows import AlertRow
from cases.ledger.tables import ALERTS, TABLES
from cases.lifecycle import intake
from cases.log.writing import Entry, append, record
from cases.models import Alert, Outcome, Repeat

RECORDS_BETWEEN_REPORTS = 4096
CASES_AT_ONCE = 2_000
REPLACED = "The same file was imported anew."
REPLACE = "Give --again replace to withdraw that import and store this one"

Again = Literal["replace", "add"]
"""What to do with a file that was imported before, and now reads otherwise."""
Progress = Callable[[str, int, int], None]
"""Called with the step at hand, the bytes read so far and the bytes in all."""


@dataclass
class ImportResult:
    files: list[FileResult] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    left_out: list[Rejection] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    number: int | None = None
    """What the import is known by. Where the same files are imported again and add nothing, it has none."""
    cases_opened: int = 0
    position: int = 0
    """The load's place in the ledger, or 0 where nothing was new."""


def import_paths(
    paths: Iterable[Path | str],
    *,
    actor: str,
    open_cases: bool = True,
    synthetic: bool = False,
    history: bool = False,
    options: Options | None = None,
    skip_bad_rows: bool = False,
    correct: bool = False,
    again: Again | None = None,
    progress: Progress = lambda step, done, total: None,
) -> ImportResult:
    """Imports files and folders. Raises ImportRefused, and stores nothing, unless all of them can be stored.

    The rows are monitored, unless they are `history`.
    """
    files, passed_over = find_files(paths)
    readings = []
    for path in files:
        with about(path):
            readings.append(open_reading(path, options or Options()))
    readings.sort(key=lambda reading: list(TABLES).index(reading.table.name))
    result = ImportResult(passed_over=passed_over)
    meter = _Meter(progress, sum(reading.source.size for reading in readings))
    names, digests = [one.source.name for one in readings], [one.source.sha256() for one in readings]
    with loading(source=", ".join(names), actor=actor, history=history, is_import=True) as load:
        earlier = {digest: standing_imports_of(digest) for digest in digests}
        notices = _withdraw_earlier(load, earlier, result, actor=actor) if again == "replace" else []
        for digest in digests:
            reading = readings.pop(0)  # Each holds caches, which can go once it is stored.
            storing = Storing(reading, load, skip_bad_rows=skip_bad_rows, correct=correct)
            with about(reading.source.path):
                stored = _store(storing, meter.records(reading), digest, [] if again else earlier[digest])
            result.files.append(stored.result)
            result.rejections += stored.rejections
            result.left_out += reading.left_out
        if open_cases and any(file.table == ALERTS.name for file in result.files):
            progress("Opening cases", meter.total, meter.total)
            for alerts in _alerts_without_outcome(load):
                result.cases_opened += intake.open_cases(alerts, actor=actor, synthetic=synthetic)
        if load.changed or not all(earlier.values()):
            keep_lines(load.id, rejected=result.rejections, left_out=result.left_out)
            imported = FilesImported(
                load=load.id, files=result.files, cases_opened=result.cases_opened, history=history
            )
            result.number = record(IMPORT_STREAM, imported, actor=actor).sequence
        else:
            Repeat.objects.filter(load=load.id).delete()
        append(notices)
    result.position = load.position
    return result


def find_files(paths: Iterable[Path | str]) -> tuple[list[Path], list[Path]]:
    """The files to import, and those passed over because they lie in a dataset folder and are not its tables."""
    files, passed_over = [], []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        with about(path):
            inside = sorted(one for one in path.iterdir() if one.is_file() and not one.name.startswith((".", "~$")))
            if not inside:
                raise ImportRefused("the folder holds no files")
        tables = [one for one in inside if one.name.lower().partition(".")[0] in TABLES]
        files += tables or inside
        passed_over += [one for one in inside if tables and one not in tables]
    return files, passed_over


def _withdraw_earlier(
    load: OpenLoad, earlier: dict[str, list[PastImport]], result: ImportResult, *, actor: str
) -> list[Entry]:
    notices = []
    for _, past in sorted({past.number: past for imports in earlier.values() for past in imports}.items()):
        if others := [file.name for file in past.stored.files if file.sha256 not in earlier]:
            raise ImportRefused(
                f"Import {past.number} also holds {', '.join(others)}, which would be withdrawn with it. "
                "Import those again too, or withdraw it first."
            )
        withdrawn, entries = withdraw(load, past, actor=actor, reason=REPLACED, is_replaced=True)
        result.withdrawn.append(withdrawn.describe())
        notices += entries
    return notices


def _store(storing: Storing, records: Iterable[Record], digest: str, earlier: list[PastImport]) -> Stored:
    """Refuses a file that would stand in the ledger twice, because other options give its rows other ids."""
    try:
        stored = storing.store(records, digest)
    except BadRows as error:
        if not earlier or error.advice != CORRECT:
            raise
        advice = f"This file was read otherwise in import {earlier[0].number}. {REPLACE}. {CORRECT}"
        raise BadRows(error.rejections, advice) from error
    now = stored.result
    found_again = now.held - now.new + stored.conflicts + storing.reading.bookkeeper.fees_alone
    held_before = [file.held for past in earlier for file in past.stored.files if file.sha256 == digest]
    if now.new and held_before and found_again < min(held_before):
        raise ImportRefused(
            f"it is the file of import {earlier[0].number}, and read in this way it would be stored a second time. "
            f"{REPLACE}. Give --again add to keep both"
        )
    return stored


def _alerts_without_outcome(load: OpenLoad) -> Iterator[list[AlertRow]]:
    """The load's new alerts, in batches. One with an outcome, on itself or on its transaction, is history."""
    alerts = (
        Alert.objects.filter(load_id=load.id, version=1)
        .exclude(Exists(Outcome.objects.filter(alert=OuterRef("id"))))
        .exclude(Exists(Outcome.objects.filter(transaction=OuterRef("transaction"))))
        .order_by("raised_at", "id")
    )
    rows = (AlertRow(**row) for row in alerts.values(*ALERTS.columns).iterator(CASES_AT_ONCE))
    while batch := list(islice(rows, CASES_AT_ONCE)):
        yield batch


@dataclass
class _Meter:
    progress: Progress
    total: int
    done: int = 0

    def records(self, reading: Reading) -> Iterator[Record]:
        source = reading.source
        for count, one in enumerate(reading.records()):
            if not count % RECORDS_BETWEEN_REPORTS:
                self.progress(f"Reading {source.name}", self.done + source.position, self.total)
            yield one
        self.done += source.size
        self.progress(f"Storing {source.name}", self.done, self.total)
