"""The grammar of periods and times of day, which are built from days and months."""

from datetime import datetime, time, timedelta

from sar.checker.phrases.dates import UP_TO, in_same_month, months_of, period_of, year_of
from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.proof.facts import Fact
from sar.checker.words.quantities import ALL_TIME, Span
from sar.checker.words.tokens import K, Token, first

PERIODS = Grammar()
ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
ORDINAL = "|".join(ORDINALS)


@PERIODS.rule(f"the? {ORDINAL} TERM.quarter|half of? NUMBER.year?", "the? last|final TERM.quarter|half of NUMBER.year")
def part_of_year(context: Context, _the: Token, ordinal: Token, part: Token, _of: Token, year: Token | None) -> Built:
    length = 6 if part.word == "half" else 3
    if _of and not year:
        return None
    last = ORDINALS[ordinal.word] * length if ordinal.word in ORDINALS else 12
    return months_of(year_of(context, year, last), last - length + 1, last, dated=year is not None)


@PERIODS.rule("q1|q2|q3|q4|1q|2q|3q|4q of? NUMBER.year?")
def short_quarter(context: Context, quarter: Token, _of: Token, year: Token | None) -> Built:
    last = int(quarter.word.strip("q")) * 3
    return months_of(year_of(context, year, last), last - 2, last, dated=year is not None)


@PERIODS.rule("<PREP|DET|ORDER|TERM.year|TERM.dates|TERM.possessive NUMBER.year >!UNIT|CURRENCY|TERM.percent")
def whole_year(context: Context, year: Token) -> Built:
    return months_of(year_of(context, year, 1), 1, 12, dated=True)


@PERIODS.rule("the? TERM.whole|single? UNIT.month|TERM.year of? PERIOD")
def named_unit(*matched: Token) -> Built:
    return matched[-1]


@PERIODS.rule("the? first|last|final|opening|closing NUMBER? UNIT.time of PERIOD")
def end_of_a_period(_: Context, _the: Token, end: Token, count: Token | None, unit: Token, *rest: Token) -> Built:
    """ "The first two months of 2026", "the last week of March"."""
    span, length = rest[-1].value[0], int(count.value.value) if count else 1
    opening = end.word in ("first", "opening")
    if not unit.has("day", "week", "month") or not 0 < length <= span.days:
        return None
    if unit.has("month"):
        low = span.first_day.month if opening else span.last_day.month - length + 1
        whole = span.start.day == span.end.day == 1 and span.first_day.year == span.last_day.year
        return months_of(span.first_day.year, low, low + length - 1, dated=True) if whole else None
    days = timedelta(days=length * (7 if unit.has("week") else 1) - 1)
    return (
        period_of(span.first_day, span.first_day + days) if opening else period_of(span.last_day - days, span.last_day)
    )


@PERIODS.rule("the? first|second|latter half of PERIOD", "early|late PERIOD")
def part_of_a_month(_: Context, *matched: Token) -> Built:
    """The first half ends on the 15th."""
    span, opening = matched[-1].value[0], any(token and token.word in ("first", "early") for token in matched)
    if not 28 <= span.days <= 31 or span.start.day != 1:
        return phrase(K.UNKNOWN)
    middle = span.first_day.replace(day=15)
    return period_of(span.first_day, middle) if opening else period_of(middle + timedelta(days=1), span.last_day)


@PERIODS.rule("the UNIT.week of|PREP.since PERIOD.day")
def week(_: Context, _the: Token, _week: Token, _of: Token, day: Token) -> Built:
    return period_of(day.value[0].first_day, day.value[0].first_day + timedelta(days=6))


@PERIODS.rule("the? TERM.edge of PERIOD")
def edge(context: Context, _the: Token, which: Token, _of: Token, period: Token) -> Built:
    """ "The end of March" bounds a period well enough, but it is no date."""
    bounding = context.before and context.before[-1].word in ("from", "between", "and", "to", "through", "until", "by")
    day = period.value[0].last_day if which.word in ("end", "close") else period.value[0].first_day
    return period_of(day, day, "dated") if bounding else None


@PERIODS.rule("<PREP the TERM.day >!of|MONTH|NOUN|UNIT|MEASURE")
def day_of_the_month_named(context: Context, _the: Token, day: Token) -> Built:
    periods = [token for token in context.before if token.kind is K.PERIOD]
    span = periods[-1].value[0] if periods else None
    return (
        in_same_month(periods[-1], day)
        if span and span.first_day.replace(day=1) == span.last_day.replace(day=1)
        else None
    )


PERIODS.drop("<between the dates|months of >PERIOD")
PERIODS.drop("<PERIOD ,? and? continuing|running >PREP.through|until|to", "<PERIOD ,? and >PREP.through|until")


