"""Dates, and the periods made of them. A PERIOD holds spans, and is tagged DAY where they are single days."""

import re
from calendar import day_name, month_abbr, monthrange
from datetime import date, datetime, time, timedelta
from itertools import pairwise, takewhile
from typing import NamedTuple

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import DAYS, Condition, DayOfMonth, Weekday
from sar.checker.words.quantities import ALL_TIME, Span
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
MONTHS = {name.lower(): number for number, name in enumerate(month_abbr) if name}
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "q1": 1, "q2": 2, "q3": 3, "q4": 4}
THIRDS = {"early": (1, 10), "mid": (11, 20), "late": (21, 31)}
WEEK = {"weekday": (0, 1, 2, 3, 4), "weekend": (5, 6)}
LONGEST = 1000
NOT_COUNTED = ">!NOUN|UNIT|MODIFIER|PERCENT|distinct"


class When(NamedTuple):
    """A date as it is written, perhaps without its year. With no day it is `months` long."""

    year: int | None
    month: int
    day: int | None = None
    months: int = 1


def _number(one: Token | None) -> int | None:
    return int(one.value.value) if one else None


def _when(*fields: int | None) -> Token:
    return token(T.WHEN, value=When._make((*fields, None, 1)[:3] + (fields[3:] or (1,))))


grammar.rewrite("<AUX|NOUN|HOLDER|VERB , FILLER|apiece|TOTAL+AFTER ,", 1)
grammar.rewrite("FILLER")


@grammar.rule("as_declared")
def as_declared(context: Context, _word: Token) -> Built:
    words = context.before + context.after
    names_a_transaction = any(one.has(T.NOUN) and not one.has(T.VAGUE) for one in words)
    return None if names_a_transaction and not first(words, T.FIELD, T.OCCUPATION, T.NORM) else []


grammar.rewrite("<'s own >KIND|ACCOUNT")
grammar.rewrite("currently >FIELD|a|low|medium|high|high_risk")


@grammar.rule("DATE")
def in_figures(context: Context, written: Token) -> Built:
    parts = [int(part) for part in re.split(r"[-/.]", written.value)]
    if parts[0] > 31:
        return _when(*parts)
    if len(parts) == 2 and parts[1] > 31:
        return _when(parts[1], parts[0])
    day_first = parts[0] > 12 or (context.cast.scope.day_first and parts[1] <= 12)
    month, day = reversed(parts[:2]) if day_first else parts[:2]
    year = parts[2] if len(parts) == 3 else None
    if year is not None and year < 100:
        year += 2000 if year < 70 else 1900
    return _when(year, month, day)


@grammar.rule("<!MONTH|CURRENCY the? DAY and|through|to|DASH the? DAY of? MONTH >!DAY")
def two_days_of_a_month(_: Context, _the: object, day: Token, link: Token, _again: object, *rest: Token) -> Built:
    other, _of, month = rest
    return [_when(None, MONTHS[month.word[:3]], _number(day)), link, other, month]


@grammar.rule("MONTH DAY ,? YEAR", f"MONTH DAY {NOT_COUNTED}", "<!in|for MONTH DAY")
def month_first(_: Context, month: Token, day: Token, comma: object = None, year: Token | None = None) -> Built:
    return _when(_number(year), MONTHS[month.word[:3]], _number(day)).but(word="when," if comma and year else "")


@grammar.rule("the? DAY of? MONTH ,? YEAR", "the? DAY of? MONTH")
def day_first(context: Context, _the: object, day: Token, _of: object, month: Token, *rest: Token) -> Built:
    return month_first(context, month, day, *rest)


grammar.rewrite("the month of >MONTH")
grammar.rewrite("the? calendar? year >YEAR")


@grammar.rule("MONTH of|,? YEAR", "MONTH")
def whole_month(_: Context, month: Token, _of: object = None, year: Token | None = None) -> Built:
    return _when(_number(year), MONTHS[month.word[:3]])


