"""Stated figures, and the real values that make them true."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal

# However round a figure is, "about" never stretches further than this share of it.
ABOUT = Decimal("0.05")
# "Just under" and "just over" stay within this share of the figure.
JUST = Decimal("0.1")
# "Well over" and "far below" are at least this share of the figure away from it.
WELL = Decimal("0.2")

WORDS = {
    "eq": "{}", "about": "about {}", "nearly": "nearly {}", "gt": "more than {}", "ge": "at least {}",
    "lt": "less than {}", "le": "at most {}", "just_under": "just under {}", "just_over": "just over {}",
}  # fmt: skip
OPPOSITE = {"gt": "le", "ge": "lt", "lt": "ge", "le": "gt"}


@dataclass(frozen=True, slots=True)
class Interval:
    at_least: Decimal | None = None
    more_than: Decimal | None = None
    at_most: Decimal | None = None
    less_than: Decimal | None = None

    def __contains__(self, value: Decimal | int) -> bool:
        return not (
            (self.at_least is not None and value < self.at_least)
            or (self.more_than is not None and value <= self.more_than)
            or (self.at_most is not None and value > self.at_most)
            or (self.less_than is not None and value >= self.less_than)
        )

    def __and__(self, other: "Interval") -> "Interval":
        def known(*values: Decimal | None) -> list[Decimal]:
            return [value for value in values if value is not None]

        return Interval(
            max(known(self.at_least, other.at_least), default=None),
            max(known(self.more_than, other.more_than), default=None),
            min(known(self.at_most, other.at_most), default=None),
            min(known(self.less_than, other.less_than), default=None),
        )


@dataclass(frozen=True, slots=True)
class Quantity:
    """A figure as written. `op` is a key of WORDS, or "between" with an `upper` end."""

    value: Decimal
    op: str = "eq"
    unit: str = ""
    upper: Decimal | None = None
    # The place of the last significant digit: 10,000 in "$6.23 million" and in "$450,000".
    step: Decimal = Decimal(1)
    # Whether a bound is passed by a wide margin, as in "well over".
    by_far: bool = False

    @property
    def is_point(self) -> bool:
        return self.op in ("eq", "about", "nearly")

    @property
    def interval(self) -> Interval:
        value = self.value
        slack = min(self.step / 2, value * ABOUT)
        if self.unit == "%":
            slack = min(max(slack, self.precision / 2), Decimal(2))
        match self.op:
            case "eq":
                return Interval(at_least=value, at_most=value)
            case "about":
                return Interval(at_least=value - slack, at_most=value + slack)
            case "nearly":
                return Interval(at_least=value - min(self.step, value * ABOUT), at_most=value)
            case "just_under":
                return Interval(at_least=value * (1 - JUST), less_than=value)
            case "just_over":
                return Interval(more_than=value, at_most=value * (1 + JUST))
            case "between":
                return Interval(at_least=value, at_most=self.upper)
        bound = {"gt": "more_than", "ge": "at_least", "lt": "less_than", "le": "at_most"}[self.op]
        margin = value * WELL * self.by_far
        return Interval(**{bound: value + margin if self.op == "gt" else value - margin})

    @property
    def precision(self) -> Decimal:
        """The last place written: 1 in "30" and 0.1 in "30.5"."""
        return min(self.step, Decimal(1))

    def holds(self, actual: Decimal | int) -> bool:
        return actual in self.interval

    def holds_rounded(self, actual: Decimal, place: Decimal) -> bool:
        """For a quotient, which nobody can write out exactly: an exact figure must be right to `place`."""
        return abs(actual - self.value) <= place / 2 if self.op == "eq" else self.holds(actual)

    def ends(self) -> tuple["Quantity", "Quantity"]:
        assert self.upper is not None
        low = replace(self, op="eq", upper=None)
        return low, replace(low, value=self.upper)

    def __str__(self) -> str:
        if self.upper is not None:
            return f"{figure(self.value, self.unit)} to {figure(self.upper, self.unit)}"
        return "far " * self.by_far + WORDS[self.op].format(figure(self.value, self.unit))


def figure(value: Decimal | int, unit: str = "") -> str:
    value = Decimal(value).normalize()
    if unit.isupper():
        return f"{unit} {value:,.2f}" if value == round(value, 2) else f"{unit} {value:,f}"
    return f"{value:,f}{unit}" if unit in ("", "%") else f"{value:,f} {unit.rstrip('s')}{'' if value == 1 else 's'}"


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """Local time from `start` up to, but not including, `end`."""

    start: datetime
    end: datetime

    @classmethod
    def of_days(cls, first: date, last: date) -> "Span":
        return cls(datetime.combine(first, time()), datetime.combine(last + timedelta(days=1), time()))

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        return (self.end - timedelta(microseconds=1)).date()

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def months(self) -> int:
        """How many calendar months it touches."""
        return 12 * (self.last_day.year - self.first_day.year) + self.last_day.month - self.first_day.month + 1

    def __and__(self, other: "Span") -> "Span | None":
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Span(start, end) if start < end else None

    def __str__(self) -> str:
        if self.start.time() != time() or self.end.time() != time():
            return f"from {self.start:%Y-%m-%d %H:%M} until {self.end:%Y-%m-%d %H:%M}"
        if self.start == ALL_TIME.start:
            return "at any time" if self.end == ALL_TIME.end else f"on or before {self.last_day}"
        if self.end == ALL_TIME.end:
            return f"on or after {self.first_day}"
        return f"on {self.first_day}" if self.days == 1 else f"from {self.first_day} through {self.last_day}"


ALL_TIME = Span.of_days(date(1800, 1, 1), date(2299, 12, 31))