@PERIODS.rule(
    "between the? PERIOD ,? and PERIOD",
    "PREP.since the? PERIOD ,? and ending|ended|PREP.until on? PERIOD",
    f"from|PREP.since? the? PERIOD ,? {UP_TO}|PREP.until PERIOD",
)
def date_range(context: Context, *matched: Token) -> Built:
    opening, low, high = matched[0], matched[2], matched[-1]
    first, last = low.value[0].first_day, high.value[0].last_day
    if first > last and not low.has("dated") and (first.month, first.day) != (2, 29):
        first = first.replace(year=first.year - 1)
    period = period_of(first, last, "range", "dated", *(low.tags & high.tags & {"days"}))
    assert isinstance(period, Token)
    # "Starting on Monday and continuing through Friday, …" only sets the scene.
    exact = context.before or any(token and token.word.startswith("end") for token in matched)
    return period.but(*opening.tags & {"endpoint"} if exact else (), prep="in") if opening else period


PERIODS.drop("<PERIOD , >PERIOD.range|MEASURE.after")


@PERIODS.rule("DET? NUMBER UNIT.time TERM.period? of|spanning|running|,? PERIOD.range")
def measured_period(
    context: Context, _det: Token, count: Token, unit: Token, _word: Token, _of: Token, period: Token
) -> Built:
    """ "The 10 days from March 1 through March 10" must be ten days long."""
    lasting = (
        _of
        and _of.word == ","
        and any(token.has("in", "within") or token.word == "over" for token in context.before[-1:])
    )
    if not (_word or lasting or (_det and _det.has("the"))):
        return None
    return (
        period.but(drop=["endpoint"], prep=None)
        if count.value.value in _lengths(period.value[0], unit)
        else phrase(K.UNKNOWN)
    )


@PERIODS.rule("the|DET.a NUMBER UNIT.time TERM.period? PREP.until|ended|PREP.since on? PERIOD")
def period_by_length(
    _: Context, _det: Token, count: Token, unit: Token, _word: Token, side: Token, _on: Token, known: Token
) -> Built:
    if not 0 < count.value.value < 1000 or not unit.has("day", "month"):
        return None
    span, length = known.value[0], int(count.value.value)
    if unit.has("month"):
        last = span.last_day
        whole = not side.has("since") and span.end.day == 1
        return months_of(last.year, last.month - length + 1, last.month, dated=True) if whole else None
    days = timedelta(days=length - 1)
    return (
        period_of(span.first_day, span.first_day + days)
        if side.has("since")
        else period_of(span.last_day - days, span.last_day)
    )


@PERIODS.rule("the TERM.quarter|UNIT.month PREP.until|ended on? PERIOD.day")
def quarter_ended(_: Context, _the: Token, unit: Token, _ended: Token, _on: Token, day: Token) -> Built:
    last = day.value[0].last_day
    whole = day.value[0].end.day == 1
    return months_of(last.year, last.month - 2 * unit.has("quarter"), last.month, dated=True) if whole else None


def _lengths(span: Span, unit: Token) -> set[float]:
    if unit.has("month"):
        return {round(span.days / 30.4)}
    return {span.days / 7} if unit.has("week") else {span.days, span.days - 1} if unit.has("day") else set()


@PERIODS.rule("DET? TERM.review ,|(? of|covering|spanning|running? PERIOD )?")
def stated_review_period(context: Context, *matched: Token) -> Token:
    period = matched[-2].but("review", drop=["endpoint"], prep=None)
    return period.but(asides=(Fact("review_period", period.value[0]),)) if context.subject.scope.period else period


@PERIODS.rule("DET? SOURCE ,? which|that? covered|covering|spanning|spanned PERIOD ,? >VERB")
def review_of_a_period(context: Context, _det: Token, source: Token, *matched: Token) -> Built:
    return [stated_review_period(context, *matched).but(prep="in"), source]


PERIODS.read_as(K.TERM, "period", "<that|this time")
PERIODS.drop("the months|days|dates of? >PERIOD")
PERIODS.rule("cover|covered DET.the TERM.period >PERIOD|from|of")(
    lambda context, verb, *_: (
        verb.but(kind=K.VERB, tags={"have", "span"}, value="have") if first(context.before, K.NOUN, "many") else None
    )
)
PERIODS.rule("<!DET|NUMBER|UNIT|PREP span|stretch >PERIOD|from|NUMBER|MONEY")(
    lambda _, verb: verb.but(kind=K.VERB, tags={"have", "span"}, value="have")
)


@PERIODS.rule("DET? TERM.period of|covering|spanning|running? PERIOD", "the? PERIOD TERM.period|TERM.review")
def worded_period(_: Context, *matched: Token) -> Built:
    return next(token for token in matched if token and token.kind is K.PERIOD).but(drop=["endpoint"], prep=None)


