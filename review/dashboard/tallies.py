"""Daily counts, so that the dashboard costs the same however many cases there are.

Events only ever insert rows, so that no writer waits for another, and a periodic task adds them up.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from enum import StrEnum
from typing import Any

from django.db.models import Sum
from django.utils import timezone

from cases.lifecycle.events import VerdictReached
from cases.log.payloads import Payload, Recorded
from cases.log.reading import recorded
from cases.log.replay import events_of, one_snapshot, stream_batches
from review.events import Action, CaseDecided, SampleReviewed
from review.models import DayTally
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
    WAITS = "waits"  # decisions by span in the queue
    WAITED_SECONDS = "waited_seconds"
    SAMPLES = "samples"  # by the action of the automatic verdict
    SAMPLE_ERRORS = "sample_errors"  # likewise


COUNTED = (VerdictReached, CaseDecided, SampleReviewed)
Counts = Counter[tuple[date, str, str]]


def counts_since(first: date) -> Counts:
    rows = DayTally.objects.filter(day__gte=first).values_list("day", "measure", "detail").annotate(Sum("count"))
    return Counter({(day, measure, detail): count for day, measure, detail, count in rows if count})


def count_events(events: list[Recorded[Any]]) -> None:
    _add(_counts_of(events))


def recount() -> None:
    """Adds the difference between the log and the counts in one snapshot, so that events may go on arriving."""
    with one_snapshot():
        # This lock holds up only another recount, which would add the same difference.
        sql.execute("LOCK review_daytally IN SHARE UPDATE EXCLUSIVE MODE", prepare=False)
        difference: Counts = Counter()
        for batch in stream_batches():
            events = events_of([stream.id for stream in batch]).filter(kind__in=[one.kind for one in COUNTED])
            difference.update(_counts_of(recorded(events)))
        difference.subtract(counts_since(date.min))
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


def _counts_of(events: Iterable[Recorded[Any]]) -> Counts:
    counts: Counts = Counter()
    zone = timezone.get_default_timezone()
    for event in events:
        for measure, detail, count in _measures(event.payload):
            counts[event.at.astimezone(zone).date(), measure, detail] += count
    return counts


def _measures(payload: Payload) -> Iterator[tuple[Measure, str, int]]:
    match payload:
        case VerdictReached(verdict=verdict):
            yield Measure.VERDICTS, verdict.decision.value, 1
        case CaseDecided(action=action, waited_seconds=seconds):
            yield Measure.DECISIONS, action, 1
            yield Measure.REVIEWERS, payload.reviewer, 1
            yield Measure.OVERRIDES, action, payload.overrides
            if seconds is not None:
                yield Measure.WAITS, next(name for name, most in SPANS.items() if seconds < most.total_seconds()), 1
                yield Measure.WAITED_SECONDS, "", seconds
        case SampleReviewed(action=action, agrees=agrees):
            automatic = next(one for one in Action if (one is action) == agrees)
            yield Measure.SAMPLES, automatic, 1
            yield Measure.SAMPLE_ERRORS, automatic, not agrees


def _add(counts: Counts) -> None:
    sql.execute(
        """INSERT INTO review_daytally (day, measure, detail, count)
        SELECT (one ->> 0)::date, one ->> 1, one ->> 2, (one ->> 3)::bigint FROM json_array_elements(%s::json) one""",
        [sql.as_json([(*what, count) for what, count in counts.items() if count])],
    )
