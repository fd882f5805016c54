"""Importing files and dataset folders: one load, stored whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from django.db.models import Exists, OuterRef

from cases.importing.events import IMPORT_STREAM, FileResult, FilesImported
from cases.importing.formats.detection import open_reading
from cases.importing.formats.reading import Reading, Record
from cases.importing.options import Options
from cases.importing.problems import BadRows, ImportRefused, Rejection, about
from cases.importing.rejections import good_rows
from cases.importing.transfers.counterparts import Counterparts, wait_for_other_statements
from cases.ledger.loading import Added, Conflict, ConflictError, OpenLoad, loading
from cases.ledger.rows import AlertRow, Row
from cases.ledger.tables import ACCOUNTS, ALERTS, ENTRIES, TABLES
from cases.lifecycle import intake
from cases.log.writing import record
from cases.models import Alert, Outcome

RECORDS_BETWEEN_REPORTS = 4096
CASES_AT_ONCE = 2_000
CORRECT = (
    "Give --correct to store them as corrections, which leaves earlier evidence reproducible, "
    "or --skip-bad-rows to keep what is stored. Two rows of one import cannot correct each other. "
    "If the bank's ids are not unique, leave them out with --map 'COLUMN='."
)

Progress = Callable[[str, int, int], None]
"""Called with the step at hand, the bytes read so far and the bytes in all."""


@dataclass
class ImportResult:
    files: list[FileResult] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)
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
    with loading(source=", ".join(reading.source.name for reading in readings), actor=actor, history=history) as load:
        if any(reading.is_bank_file for reading in readings):
            wait_for_other_statements()
        while readings:
            reading = readings.pop(0)  # Each holds caches, which can go once it is stored.
            with about(reading.source.path):
                _store(reading, meter.records(reading), load, result, skip_bad_rows=skip_bad_rows, correct=correct)
        if open_cases and any(file.table == ALERTS.name for file in result.files):
            progress("Opening cases", meter.total, meter.total)
            for alerts in _alerts_without_outcome(load):
                result.cases_opened += intake.open_cases(alerts, actor=actor, synthetic=synthetic)
        if load.changed:
            imported = FilesImported(load=load.id, files=result.files, cases_opened=result.cases_opened)
            record(IMPORT_STREAM, imported, actor=actor)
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


def _store(
    reading: Reading,
    records: Iterable[Record],
    load: OpenLoad,
    result: ImportResult,
    *,
    skip_bad_rows: bool,
    correct: bool,
) -> None:
    rejections: list[Rejection] = []
    rows = good_rows(reading, records, rejections, skip_bad_rows=skip_bad_rows)
    counterparts = Counterparts(load, corrections=correct)
    add: Callable[..., Added] = partial(load.add, corrections=correct, skip_conflicts=True)
    try:
        added = add(ENTRIES, rows, sift=counterparts.set_aside) if reading.is_bank_file else add(reading.table, rows)
    except ConflictError as error:
        raise BadRows(_located(reading, error.conflicts), CORRECT) from error
    if conflicts := added.conflicts + counterparts.conflicts:
        rejections += _located(reading, conflicts)
        if not skip_bad_rows:
            raise BadRows(rejections, CORRECT)
    load.add_missing(ACCOUNTS, reading.bookkeeper.accounts())
    result.rejections += rejections
    result.files.append(
        FileResult(
            name=reading.source.name,
            sha256=reading.source.sha256(),
            format=reading.format,
            table=reading.table.name,
            new=added.new,
            paired=counterparts.new,
            revised=added.revised + counterparts.revised,
            repeated=added.repeated + counterparts.repeated,
            skipped=len(rejections),
            notes=[*reading.notes, *counterparts.notes()],
        )
    )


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


def _located(reading: Reading, conflicts: list[Conflict]) -> list[Rejection]:
    """Reads the file again for the lines of conflicting rows, which is cheaper than keeping every row's line."""
    wanted = {conflict.id for conflict in conflicts}
    lines: dict[str, list[int]] = {}
    for line, row in open_reading(reading.source.path, reading.options).records():
        if isinstance(row, Row) and row.id in wanted:
            lines.setdefault(row.id, []).append(line)
    rejections = []
    for conflict in conflicts:
        *earlier, line = lines[conflict.id]
        where = f"also stands on line {earlier[0]}" if earlier else "is already stored"
        cause = f"id {conflict.id} {where} with another {', '.join(conflict.columns)}"
        rejections.append(Rejection(reading.source.name, line, ", ".join(conflict.columns), cause))
    return sorted(rejections, key=lambda rejection: rejection.line)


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