@PERIODS.rule("DET|that? TERM.same? TERM.whole? TERM.review|TERM.period|UNIT.month|TERM.quarter")
def period_referred_to(context: Context, det: Token | None, same: Token | None, _: Token, word: Token) -> Built:
    if word.has("review"):
        period = context.subject.scope.period
        return phrase(K.PERIOD, "review", value=(Span.of_days(*period) if period else ALL_TIME,))
    if not det or det.has("a", "any") or not word.has("period", "one", "quarter"):
        return None
    # The span is filled in from the last period mentioned.
    return phrase(K.PERIOD, "same", *(word.tags & {"month", "quarter"}), value=()).but(det=None if same else det.value)


# A period that begins on a day says nothing of any row on that day.
PERIODS.rule("<PERIOD.same|PERIOD.review PREP.endpoint")(lambda _, word: word.but(drop=["endpoint"]))


@PERIODS.rule("from PERIOD TERM.onward")
def onward(_: Context, _from: Token, period: Token, _onward: Token) -> Built:
    return period.but(prep="since")


@PERIODS.rule("TERM.time TERM.meridiem? TERM.zone?")
def time_of_day(context: Context, clock: Token, meridiem: Token | None, zone: Token | None) -> Built:
    """A TIME is a span on the first day of ALL_TIME, to be laid over a date."""
    hour, minute, *seconds = map(int, clock.value.split(":"))
    if meridiem:
        hour = hour % 12 + 12 * (meridiem.word == "pm") if hour <= 12 else 99
    if hour > 23 or max(minute, *seconds, 0) > 59 or (zone and context.subject.scope.time_zone != "UTC"):
        return phrase(K.UNKNOWN)
    start = datetime.combine(ALL_TIME.first_day, time(hour, minute, *seconds[:1]))  # type: ignore[arg-type]
    return phrase(K.TIME, value=Span(start, start + timedelta(seconds=1 if seconds else 60)))


@PERIODS.rule(f"between|from TIME and|{UP_TO} TIME")
def time_range(_: Context, _from: Token, low: Token, _to: Token, high: Token) -> Built:
    return phrase(K.TIME, value=Span(low.value.start, high.value.end)) if low.value < high.value else None


@PERIODS.rule("PERIOD.day ,? at? TIME", "at? TIME ,? on? PERIOD.day")
def moment(_: Context, *matched: Token) -> Built:
    day, clock = (next(token for token in matched if token and token.kind is kind) for kind in (K.PERIOD, K.TIME))
    shift = day.value[0].start - ALL_TIME.start
    return day.but(value=(Span(clock.value.start + shift, clock.value.end + shift),))


@PERIODS.rule("TERM.dates >PERIOD")
def dates_from(context: Context, words: Token) -> Built:
    if first(context.before, K.NOUN, "many") and " back " in words.word:
        return phrase(K.MEASURE, "first", "verb", value="first")
    return (
        phrase(K.AUX, "be", value="be") if first(context.before, K.NOUN) else phrase(K.FIELD, "opened", value="opened")
    )


PERIODS.read_as(K.VERB, "have", "<PERIOD ,? brought")
PERIODS.read_as(K.AUX, "be", "<PERIOD marked|marks >DET")
PERIODS.drop(
    "<PERIOD AUX.be when",
    "<PERIOD AUX.be|marks|marked the UNIT.day on? which|when|that",
    "<PERIOD AUX.be PERIOD.same in? which|when",
)
PERIODS.rule("<PERIOD ,? when|on which?")(
    lambda _, _comma, word, which: phrase(K.LINK, "which") if which or word.word == "when" else None
)


PERIODS.rule("<AUX.be not PREP.until >PERIOD")(
    lambda context, *_: phrase(K.PREP, "on", value="on") if first(context.after, K.MEASURE, "first") else None
)


@PERIODS.rule("<PERIOD.days , >PREP|AUX|VERB|MEASURE.verb")
def comma_after_the_year(context: Context, _: Token) -> Built:
    """In "wires sent on March 3, 2026, totaled", the comma only closes the date."""
    before, after = context.before, context.after
    goes_on = after[0].kind is not K.PREP or any(t.kind in (K.SELF, K.PARTY) or t.has("kind") for t in after[1:3])
    in_subject = first(before, K.NOUN) or first(before, K.TERM, "percent")
    sole = any(token.word in ("just", "only", "single") for token in before)
    return (
        [] if goes_on and in_subject and not (first(before, K.LINK) or sole or after[0].word.endswith("ing")) else None
    )


PERIODS.drop("<PERIOD , >TERM.alone")


@PERIODS.rule("the PERIOD.day , >NOUN|SOURCE")
def date_before_noun(_: Context, the: Token, day: Token, _comma: Token) -> Built:
    return [the, day]


@PERIODS.rule("ORDER >PERIOD")
def before_or_after_a_date(context: Context, order: Token) -> Built:
    dated_noun = len(context.after) > 1 and context.after[1].kind is K.NOUN
    return None if dated_noun else phrase(K.PREP, value="after" if order.has("later") else "before")