@grammar.rule("the? first|second|third|fourth quarter of? YEAR?", "the? q1|q2|q3|q4 quarter? of? YEAR?")
def quarter(_: Context, _the: object, which: Token, _word: object, _of: object, year: Token | None) -> Built:
    return _when(_number(year), 3 * ORDINALS[which.word] - 2, None, 3)


grammar.rule("the first|second half of YEAR")(
    lambda _, _the, which, _half, _of, year: _when(_number(year), 6 * ORDINALS[which.word] - 5, None, 6)
)


@grammar.rule("the first NUMBER month of YEAR")
def first_months(_: Context, _the: Token, _first: Token, count: Token, *rest: Token) -> Built:
    return _when(_number(rest[-1]), 1, None, _number(count))


@grammar.rule(f"<in|since|customer_since|born_on|later|earlier|for YEAR {NOT_COUNTED}")
def whole_year(_: Context, year: Token) -> Built:
    return _when(_number(year), 1, None, 12)


@grammar.rule("WHEN ,? and|through|to|,|or the? DAY ,? YEAR", f"WHEN ,? and|through|to|,|or the? DAY {NOT_COUNTED}")
def same_month(_: Context, when: Token, comma: Token, link: Token, _the: object, day: Token, *year: Token) -> Built:
    if when.value.day is None or when.value.year:
        return None
    other = _when(_number(year[-1]) if year else None, when.value.month, _number(day)).but(word="when," * bool(year))
    return [when, comma, link, other.but(start=day.start, end=(day, *year)[-1].end)]


@grammar.rule("WHEN WHEN")
def hyphenated_months(_: Context, start: Token, end: Token) -> Built:
    is_a_pair = not (start.value.day or end.value.day) and end.start == start.end + 1
    return [start, token(T.PREPOSITION, word="through"), end] if is_a_pair else None


def _year(context: Context, when: When) -> int | None:
    """That of the date which this one is listed with, or else the only one possible."""
    run = takewhile(lambda one: one.has(T.WHEN, T.LINK) or one.word in ("to", "through", "until"), context.after)
    if later := next((one.value for one in run if one.has(T.WHEN) and one.value.year), None):
        return int(later.year - (later.month < when.month))
    earlier = (one.value[0].first_day.year for one in reversed(context.before) if one.has(T.PERIOD))
    possible = context.cast.years_of(when.month)
    return possible[0] if len(possible) == 1 else next(earlier, None)


@grammar.rule("WHEN")
def with_its_year(context: Context, written: Token) -> Built:
    when = written.value
    year = when.year or _year(context, when)
    # With no review period it is the latest, though not surely enough to contradict.
    latest = 0 if context.cast.scope.period else max(context.cast.years_of(when.month), default=0)
    try:
        start = date(year or latest, when.month, when.day or 1)
        last_month = when.month + when.months - 1
        end = start if when.day else date(start.year, last_month, monthrange(start.year, last_month)[1])
        span = Span.of_days(start, end)
    except (ValueError, OverflowError):
        return token(T.UNKNOWN)
    tags = [tag for tag, applies in ((T.DAY, when.day), (T.LOOSE, not year)) if applies]
    return token(T.PERIOD, *tags, value=(span,), word="dated," if written.word else "dated")


@grammar.rule("<dated, , >VERB|AUX|NOUN|MODIFIER|that|from|to|in|at|by|via|into|through|for|of")
def after_a_year(context: Context, _comma: Token) -> Built:
    """The comma that sets off a year parts nothing, unless it also closes an aside on the subject."""
    opened = any(one.has(T.NOUN) and mark.word == "," for one, mark in pairwise(context.before))
    has_no_verb = not first(context.before, T.VERB, T.AUX)
    return None if opened and has_no_verb and context.after[0].has(T.VERB, T.AUX) else []


@grammar.rule("<on|,|and the? DAY >!NOUN|UNIT|MODIFIER|of|PICK")
def day_of_that_month(context: Context, _the: object, day: Token) -> Built:
    """ "In July, on the 7th and the 14th"."""
    named = first(reversed(context.before), T.PERIOD)
    if not named or day.has(T.NUMBER, T.PERIOD) or named.value[0].months > 1:
        return None
    month = named.value[0].first_day
    return with_its_year(context, _when(month.year, month.month, _number(day)))


