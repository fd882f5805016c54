"""Storing one file's rows in an open load, and accounting for each of its lines."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from cases.importing.events import FileResult
from cases.importing.formats.detection import open_reading
from cases.importing.formats.reading import Reading, Record
from cases.importing.problems import BadRows, Rejection
from cases.importing.rejections import good_rows
from cases.importing.totals import Totaller
from cases.importing.transfers.counterparts import Counterparts
from cases.importing.transfers.parties import Parties, keep_customers
from cases.importing.transfers.restatements import Restatements
from cases.importing.transfers.returns import link_returns, stored_candidates
from cases.ledger.loading import Added, Conflict, ConflictError, OpenLoad
from cases.ledger.rows import EntryRow, Row, TransactionRow
from cases.ledger.tables import ENTRIES, TRANSACTIONS
from sentry_site.presentation.wording import plural

CORRECT = (
    "Give --correct to store them as corrections, which leaves earlier evidence reproducible, "
    "or --skip-bad-rows to keep what is stored. Two rows of one import cannot correct each other. "
    "Give --map 'COLUMN=' to leave the bank's ids out if they are not unique."
)
ENTRIES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Stored:
    result: FileResult
    rejections: list[Rejection]
    conflicts: int


class Storing:
    def __init__(self, reading: Reading, load: OpenLoad, *, skip_bad_rows: bool, correct: bool) -> None:
        self.reading, self.load, self.skip_bad_rows, self.correct = reading, load, skip_bad_rows, correct
        self.totaller = Totaller()
        self.parties = Parties(reading.options, load if reading.table is TRANSACTIONS else None)
        self.restatements = Restatements(load, corrections=correct)
        self.counterparts = Counterparts(load, corrections=correct)
        self.unlinked_returns = 0

    def store(self, records: Iterable[Record], sha256: str) -> Stored:
        reading, rejections = self.reading, list[Rejection]()
        try:
            added = self._add(good_rows(reading, records, rejections, skip_bad_rows=self.skip_bad_rows))
        except ConflictError as error:
            raise BadRows(self._located(error.conflicts), CORRECT) from error
        if conflicts := added.conflicts + self.counterparts.conflicts:
            rejections = sorted(rejections + self._located(conflicts), key=lambda one: one.line)
            if not self.skip_bad_rows:
                raise BadRows(rejections, CORRECT)
        result = reading.result(
            sha256=sha256,
            new=added.new,
            paired=self.counterparts.new,
            revised=added.revised + self.counterparts.revised + self.restatements.revised,
            repeated=added.repeated + self.counterparts.repeated + self.restatements.repeated,
            skipped=len(rejections),
            notes=self._notes(),
            totals=self.totaller.totals(),
        )
        return Stored(result, rejections, len(conflicts))

    def _add(self, rows: Iterable[Any]) -> Added:
        reading = self.reading
        add = partial(self.load.add, corrections=self.correct, skip_conflicts=True)
        if reading.is_bank_file:
            return add(ENTRIES, rows, sift=self._sift_entries, batch_rows=ENTRIES_AT_ONCE)
        if reading.table is TRANSACTIONS:
            return add(TRANSACTIONS, rows, sift=self._sift_transactions)
        return add(
            reading.table, rows, sift=partial(keep_customers, self.load) if reading.holders_are_customers else list
        )

    def _sift_transactions(self, rows: list[TransactionRow]) -> list[TransactionRow]:
        self.totaller.add(rows)
        if self.reading.options.own:
            self.parties.settle(
                [EntryRow(**{name: getattr(row, name) for name in TRANSACTIONS.stored}) for row in rows]
            )
        return rows

    def _sift_entries(self, rows: list[EntryRow]) -> list[EntryRow]:
        self.totaller.add(rows)
        self.parties.settle(rows)
        self.unlinked_returns += link_returns(rows, stored_candidates(rows))
        return self.counterparts.set_aside(self.restatements.set_aside(rows))

    def _notes(self) -> list[str]:
        notes = [*self.totaller.doubts(), *self.reading.notes, *self.parties.notes(), *self.counterparts.notes()]
        if self.unlinked_returns:
            notes.append(f"The payment that it undoes is not on record: {plural(self.unlinked_returns, 'return')}.")
        return notes

    def _located(self, conflicts: list[Conflict]) -> list[Rejection]:
        """Reads the file again for the lines of conflicting rows, which is cheaper than keeping every row's line."""
        reading = open_reading(self.reading.source.path, self.reading.options)
        wanted = {conflict.id for conflict in conflicts}
        found: dict[str, list[tuple[int, Row]]] = {}
        for line, row in reading.records():
            if isinstance(row, Row) and row.id in wanted:
                found.setdefault(row.id, []).append((line, row))
        first_lines = {row_id: rows[0][0] for row_id, rows in found.items()}
        located = [(conflict, *found[conflict.id].pop()) for conflict in conflicts]
        self.totaller.add([row for _, _, row in located if isinstance(row, TransactionRow)], sign=-1)
        texts = reading.texts_of({line for _, line, _ in located})
        rejections = []
        for conflict, line, _ in located:
            first, columns = first_lines[conflict.id], ", ".join(conflict.columns)
            where = f"also stands on line {first}" if first != line else "is already stored"
            cause = f"id {conflict.id} {where} with another {columns}"
            rejections.append(Rejection.of(reading.source.name, line, columns, cause, texts.get(line, "")))
        return sorted(rejections, key=lambda rejection: rejection.line)
