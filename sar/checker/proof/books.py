"""Runs filters as evidence queries, each once, and remembers which evidence a claim has used."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from cases.evidence.query import Evidence, EvidenceRecord, Query
from sar.checker.proof.rows import Row, Rows, Where, totals
from sar.checker.scope import Scope

END_OF_TIME = datetime(2300, 1, 1, tzinfo=UTC)


class Books:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.zone = scope, ZoneInfo(scope.time_zone)
        self.main_accounts = tuple(sorted(scope.accounts))
        self.before = scope.as_of + timedelta(microseconds=1) if scope.as_of else END_OF_TIME
        self._evidence: dict[object, Evidence[Any]] = {}
        self._records: dict[Evidence[Any], EvidenceRecord] = {}
        self._cited: dict[Evidence[Any], None] = {}

    def rows(self, rows: Rows, shown: Iterable[str] = ()) -> list[Row]:
        """In order of time. `shown` names the columns to select beside the usual ones."""
        where = self.where(shown)
        where.add_filter(rows)
        found = self.select(rows.accounts or self.scope.accounts, rows.direction, where)
        return _picked(found, rows.pick) if rows.pick and found else found

    def where(self, shown: Iterable[str]) -> Where:
        """No conditions yet, but for the moment at which the ledger is read."""
        where = Where(self.zone, shown)
        if self.scope.as_of:
            where.conditions.append(f"occurred_at < {where.bind('before', 'timestamptz', self.before)}")
        return where

    def select(self, accounts: tuple[str, ...], direction: str | None, where: Where) -> list[Row]:
        return self.run(where.query(direction), accounts=accounts, **where.values)

    def run(self, query: Query[Any], **parameters: Any) -> list[Any]:
        key = (query.hash, *parameters.items())
        if key not in self._evidence:
            listed = {name: list(value) if isinstance(value, tuple) else value for name, value in parameters.items()}
            self._evidence[key] = query.one(self.scope.position, **listed)
        self._cited[self._evidence[key]] = None
        return self._evidence[key].rows

    def take_citations(self) -> tuple[EvidenceRecord, ...]:
        """The evidence read since the last call."""
        cited, self._cited = self._cited, {}
        for piece in cited.keys() - self._records.keys():
            self._records[piece] = piece.record(every_id=True)
        return tuple(self._records[piece] for piece in cited)

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


def _picked(rows: list[Row], pick: str) -> list[Row]:
    """Sums in different currencies cannot be ranked, so then there is no largest."""
    if pick in ("first", "last"):
        return [rows[0 if pick == "first" else -1]]
    best = {"largest": max, "smallest": min}[pick]
    return [best(rows, key=lambda row: row.amount)] if len(totals(rows)) == 1 else []
