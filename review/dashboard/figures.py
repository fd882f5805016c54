"""The team dashboard's figures and charts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import Count, Min, Q
from django.utils import timezone
from django.utils.safestring import SafeString

from cases.models import Decision
from review.dashboard.tallies import SPANS, Measure, counts_since
from review.events import Action
from review.models import Need, QueueItem
from sentry_site.presentation.charts import Columns, column_chart
from sentry_site.presentation.svg import Tone

SIZE = (440, 190)
Z_95 = 1.96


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
    def __init__(self, period_days: int) -> None:
        self.days = [timezone.localdate() - timedelta(days=back) for back in reversed(range(period_days))]
        self.daily = counts_since(self.days[0])
        self.totals: dict[str, Counter[str]] = defaultdict(Counter)
        for (_, measure, detail), count in self.daily.items():
            self.totals[measure][detail] += count

    def volume(self) -> int:
        return self.totals[Measure.VERDICTS].total()

    def automatic(self) -> int:
        return self.volume() - self.totals[Measure.VERDICTS][Decision.ESCALATE]

    def automatic_share(self) -> float | None:
        return self.automatic() / self.volume() if self.volume() else None

    def overrides(self) -> int:
        return self.totals[Measure.OVERRIDES].total()

    def waits(self) -> int:
        """The decisions on cases that were in the queue, which an override was not."""
        return self.totals[Measure.WAITS].total()

    def mean_wait(self) -> timedelta | None:
        waits = self.waits()
        return timedelta(seconds=self.totals[Measure.WAITED_SECONDS].total() / waits) if waits else None

    def reviewers(self) -> list[tuple[str, int]]:
        return self.totals[Measure.REVIEWERS].most_common()

    def error_rates(self) -> list[ErrorRate]:
        errors, samples = self.totals[Measure.SAMPLE_ERRORS], self.totals[Measure.SAMPLES]
        return [ErrorRate(action, errors[action], samples[action]) for action in Action]

    def samples(self) -> int:
        return self.totals[Measure.SAMPLES].total()

    def error_rate(self) -> float | None:
        return self.totals[Measure.SAMPLE_ERRORS].total() / self.samples() if self.samples() else None

    @cached_property
    def backlog(self) -> dict[str, int]:
        now = timezone.now()
        younger = {
            f"span{n}": Count("need", filter=Q(queued_at__gt=now - span)) for n, span in enumerate(SPANS.values())
        }
        return QueueItem.objects.filter(need__in=[Need.DECISION, Need.CONFIRMATION]).aggregate(
            open=Count("*"),
            overdue=Count("need", filter=Q(need=Need.DECISION, due_at__lt=now)),
            to_confirm=Count("need", filter=Q(need=Need.CONFIRMATION)),
            oldest=Min("queued_at"),
            **younger,
        )

    def volume_chart(self) -> SafeString:
        tones = {Decision.AUTO_APPROVE: Tone.SOFT, Decision.AUTO_DECLINE: Tone.BAD, Decision.ESCALATE: Tone.WARN}
        series = [
            Columns(decision.label.split()[0], self._by_day(Measure.VERDICTS, decision), tone)
            for decision, tone in tones.items()
        ]
        return self._daily_chart("The panel's verdicts by day", series)

    def automatic_chart(self) -> SafeString:
        daily = zip(*(self._by_day(Measure.VERDICTS, decision) for decision in Decision), strict=True)
        shares = [
            (approved + declined) / (approved + declined + escalated or 1) for approved, declined, escalated in daily
        ]
        percent = "{:.0%}".format
        title = "Share resolved automatically, by day"
        series = [Columns("Resolved automatically", shares)]
        return column_chart(title=title, labels=self._labels(), series=series, axis=percent, exact=percent, size=SIZE)

    def decisions_chart(self) -> SafeString:
        return self._daily_chart(
            "People's decisions by day", self._by_action(Measure.DECISIONS, "Approved", "Declined")
        )

    def overrides_chart(self) -> SafeString:
        return self._daily_chart("Overrides by day", self._by_action(Measure.OVERRIDES, "To approve", "To decline"))

    def samples_chart(self) -> SafeString:
        rates = self.error_rates()
        series = [
            Columns("Agreed", [rate.reviewed - rate.errors for rate in rates], Tone.SOFT),
            Columns("Disagreed", [rate.errors for rate in rates], Tone.BAD),
        ]
        labels = [f"{rate.verdict.status.label} automatically" for rate in rates]
        return column_chart(title="Blind reviews", labels=labels, series=series, size=(SIZE[0], 130))

    def backlog_chart(self) -> SafeString:
        younger = [0, *(self.backlog[f"span{number}"] for number in range(len(SPANS)))]
        counts = [younger[number + 1] - younger[number] for number in range(len(SPANS))]
        return column_chart(title="Open cases by age", labels=list(SPANS), series=[Columns("Cases", counts)], size=SIZE)

    def waits_chart(self) -> SafeString:
        series = [Columns("Cases", [self.totals[Measure.WAITS][span] for span in SPANS])]
        return column_chart(title="Decisions by time in the queue", labels=list(SPANS), series=series, size=SIZE)

    def _by_day(self, measure: Measure, detail: str) -> list[int]:
        return [self.daily[day, measure, detail] for day in self.days]

    def _by_action(self, measure: Measure, approved: str, declined: str) -> list[Columns]:
        return [
            Columns(approved, self._by_day(measure, Action.APPROVE), Tone.SOFT),
            Columns(declined, self._by_day(measure, Action.DECLINE), Tone.BAD),
        ]

    def _labels(self) -> list[str]:
        return [f"{day.day} {day:%b}" for day in self.days]

    def _daily_chart(self, title: str, series: list[Columns]) -> SafeString:
        return column_chart(title=title, labels=self._labels(), series=series, size=SIZE)
