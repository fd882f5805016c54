"""Turning alerts into cases, exactly once for each alert."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Any
from uuid import UUID, uuid5

import msgspec

from cases import jobs
from cases.ledger.loading import ConflictError, OpenLoad, loading
from cases.ledger.rows import AlertRow, CustomerRow, Row, TransactionRow, content_id
from cases.ledger.tables import ACCOUNTS, ALERTS, CUSTOMERS, LINKS, RELATIONS, TRANSACTIONS, Table
from cases.lifecycle.events import CaseOpened
from cases.lifecycle.profiles import inline_profiles
from cases.log.writing import Entry, append, lock_streams
from cases.models import Case, Status

CASE_NAMESPACE = UUID("5f0c7a52-8d1e-4b39-9a64-2c7e1b90d3a8")
INLINE_TABLES: tuple[Table[Any], ...] = (CUSTOMERS, ACCOUNTS, RELATIONS, TRANSACTIONS, LINKS)
INVESTIGATE = "investigate"
HELD_BACK = timedelta(seconds=2)


@dataclass(frozen=True)
class Submission:
    alert: AlertRow
    inline: dict[Table[Any], list[Row]] = field(default_factory=dict)

    @cached_property
    def stored_alert(self) -> AlertRow:
        """The alert with the span of the transactions that it carries, all of which the panel judges."""
        if times := [row.occurred_at for row in self.inline.get(TRANSACTIONS, []) if isinstance(row, TransactionRow)]:
            return msgspec.structs.replace(self.alert, carried_from=min(times), carried_until=max(times))
        return self.alert

    @property
    def digest(self) -> str:
        # Stored digests were made before there were relations.
        tables = [table for table in INLINE_TABLES if table is not RELATIONS or self.inline.get(table)]
        lists = ([row.content() for row in self.inline.get(table, [])] for table in tables)
        return content_id(self.alert.content(), *lists)


@dataclass(frozen=True)
class Accepted:
    id: UUID
    status: str


@dataclass(frozen=True)
class Refused:
    """The submission conflicts with what is stored, and nothing of it was kept."""

    field: str
    problem: str


class _ChangedAlertError(Exception):
    pass


@lru_cache(maxsize=1024)
def case_id(alert_id: str) -> UUID:
    return uuid5(CASE_NAMESPACE, alert_id)


def submit(
    submissions: Sequence[Submission], *, actor: str, synthetic: bool = False, waited_for: bool = False
) -> list[Accepted | Refused]:
    """Stores the submissions and opens their cases, with the same answers as if they had come one by one.

    The jobs of cases that are `waited_for` are held back for the caller to run, with `jobs.work_ahead`.
    """
    if not submissions:
        return []
    try:
        return [*_submit_together(submissions, actor=actor, synthetic=synthetic, waited_for=waited_for)]
    except (ConflictError, _ChangedAlertError) as error:
        if len(submissions) == 1:
            return [_refusal(error)]
    # Halving finds the few at fault in a few tries, and keeps the order.
    middle = len(submissions) // 2
    halves = (submissions[:middle], submissions[middle:])
    return [
        result for half in halves for result in submit(half, actor=actor, synthetic=synthetic, waited_for=waited_for)
    ]


def open_cases(alerts: Sequence[AlertRow], *, actor: str, synthetic: bool = False) -> int:
    """Opens a case for each alert that has none, and returns how many. The alerts are in the ledger or in this load."""
    submissions = {case_id(alert.id): Submission(alert) for alert in alerts}
    existing = _lock_cases(list(submissions))
    _open({key: one for key, one in submissions.items() if key not in existing}, actor=actor, synthetic=synthetic)
    return len(submissions) - len(existing)


def _submit_together(
    submissions: Sequence[Submission], *, actor: str, synthetic: bool, waited_for: bool
) -> list[Accepted]:
    ids = [case_id(submission.alert.id) for submission in submissions]
    unique: dict[UUID, Submission] = {}
    for key, submission in zip(ids, submissions, strict=True):
        if (first := unique.setdefault(key, submission)) is not submission and first.digest != submission.digest:
            raise _ChangedAlertError
    with loading(source="API", actor=actor) as load:
        # Storing an alert waits for a concurrent twin to commit, so an alert that is new has no case.
        added = load.add(ALERTS, [submission.stored_alert for submission in unique.values()])
        existing = _lock_cases(list(unique)) if added.repeated else {}
        if any(case.submission_digest != unique[key].digest for key, case in existing.items()):
            raise _ChangedAlertError
        new = {key: submission for key, submission in unique.items() if key not in existing}
        _add_inline_rows(load, list(new.values()))
        _open(new, actor=actor, synthetic=synthetic, waited_for=waited_for)
    return [Accepted(key, existing[key].status if key in existing else Status.PENDING) for key in ids]


def _add_inline_rows(load: OpenLoad, submissions: list[Submission]) -> None:
    profiles = [
        (one.alert.raised_at, row)
        for one in submissions
        for row in one.inline.get(CUSTOMERS, [])
        if isinstance(row, CustomerRow)
    ]
    load.add(CUSTOMERS, inline_profiles(profiles))
    for table in INLINE_TABLES[1:]:
        # Alerts on one account tend to bring the same history, which need be sent to the database only once.
        rows = {msgspec.msgpack.encode(row): row for one in submissions for row in one.inline.get(table, [])}
        load.add(table, list(rows.values()))


def _lock_cases(ids: list[UUID]) -> dict[UUID, Case]:
    lock_streams(dict.fromkeys(ids, "case"))
    return Case.objects.only("status", "submission_digest").in_bulk(ids)


def _open(submissions: dict[UUID, Submission], *, actor: str, synthetic: bool, waited_for: bool = False) -> None:
    append(
        [
            Entry(key, CaseOpened(alert=one.stored_alert, submission_digest=one.digest, synthetic=synthetic), actor)
            for key, one in submissions.items()
        ]
    )
    delay = HELD_BACK if waited_for else timedelta()
    jobs.enqueue(INVESTIGATE, [one.stored_alert for one in submissions.values()], delay=delay)


def _refusal(error: Exception) -> Refused:
    if isinstance(error, ConflictError) and error.table is not ALERTS:
        return Refused(error.table.name, error.problem)
    return Refused("id", "was already submitted with another body")
