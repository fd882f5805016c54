"""The team dashboard's figures and charts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.db.models import Count, Min, Q
from django.utils import timezone
from django.utils.safestring import SafeString

from cases.models import Decision
from review.dashboard.periods import Period
from review.dashboard.tallies import SPANS, Measure, counts_between
from review.events import Action
from review.models import OPEN_NEEDS, Need, QueueItem
from sentry_site.presentation.charts import Columns, column_chart
from sentry_site.presentation.svg import Tone

SIZE = (440, 190)
Z_95 = 1.96
MOST_DAILY_COLUMNS, MOST_MONTHLY_COLUMNS = 93, 60


@dataclass(frozen=True)
class ErrorRate:
    verdict: Action
    errors: int
    reviewed: int

    @property
    def share(self) -> float | None:
        return self.errors / self.reviewed if self.reviewed else None

    @property
    def bounds(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest on the few cases of a sample."""
        middle = self.errors + Z_95**2 / 2
        spread = Z_95 * (self.errors * (1 - (self.share or 0)) + Z_95**2 / 4) ** 0.5
        return max(0.0, middle - spread) / (self.reviewed + Z_95**2), (middle + spread) / (self.reviewed + Z_95**2)


class Figures:
    def __init__(self, period: Period) -> None:
        self.period = period
        self.daily = counts_between(period.first, period.last)
        self._totals: dict[str, Counter[str]] = defaultdict(Counter)
        for (_, measure, detail), count in self.daily.items():
            self._totals[measure][detail] += count

    @cached_property
    def total(self) -> dict[str, int]:
        return {measure: self._totals[measure].total() for measure in Measure}

    def verdicts(self) -> dict[str, int]:
        return {decision: self._totals[Measure.VERDICTS][decision] for decision in Decision}

    def decisions(self) -> dict[str, int]:
        return {action: self._totals[Measure.DECISIONS][action] for action in Action}

    def automatic(self) -> int:
        return self.total[Measure.VERDICTS] - self.verdicts()[Decision.ESCALATE]

    def automatic_share(self) -> float | None:
        return share_of(self.automatic(), self.total[Measure.VERDICTS])

    def mean_wait(self) -> timedelta | None:
        """Of the decisions on cases that were in the queue, which an override was not."""
        seconds = share_of(self.total[Measure.WAITED_SECONDS], self.total[Measure.WAITS])
        return None if seconds is None else timedelta(seconds=seconds)

    def reviewers(self) -> list[tuple[str, int]]:
        return self._totals[Measure.REVIEWERS].most_common()

    def error_rates(self) -> list[ErrorRate]:
        errors, samples = self._totals[Measure.SAMPLE_ERRORS], self._totals[Measure.SAMPLES]
        return [ErrorRate(action, errors[action], samples[action]) for action in Action]

    def error_rate(self) -> float | None:
        return share_of(self.total[Measure.SAMPLE_ERRORS], self.total[Measure.SAMPLES])

    @cached_property
    def backlog(self) -> dict[str, int]:
        now = timezone.now()
        younger = {
            f"span{n}": Count("need", filter=Q(queued_at__gt=now - span)) for n, span in enumerate(SPANS.values())
        }
        return QueueItem.objects.filter(need__in=OPEN_NEEDS).aggregate(
            open=Count("*"),
            overdue=Count("need", filter=Q(due_at__lt=now)),
            to_confirm=Count("need", filter=Q(need=Need.CONFIRMATION)),
            oldest=Min("queued_at"),
            **younger,
        )

    def volume_chart(self) -> SafeString:
        series = [
            Columns("Not suspicious", self._over_time(Measure.VERDICTS, Decision.AUTO_APPROVE), Tone.SOFT),
            Columns("Suspicious", self._over_time(Measure.VERDICTS, Decision.AUTO_DECLINE), Tone.BAD),
            Columns("Escalated", self._over_time(Measure.VERDICTS, Decision.ESCALATE), Tone.WARN),
        ]
        return column_chart(title="The panel's verdicts over time", labels=self._labels, series=series, size=SIZE)

    def automatic_chart(self) -> SafeString:
        columns = zip(*(self._over_time(Measure.VERDICTS, decision) for decision in Decision), strict=True)
        shares = [
            (approved + declined) / (approved + declined + escalated or 1) for approved, declined, escalated in columns
        ]
        percent = "{:.0%}".format
        title = "Share with an automatic verdict, over time"
        series = [Columns("Automatic verdicts", shares)]
        return column_chart(title=title, labels=self._labels, series=series, axis=percent, exact=percent, size=SIZE)

    def decisions_chart(self) -> SafeString:
        return self._chart_by_action("People's decisions over time", Measure.DECISIONS)

    def overrides_chart(self) -> SafeString:
        return self._chart_by_action("Overrides over time, by what the reviewer found", Measure.OVERRIDES)

    def samples_chart(self) -> SafeString:
        rates = self.error_rates()
        series = [
            Columns("Agreed", [rate.reviewed - rate.errors for rate in rates], Tone.SOFT),
            Columns("Disagreed", [rate.errors for rate in rates], Tone.BAD),
        ]
        labels = [f"Found {rate.verdict.conclusion}" for rate in rates]
        return column_chart(title="Blind reviews", labels=labels, series=series, size=(SIZE[0], 130))

    def backlog_chart(self) -> SafeString:
        younger = [0, *(self.backlog[f"span{number}"] for number in range(len(SPANS)))]
        counts = [younger[number + 1] - younger[number] for number in range(len(SPANS))]
        return column_chart(title="Open cases by age", labels=list(SPANS), series=[Columns("Cases", counts)], size=SIZE)

    def waits_chart(self) -> SafeString:
        series = [Columns("Cases", [self._totals[Measure.WAITS][span] for span in SPANS])]
        return column_chart(title="Decisions by time in the queue", labels=list(SPANS), series=series, size=SIZE)

    def _chart_by_action(self, title: str, measure: Measure) -> SafeString:
        series = [
            Columns(action.conclusion.capitalize(), self._over_time(measure, action), tone)
            for action, tone in ((Action.APPROVE, Tone.SOFT), (Action.DECLINE, Tone.BAD))
        ]
        return column_chart(title=title, labels=self._labels, series=series, size=SIZE)

    def _label(self, day: date) -> str:
        """A column is a day, or in a long period a month or a year."""
        if self.period.days <= MOST_DAILY_COLUMNS:
            return f"{day.day} {day:%b}"
        return f"{day:%b %Y}" if self.period.days <= 31 * MOST_MONTHLY_COLUMNS else f"{day:%Y}"

    @cached_property
    def _labels(self) -> list[str]:
        step = 1 if self.period.days <= MOST_DAILY_COLUMNS else 28
        days = [self.period.first + timedelta(number) for number in range(0, self.period.days, step)]
        return list(dict.fromkeys(map(self._label, [*days, self.period.last])))

    def _over_time(self, measure: Measure, detail: str) -> list[int]:
        columns = dict.fromkeys(self._labels, 0)
        for (day, *what), count in self.daily.items():
            if what == [measure, detail]:
                columns[self._label(day)] += count
        return list(columns.values())


def share_of(part: int, whole: int) -> float | None:
    return part / whole if whole else None
