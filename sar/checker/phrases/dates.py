"""The grammar of days and months. A PERIOD's value is a tuple of spans: several for a list of dates."""

import re
from calendar import monthrange
from datetime import date

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.quantities import ALL_TIME, Span
from sar.checker.words.tokens import K, Token

DATES = Grammar()
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
DAY = "NUMBER.day|TERM.day"
UP_TO = "to|PREP.through|until|till|–|—|-"
# A bare number is a day only where no noun follows it: "March 3 and 7, 2026", but not "March 3 and 7 wires".
DAY_ENDS = ">!NOUN|UNIT|MEASURE|CURRENCY|MONEY|TERM.distinct|TERM.percent|MONTH|PREP.of|AUX|VERB|BOUND"


def _month(token: Token) -> int:
    return MONTHS.index(token.word[:3]) + 1


def year_of(context: Context, stated: Token | None, month: int) -> int | None:
    """The year stated, else the nearest in the sentence, looking ahead first, else the only possible one."""
    for token in (stated, *context.after, *reversed(context.before)):
        if token and token.isa(K.NUMBER, "year"):
            return int(token.value.value)
        if token and token.isa(K.PERIOD, "dated"):
            return token.value[0].last_day.year
    return context.subject.year_of(month)


def period_of(first: date, last: date, *tags: str) -> Built:
    if not ALL_TIME.first_day < first <= last < ALL_TIME.last_day:
        return phrase(K.UNKNOWN)
    return phrase(K.PERIOD, *tags, *["day"] * (first == last), value=(Span.of_days(first, last),))


def _day(year: int | None, month: int, day: int, *, dated: bool) -> Built:
    try:
        found = date(year or 0, month, day)
    except ValueError:
        return phrase(K.UNKNOWN)
    return period_of(found, found, "days", *["dated"] * dated)


def months_of(year: int | None, first: int, last: int, *, dated: bool) -> Built:
    if year is None or not 1 <= first <= last <= 12:
        return phrase(K.UNKNOWN)
    return period_of(date(year, first, 1), date(year, last, monthrange(year, last)[1]), *["dated"] * dated)


@DATES.rule("<NUMBER|TERM.distinct|TERM.consecutive|the TERM.dates")
def days_counted(_: Context, words: Token) -> Built:
    """In "on two dates from March 1", nothing dates from anything."""
    noun, *_rest, prep = words.word.split()
    unit = words.but(kind=K.UNIT, tags={"day", "time", "many" if noun == "dates" else "one"}, word=noun)
    return [unit, phrase(K.PREP, prep, value=prep, at=words).but(word=prep)] if noun.startswith("date") else None


@DATES.rule("TERM.date")
def numeric_date(context: Context, token: Token) -> Built:
    parts = re.split(r"[-/.]", token.value)
    if len(parts[0]) == 4:
        return _day(int(parts[0]), int(parts[1]), int(parts[2]), dated=True)
    month, day, *rest = map(int, parts)
    if len(parts[1]) == 4:
        return months_of(day, month, month, dated=True)
    if context.subject.scope.day_first or month > 12 or "." in token.value:
        month, day = day, month
    if not rest:
        return _day(year_of(context, None, month), month, day, dated=False)
    year = rest[0] if len(parts[2]) == 4 else rest[0] + (2000 if rest[0] < 69 else 1900)
    return _day(year, month, day, dated=True)


@DATES.rule(f"<!MONTH|CURRENCY the? {DAY} of? MONTH ,? NUMBER.year")
def day_month_year(context: Context, _the: Token, day: Token, _of: Token, month: Token, _: Token, year: Token) -> Built:
    return _day(year_of(context, year, _month(month)), _month(month), int(day.value.value), dated=True)


@DATES.rule(f"MONTH the? {DAY} ,? NUMBER.year")
def month_day_year(context: Context, month: Token, _the: Token, day: Token, _: Token, year: Token | None) -> Built:
    return _day(year_of(context, year, _month(month)), _month(month), int(day.value.value), dated=year is not None)


@DATES.rule(f"<!MONTH|CURRENCY the? {DAY} of? MONTH")
def day_month(context: Context, the: Token, day: Token, _of: Token, month: Token) -> Built:
    return month_day_year(context, month, the, day, the, None)


@DATES.rule(f"MONTH the? {DAY} >!NOUN.many|UNIT")
def month_day(context: Context, month: Token, the: Token, day: Token) -> Built:
    return month_day_year(context, month, the, day, the, None)


@DATES.rule(f"PERIOD.day {UP_TO}|and|, and? the? {DAY} {DAY_ENDS}")
def later_day_of_the_month(_: Context, known: Token, link: Token, conjunction: Token, _the: Token, day: Token) -> Built:
    if known.has("dated") and day.kind is K.NUMBER:
        return None
    return [known, link, *filter(None, [conjunction]), in_same_month(known, day)]


@DATES.rule(f"<!CURRENCY {DAY} {UP_TO}|and|, PERIOD.day", f"<!CURRENCY {DAY} , PERIOD.day")
def earlier_day_of_the_month(context: Context, day: Token, link: Token, known: Token) -> Built:
    leads = context.before and (context.before[-1].kind is K.PREP or context.before[-1].word in (",", "the"))
    return [in_same_month(known, day), link, known] if leads else None


def in_same_month(known: Token, day: Token) -> Token:
    month = known.value[0].first_day
    built = _day(month.year, month.month, int(day.value.value), dated=False)
    assert isinstance(built, Token)
    return built.but(start=day.start, end=day.end)


@DATES.rule("PERIOD.day ,|of? NUMBER.year")
def trailing_year(_: Context, day: Token, _comma: Token, year: Token) -> Built:
    return day.but("dated") if day.value[0].first_day.year == year.value.value and not day.has("dated") else None


@DATES.rule("TERM.weekday ,? PERIOD.day")
def named_weekday(_: Context, weekday: Token, _comma: Token, day: Token) -> Built:
    return day if WEEKDAYS[day.value[0].first_day.weekday()] == weekday.word[:3] else None


@DATES.rule("MONTH >MONTH")
def hyphenated_months(context: Context, month: Token) -> Built:
    return [month, phrase(K.PREP, "to", at=month).but(word="to")] if context.after[0].start == month.end + 1 else None


@DATES.rule("MONTH ,|of? NUMBER.year")
def month_of_year(context: Context, month: Token, _: Token | None = None, year: Token | None = None) -> Built:
    return months_of(year_of(context, year, _month(month)), _month(month), _month(month), dated=year is not None)


DATES.rule("MONTH")(month_of_year)
