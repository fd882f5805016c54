"""Runs selections as evidence queries, and remembers which evidence each claim used."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from cases.evidence.query import Evidence, EvidenceRecord
from sar.checker.proof.queries import TRANSACTIONS, Row
from sar.checker.proof.selection import ANY_STATUS, CHANNEL_NAMES, Relation, Selection
from sar.checker.subject import Subject
from sar.checker.words.quantities import ALL_TIME, Interval, figure

SECONDS = {"minute": 60, "hour": 3600}


class Ledger:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._evidence: dict[Selection, Evidence[Row]] = {}
        self._records: dict[Evidence[Any], EvidenceRecord] = {}
        self._used: dict[Evidence[Any], None] = {}

    def rows(self, selection: Selection) -> list[Row]:
        """The rows in order of time. Only completed ones count, unless the selection says otherwise."""
        plain = selection.without("relations")
        if plain not in self._evidence:
            self._evidence[plain] = TRANSACTIONS.run([self._parameters(plain)], self.subject.scope.position)[0]
        self.cite(self._evidence[plain])
        rows = self._evidence[plain].rows
        for relation in selection.relations:
            rows = self._related(rows, relation)
        return rows

    def cite(self, evidence: Evidence[Any]) -> None:
        self._used[evidence] = None

    def take_citations(self) -> list[Evidence[Any]]:
        """The evidence read since the last call."""
        used, self._used = list(self._used), {}
        return used

    def records(self, evidence: Iterable[Evidence[Any]]) -> tuple[EvidenceRecord, ...]:
        for piece in evidence:
            if piece not in self._records:
                self._records[piece] = piece.record(every_id=True)
        return tuple(self._records[piece] for piece in evidence)

    def day(self, row: Row) -> date:
        return self.subject.local(row.occurred_at).date()

    def is_outgoing(self, row: Row, selection: Selection) -> bool:
        return selection.direction != "in" and row.from_account in (selection.accounts or self.subject.accounts)

    def counterparty(self, row: Row, selection: Selection) -> str | None:
        return row.to_account if self.is_outgoing(row, selection) else row.from_account

    def attribute(self, unit: str, selection: Selection) -> Callable[[Row], object]:
        """Reads from a row what "distinct senders", "days" or "countries" count. None means that it is not known."""

        def read(row: Row) -> object:
            if unit == "day":
                return self.day(row)
            if unit == "month":
                return self.day(row).replace(day=1)
            if unit == "currency":
                return row.currency
            other = self.counterparty(row, selection)
            known = self.subject.counterparties.get(other or "")
            if unit == "country":
                return row.country or (known and known.country)
            if unit == "bank":
                return known and known.institution
            return other and (self.subject.holder(other) if unit == "party" else other)

        return read

    def show(self, row: Row, selection: Selection) -> str:
        outgoing, other = self.is_outgoing(row, selection), self.counterparty(row, selection)
        channel = CHANNEL_NAMES.get(row.channel or "", row.channel or "")
        words = [
            "declined" * (row.status == "declined"),
            "outgoing" if outgoing else "incoming",
            channel,
            f"transaction of {figure(row.amount, row.currency)} on {self.day(row)}",
            f"{'to' if outgoing else 'from'} {self.subject.holder(other)}" if other else "",
        ]
        return " ".join(filter(None, words))

    def _parameters(self, selection: Selection) -> dict[str, Any]:
        spans = selection.spans or (ALL_TIME,)
        bounds = [(self._aware(span.start), self._aware(span.end)) for span in spans]
        parameters = {
            "accounts": sorted(selection.accounts or self.subject.accounts),
            "since": min(start for start, _ in bounds),
            "before": min(max(end for _, end in bounds), self.subject.before),
            "spans": "{" + ",".join(f"[{start},{end})" for start, end in bounds) + "}" if len(spans) > 1 else None,
            "direction": selection.direction,
            "status": None if selection.status == ANY_STATUS else selection.status or "completed",
            **{
                name: _listed(getattr(selection, name))
                for name in ("channels", "counterparties", "excluded", "countries", "currencies")
            },
            **asdict(selection.amount or Interval()),
            "amount_currency": selection.amount_currency,
            "multiple_of": selection.multiple_of,
            "memo": selection.memo,
            "needs_counterparty": selection.outside,
        }
        return {name: value for name, value in parameters.items() if value is not None}

    def _aware(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=self.subject.zone)

    def _related(self, rows: list[Row], relation: Relation) -> list[Row]:
        anchors = self.rows(relation.anchor)
        if relation.every:
            anchors = anchors[-1:] if relation.later else anchors[:1]
        times = [anchor.occurred_at for anchor in anchors]

        def holds(row: Row) -> bool:
            earlier = range(bisect_left(times, row.occurred_at) - 1, -1, -1)
            later = range(bisect_right(times, row.occurred_at), len(times))
            sides = {True: [earlier], False: [later], None: [earlier, range(earlier.start + 1, len(times))]}
            return any(self._within(row, anchors, side, relation) for side in sides[relation.later])

        return [row for row in rows if holds(row)]

    def _within(self, row: Row, anchors: list[Row], nearest_first: range, relation: Relation) -> bool:
        gap = relation.gap
        for anchor in (anchors[at] for at in nearest_first if anchors[at].id != row.id):
            if gap is None:
                return True
            apart = self.distance(row, anchor, gap.unit)
            if gap.holds_rounded(apart, Decimal(1)):
                return True
            if gap.op not in ("gt", "ge") and apart > 2 * (gap.upper or gap.value):
                break
        return False

    def distance(self, one: Row, other: Row, unit: str) -> Decimal:
        """Days are calendar days, and hours and minutes are elapsed time."""
        if unit == "day":
            return Decimal(abs((self.day(one) - self.day(other)).days))
        return Decimal(int(abs((one.occurred_at - other.occurred_at).total_seconds()))) / SECONDS[unit]


def _listed(values: frozenset[str] | None) -> list[str] | None:
    return None if values is None else sorted(values)