@grammar.rule("NUMBER consecutive day ,? since PERIOD+DAY")
def run_of_days(_: Context, count: Token, *rest: Token) -> Built:
    """ "Three consecutive days beginning March 2" end on March 4."""
    start, days = rest[-1].value[0].first_day, min(int(count.value.value), LONGEST)
    run = token(T.PERIOD, value=(Span.of_days(start, start + timedelta(days - 1)),))
    return [count, *rest[:2], run] if rest[-2].has(T.ENDPOINT) and count.value.op == "eq" and days else None


@grammar.rule("WEEKDAY ,? PERIOD+DAY")
def on_its_weekday(_: Context, weekday: Token, _comma: object, day: Token) -> Built:
    return day if day_name[day.value[0].first_day.weekday()].lower() == weekday.word else None


@grammar.rule("on|over a|the? WEEKDAY")
def on_weekdays(_: Context, _on: Token, _a: object, days: Token) -> Built:
    names = [name.lower() for name in day_name]
    numbers = WEEK.get(days.word) or (names.index(days.word.removesuffix("s")),)
    habit = [T.MANY] if days.word.endswith("s") else []
    return token(T.CONDITION, *habit, value=(Condition("weekday", (Weekday(numbers),), f"on {days.word}"),))


@grammar.rule("on the DAY of >PER")
def day_of_each_month(_: Context, _on: Token, _the: Token, day: Token, _of: Token) -> Built:
    number = int(day.value.value)
    return token(T.CONDITION, value=(Condition("day", (DayOfMonth(number),), f"on day {number} of a month"),))


@grammar.rule("the week of PERIOD+DAY")
def week_of(_: Context, _the: Token, _week: Token, _of: Token, day: Token) -> Built:
    """From the day named to the end of its calendar week."""
    start = day.value[0].first_day
    return token(T.PERIOD, T.LOOSE, value=(Span.of_days(start, start + timedelta(6 - start.isoweekday() % 7)),))


def _days_of(month: Token, start: int, end: int) -> Token | None:
    (span,) = month.value
    if not 28 <= span.days <= 31:
        return None
    days = span.first_day.replace(day=start), span.first_day.replace(day=min(end, span.days))
    return token(T.PERIOD, T.LOOSE, value=(Span.of_days(*days),))


@grammar.rule("early|mid|late PERIOD")
def third_of_a_month(_: Context, part: Token, month: Token) -> Built:
    return _days_of(month, *THIRDS[part.word])


@grammar.rule("the first|second|third|last NUMBER? week|day|half of PERIOD")
def part_of_a_month(_: Context, _the: Token, which: Token, count: Token | None, unit: Token, *rest: Token) -> Built:
    days = (_number(count) or 1) * {"week": 7, "day": 1, "half": 15}[unit.word]
    start = rest[-1].value[0].days - days + 1 if which.word == "last" else (ORDINALS[which.word] - 1) * days + 1
    end = 31 if start > 15 and unit.word == "half" else start + days - 1
    return _days_of(rest[-1], start, end) if 0 < start <= 28 else None


@grammar.rule("<in|over|for the NUMBER? day|week|month ORDER PERIOD")
def next_to(_: Context, _the: Token, count: Token | None, unit: Token, side: Token, period: Token) -> Built:
    """ "In the three weeks before April 20"."""
    length, (span,) = timedelta(min(_number(count) or 1, LONGEST) * DAYS[unit.word]), period.value
    if not (count or unit.has(T.ONE)) or (unit.word == "day" and not count):
        return None
    beside = Span(span.end, span.end + length) if side.word == "later" else Span(span.start - length, span.start)
    return token(T.PERIOD, T.LOOSE, value=(beside,))


@grammar.rule("at|near the end|since|start of PERIOD")
def end_of_a_month(_: Context, _at: Token, _the: Token, part: Token, _of: Token, month: Token) -> Built:
    return _days_of(month, *THIRDS["late" if part.word == "end" else "early"])


