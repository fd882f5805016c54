"""Daily counts, so that the dashboard costs the same however many cases there are.

Events only ever insert rows, so that no writer waits for another, and a periodic task adds them up.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from enum import StrEnum

from django.db.models import Sum
from django.utils import timezone

from cases import sql
from cases.events import VerdictReached
from cases.log.payloads import Recorded
from cases.log.writing import reacts
from review.events import Action, CaseDecided, SampleReviewed
from review.models import DayTally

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


@reacts(VerdictReached)
def count_verdicts(events: list[Recorded[VerdictReached]]) -> None:
    decisions = Counter(event.payload.verdict.decision.value for event in events)
    _add(events[0].at, [(Measure.VERDICTS, decision, count) for decision, count in decisions.items()])


@reacts(CaseDecided)
def count_decisions(events: list[Recorded[CaseDecided]]) -> None:
    counts: list[tuple[Measure, str, int]] = []
    for decided in (event.payload for event in events):
        counts += [(Measure.DECISIONS, decided.action, 1), (Measure.REVIEWERS, decided.reviewer, 1)]
        if decided.overrides:
            counts.append((Measure.OVERRIDES, decided.action, 1))
        if (seconds := decided.waited_seconds) is not None:
            span = next(name for name, longest in SPANS.items() if seconds < longest.total_seconds())
            counts += [(Measure.WAITS, span, 1), (Measure.WAITED_SECONDS, "", seconds)]
    _add(events[0].at, counts)


@reacts(SampleReviewed)
def count_samples(events: list[Recorded[SampleReviewed]]) -> None:
    for event in events:
        result = event.payload
        verdict = next(action for action in Action if (action is result.action) == result.agrees)
        _add(event.at, [(Measure.SAMPLES, verdict, 1), (Measure.SAMPLE_ERRORS, verdict, int(not result.agrees))])


def counts_since(first: date) -> Iterable[tuple[date, str, str, int]]:
    return DayTally.objects.filter(day__gte=first).values_list("day", "measure", "detail").annotate(Sum("count"))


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


def _add(at: datetime, counts: list[tuple[Measure, str, int]]) -> None:
    sql.execute(
        """INSERT INTO review_daytally (day, measure, detail, count)
        SELECT %s, one ->> 0, one ->> 1, (one ->> 2)::bigint FROM json_array_elements(%s::json) one""",
        [timezone.localdate(at), sql.as_json(counts)],
    )
