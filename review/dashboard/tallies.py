"""Daily counts, so that the dashboard costs the same however many cases there are.

Events only ever insert rows, so that no writer waits for another, and a periodic task adds them up.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Any

from django.db.models import Count, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from cases.lifecycle.events import VerdictReached
from cases.log.payloads import Recorded
from cases.log.replay import one_snapshot, stream_batches
from cases.models import Case
from review.dashboard.acts import acts_in
from review.events import Action
from review.models import Act, ActKind, DayTally
from sentry_site.db import sql

SPANS = {
    "0–15m": timedelta(minutes=15),
    "15–60m": timedelta(hours=1),
    "1–4h": timedelta(hours=4),
    "4–24h": timedelta(days=1),
    "1–2d": timedelta(days=2),
    "2–7d": timedelta(days=7),
    "7d+": timedelta(days=36_500),
}


class Measure(StrEnum):
    """Each is counted by a detail."""

    VERDICTS = "verdicts"  # by the panel's decision
    DECISIONS = "decisions"  # by action
    REVIEWERS = "reviewers"  # decisions by username
    OVERRIDES = "overrides"  # by the action that replaced the verdict
    LATE = "late"  # decisions after their due time
    WAITS = "waits"  # decisions by span in the queue
    WAITED_SECONDS = "waited_seconds"
    REOPENINGS = "reopenings"
    SAMPLES = "samples"  # by the action of the automatic verdict
    SAMPLE_ERRORS = "sample_errors"  # likewise
    CHECKS = "checks"  # of people's decisions
    CHECK_ERRORS = "check_errors"


Counts = Counter[tuple[date, str, str]]


def counts_between(first: date = date.min, last: date = date.max) -> Counts:
    days = DayTally.objects.filter(day__range=(first, last))
    rows = days.values_list("day", "measure", "detail").annotate(Sum("count"))
    return Counter({(day, measure, detail): count for day, measure, detail, count in rows if count})


def span_of(wait: timedelta) -> str:
    return next(name for name, most in SPANS.items() if wait < most)


def count_verdicts(events: list[Recorded[VerdictReached]]) -> None:
    _add(Counter((_day(event.at), Measure.VERDICTS, event.payload.verdict.decision.value) for event in events))


def count_acts(events: list[Recorded[Any]]) -> None:
    new = {(event.stream, event.sequence) for event in events}
    acts = [act for act in acts_in({event.stream for event in events}) if (act.case_id, act.sequence) in new]
    _add(_counts_of(Act.objects.bulk_create(acts)))


def recount() -> None:
    """Adds the difference between the log and the counts in one snapshot, so that events may go on arriving."""
    with one_snapshot():
        # This lock holds up only another recount, which would add the same difference.
        sql.execute("LOCK review_daytally IN SHARE UPDATE EXCLUSIVE MODE", prepare=False)
        days = Case.objects.exclude(decision=None).values_list(
            TruncDate("decided_at", tzinfo=timezone.get_default_timezone()), "decision"
        )
        difference: Counts = Counter(
            {(day, Measure.VERDICTS, decision): count for day, decision, count in days.annotate(Count("id"))}
        )
        Act.objects.all().delete()
        for batch in stream_batches():
            difference.update(_counts_of(Act.objects.bulk_create(acts_in([stream.id for stream in batch]))))
        difference.subtract(counts_between())
        _add(difference)


def compact() -> None:
    sql.execute(
        """WITH parts AS (
            DELETE FROM review_daytally WHERE (day, measure, detail) IN (
                SELECT day, measure, detail FROM review_daytally GROUP BY 1, 2, 3 HAVING count(*) > 1
            ) RETURNING *
        )
        INSERT INTO review_daytally (day, measure, detail, count)
        SELECT day, measure, detail, sum(count) FROM parts GROUP BY 1, 2, 3"""
    )


def _day(moment: datetime) -> date:
    return moment.astimezone(timezone.get_default_timezone()).date()


def _counts_of(acts: Iterable[Act]) -> Counts:
    counts: Counts = Counter()
    for act in acts:
        for measure, detail, count in _measures(act):
            counts[_day(act.at), measure, detail] += count
    return counts


def _measures(act: Act) -> Iterator[tuple[Measure, str, int]]:
    match act.kind:
        case ActKind.DECISION:
            yield Measure.DECISIONS, act.action, 1
            yield Measure.REVIEWERS, act.reviewer, 1
            yield Measure.OVERRIDES, act.action, act.disagrees
            yield Measure.LATE, "", act.late
            if act.queued_at:
                yield Measure.WAITS, span_of(act.at - act.queued_at), 1
                yield Measure.WAITED_SECONDS, "", int((act.at - act.queued_at).total_seconds())
        case ActKind.REOPENING:
            yield Measure.REOPENINGS, "", 1
        case ActKind.BLIND_REVIEW:
            automatic = next(one for one in Action if (one != act.action) == act.disagrees)
            yield Measure.SAMPLES, automatic, 1
            yield Measure.SAMPLE_ERRORS, automatic, act.disagrees
        case ActKind.QUALITY_CHECK:
            yield Measure.CHECKS, "", 1
            yield Measure.CHECK_ERRORS, "", act.disagrees


def _add(counts: Counts) -> None:
    sql.execute(
        """INSERT INTO review_daytally (day, measure, detail, count)
        SELECT (one ->> 0)::date, one ->> 1, one ->> 2, (one ->> 3)::bigint FROM json_array_elements(%s::json) one""",
        [sql.as_json([(*what, count) for what, count in counts.items() if count])],
    )