grammar.rewrite("PERIOD 's >NOUN|MODIFIER|PICK", token(T.DETERMINER, T.THE, word="the"), 0)
grammar.rewrite("<UNIT+LENGTH reviewed")
grammar.rewrite("back >in|on >PERIOD")
grammar.rewrite("the end of >PERIOD")
grammar.rewrite("<!followed|VERB by >PERIOD >!NOUN|MODIFIER", token(T.PREPOSITION, word="through"))
grammar.rewrite("over >PERIOD", token(T.PREPOSITION, word="in"))
grammar.rewrite("the period since PERIOD and until PERIOD", 3, token(T.PREPOSITION, word="through"), 6)
grammar.rewrite("in|for the period ending|ended|last|until >PERIOD", token(T.PREPOSITION, word="through"))
grammar.rewrite("in|for|over? the period|review_period of|from? >PERIOD|between", token(T.PREPOSITION, word="in"))
grammar.rewrite("in >between")


@grammar.rule("between PERIOD ,? and PERIOD", "from? PERIOD ,? through|to|until PERIOD")
def from_one_to_another(_: Context, word: Token | None, start: Token, _comma: object, _to: Token, end: Token) -> Built:
    span = Span(start.value[0].start, end.value[0].end)
    tags = (start.tags | end.tags) & {T.LOOSE} | ({T.BETWEEN} if word and word.word == "between" else set())
    return token(T.PERIOD, T.RANGE, *tags, value=(span,), word=end.word) if span.start < span.end else token(T.UNKNOWN)


grammar.rule("from? PERIOD DASH PERIOD")(
    lambda context, _from, start, dash, end: from_one_to_another(context, None, start, None, dash, end)
)


@grammar.rule(
    "in|for|over|within|across the|these review_period|period",
    "<NOUN of the review_period",
    "in the review >!REPORTS|of",
)
def review_period(context: Context, within: Token, _the: Token, word: Token) -> Built:
    days = context.cast.scope.period
    span = Span.of_days(*days) if days else ALL_TIME
    tags = within.tags & {T.THROUGHOUT} | (_the.tags & {T.THESE} if word.word == "period" else set())
    return token(T.PERIOD, *tags, value=(span,))


@grammar.rule("<!each|of over|in the NUMBER month >!ORDER|of|PERIOD|between|from|ending|until|since|NOUN|UNIT")
def months_reviewed(context: Context, within: Token, the: Token, count: Token, word: Token) -> Built:
    """ "Over the five months" is the whole review, if it has so many."""
    days = context.cast.scope.period or [row.occurred_at.date() for row in context.cast.main.rows]
    is_whole = days and count.value.holds(Span.of_days(days[0], days[-1]).months)
    return review_period(context, within, the, word) if is_whole and not first(context.before, T.PERIOD) else None


@grammar.rule("in|over that|the same? period|month|time")
def same_period(_: Context, _in: Token, that: Token, same: Token | None, _word: Token) -> Built:
    return token(T.PERIOD, T.THESE, T.LOOSE, value=(ALL_TIME,)) if same or that.word == "that" else None


@grammar.rule("PERIOD+DAY ,? at TIME am|pm? utc?")
def time_of_day(context: Context, day: Token, _comma: object, _at: Token, clock: Token, *rest: Token | None) -> Built:
    hour, minute = map(int, clock.value.split(":")[:2])
    half, utc = rest
    hour = hour % 12 + 12 * (half.word == "pm") if half else hour
    if hour > 23 or minute > 59 or (utc and context.cast.scope.time_zone != "UTC"):
        return None
    moment = datetime.combine(day.value[0].first_day, time(hour, minute))
    return day.but(value=(Span(moment, moment + timedelta(minutes=1)),))


grammar.rewrite("<and again on|in PERIOD", 1, 2, token(T.EACH))
grammar.rewrite("<PERIOD alone")
grammar.rule("<THROUGHOUT PERIOD")(lambda _, period: period.but(T.THROUGHOUT))
