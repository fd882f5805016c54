"""The days that the dashboard and the monthly report cover, in the institution's time zone."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Self

from django import forms
from django.utils import timezone
from django.utils.http import urlencode

from review.queue.filters import DayField, Filter

RECENT_DAYS = (7, 30, 90)
USUAL_DAYS = 30
MONTHS_OFFERED = 36


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @classmethod
    def month_of(cls, day: date) -> Self:
        return cls(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))

    @classmethod
    def recent(cls, days: int) -> Self:
        return cls(timezone.localdate() - timedelta(days - 1), timezone.localdate())

    def __str__(self) -> str:
        if self.is_month:
            return f"{self.first:%B %Y}"
        return " to ".join(f"{day.day} {day:%b %Y}" for day in sorted({self.first, self.last}))

    @property
    def is_month(self) -> bool:
        return self == self.month_of(self.first)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def start(self) -> datetime:
        return timezone.make_aware(datetime.combine(self.first, time()))

    @property
    def end(self) -> datetime:
        """The first moment after it."""
        return timezone.make_aware(datetime.combine(self.last + timedelta(1), time()))

    @property
    def query(self) -> str:
        return urlencode({"since": self.first.isoformat(), "until": self.last.isoformat()})

    def lookups(self, column: str) -> dict[str, datetime]:
        return {f"{column}__gte": self.start, f"{column}__lt": self.end}


def recent_months() -> list[Period]:
    months = [Period.month_of(timezone.localdate())]
    while len(months) < MONTHS_OFFERED:
        months.append(Period.month_of(months[-1].first - timedelta(1)))
    return months


class PeriodFilter(Filter):
    """A calendar month, a range of days, or so many days up to today."""

    since = DayField("From")
    until = DayField("To")
    month = DayField("Month", formats=["%Y-%m"])
    days = forms.IntegerField(min_value=1, max_value=3_660, required=False)

    def clean(self) -> dict[str, Any]:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and since.date() > (until.date() if until else timezone.localdate()):
            self.add_error("since", "This is after the period's last day.")
        return self.cleaned_data

    @property
    def period(self) -> Period:
        since, until, month = (self.value(name) for name in ("since", "until", "month"))
        if self.errors:
            return Period.recent(USUAL_DAYS)
        if month:
            return Period.month_of(month.date())
        last = until.date() if until else timezone.localdate()
        return Period(since.date() if since else last - timedelta((self.value("days") or USUAL_DAYS) - 1), last)
