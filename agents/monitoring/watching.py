"""From the rows to look at to the alarms among them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from agents.detectors.activity import (
    DAY,
    since,
)
from agents.monitoring.learned import monitor_in_force, with_learned_alarms
from agents.monitoring.subjects import Span, Stored, is_theirs, read_timelines
from agents.panel.dossier import Dossier
from agents.panel.sweep import Alarm, Moment, alarms, moments_of
from agents.policy.versions import Versioned

ROWS_AT_ONCE = 10_000
SUBJECTS_AT_ONCE = 200


@dataclass(frozen=True)
class Watch:
    """One look at the ledger."""

    active: Versioned
    position: int
    loads: Container[int] | None = None  # whose rows are new; None for all
    waiting: Container[int] = ()  # later loads, which will get a look of their own
    since: datetime | None = None  # earlier rows are history, whatever their load
    replay: bool = False

    def is_new(self, row: Stored) -> bool:
        return (self.loads is None or row.load in self.loads) and (self.since is None or row.occurred_at >= self.since)


def in_batches(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """As many as can be held at once."""
    batch: list[Span] = []
    rows = 0
    for one in spans:
        batch.append(one)
        rows += one.rows
        if rows >= ROWS_AT_ONCE or len(batch) >= SUBJECTS_AT_ONCE:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def find_alarms(spans: Sequence[Span], watch: Watch) -> list[list[Alarm]]:
    """For each subject that has any, their alarms in order of time."""
    new_rows = _new_rows(spans, watch)
    found = defaultdict(list)
    for alarm in alarms(moment for dossier, rows in new_rows.items() for moment in _moments(dossier, rows, watch)):
        new = new_rows[alarm.moment.source]
        if concerns := [one for one in alarm.concerns if any(row.id in new for row in (*one.rows, *alarm.moment.rows))]:
            found[alarm.moment.source].append(alarm._replace(concerns=concerns))
    if monitor := monitor_in_force(watch.active.policy, watch.position):
        arrived = {dossier: rows.values() for dossier, rows in new_rows.items()}
        return list(with_learned_alarms(found, arrived, monitor).values())
    return list(found.values())


def _rows_of(dossier: Dossier) -> list[Stored]:
    return cast("list[Stored]", dossier.history)


def _new_rows(spans: Sequence[Span], watch: Watch) -> dict[Dossier, dict[str, Stored]]:
    found, wider = {}, []
    by_account = {one.account: one for one in spans}
    for dossier in read_timelines(spans, watch.active.policy, watch.position, replay=watch.replay):
        asked = by_account[dossier.alert.account]
        if not (new := [row for row in _rows_of(dossier) if watch.is_new(row) and is_theirs(dossier.profile, row)]):
            continue
        # A load that another worker still holds has earlier rows, and they need their whole history too.
        if new[0].occurred_at < asked.first - DAY:
            wider.append(asked._replace(first=new[0].occurred_at))
        else:
            found[dossier] = {row.id: row for row in new}
    return found | (_new_rows(wider, watch) if wider else {})


def _moments(dossier: Dossier, new: dict[str, Stored], watch: Watch) -> Iterator[Moment]:
    """Those of the new rows, and those that were looked at before a late row had come."""
    first = next(iter(new.values())).occurred_at
    rows = [row for row in since(_rows_of(dossier), first - DAY) if is_theirs(dossier.profile, row)]
    wanted = {row.id for row in since(rows, first) if row.id in new or row.load not in watch.waiting}
    return moments_of(dossier, rows, wanted)
