"""What a clause takes for granted beside its claim. Where that fails, the sentence is unverified."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from sar.checker.clauses.shape import Shape
from sar.checker.proof import claims, ranging
from sar.checker.proof.claims import Finding, in_doubt
from sar.checker.proof.conditions import during
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import ALL_TIME, Quantity, Span
from sar.checker.words.tokens import T, Token

# So many in a row make "monthly payments", where no dates are given.
A_HABIT = 3
MONTH = timedelta(31)


def taken_for_granted(shape: Shape, selection: Selection) -> Iterator[Finding]:
    yield from in_doubt(list(_ends(shape, selection)), "it did not begin or end then")
    if shape.has(T.NO, T.NOT):
        return
    if period := shape.has(T.THROUGHOUT, *([T.PERIOD] if shape.has(T.EVERY) else [])):
        yield from in_doubt(list(_throughout(period, selection)), "it was not so throughout")
    if not (shape.quantifier or shape.has(T.MONEY, T.NUMBER, T.UNIT) or shape.parent):
        yield from in_doubt(list(_lasts(shape, selection)), "it did not go on for so long")
    is_counted = any(one.has(T.LENGTH) for one in shape.units)
    if (per := shape.has(T.PER)) and not per.has(T.SOME) and not shape.has(T.PICK) and not is_counted:
        yield from in_doubt(
            [_in_each(shape, per, selection), *_alike(shape, selection)], f"it was not so each {per.word}"
        )
    if shape.has(T.EVERY):
        yield from in_doubt(_alike(shape, selection), "it was not so each time")
    if any(one.word == "among_others" for one in shape.all(T.SOME)):
        yield claims.distinct(selection.without("party", "amount"), "party", Quantity(Decimal(2), "ge"))
    yield from _one_for_each(shape, selection)
    yield from _passed_on(shape, selection)


def _ends(shape: Shape, selection: Selection) -> Iterator[Finding]:
    """ "Beginning on March 2" and "ran from March 2 to 9" name the days of rows."""
    yield from (claims.exists(selection.where(during(one.value[0]))) for one in shape.all(T.ENDPOINT))
    for period in shape.all(T.PERIOD):
        if period.has(T.RANGE) and shape.verb_is(T.SPAN, T.RANGE) and shape.at(period) == shape.at(shape.verb) + 1:
            for end, day in (("first", period.value[0].first_day), ("last", period.value[0].last_day)):
                yield ranging.extreme(selection.without("time"), [during(Span.of_days(day, day))], end)


def _activity(selection: Selection) -> list[Span]:
    rows = selection.subject.rows
    return [Span.of_days(rows[0].occurred_at.date(), rows[-1].occurred_at.date())] if rows else []


def _throughout(period: Token, selection: Selection) -> Iterator[Finding]:
    """There is a row in the first third of the period, and one in the last."""
    for span in _activity(selection) if period.value == (ALL_TIME,) else period.value:
        third = min((span.end - span.start) / 3, MONTH)
        for part in (replace(span, end=span.start + third), replace(span, start=span.end - third)):
            yield claims.exists(selection.where(during(Span.of_days(part.first_day, part.last_day))))


def _lasts(shape: Shape, selection: Selection) -> Iterator[Finding]:
    """With no figure, "was paid until May" and "from March to May" say how long it went on."""
    for period in shape.all(T.PERIOD):
        span = period.value[0]
        if period.has(T.RANGE) and not period.has(T.BETWEEN):
            yield from _throughout(period, selection)
        elif period.has(T.OPEN) and period.word in ("until", "through"):
            yield claims.exists(selection.where(during(replace(span, start=span.end - MONTH))))
            if period.word == "until":
                yield claims.absent(selection.without("time").where(during(Span(span.end, ALL_TIME.end))))
        elif period.has(T.OPEN) and period.word == "since" and shape.verb and shape.verb.word.endswith("ing"):
            yield claims.exists(selection.where(during(replace(span, end=span.start + MONTH))))


def _in_each(shape: Shape, per: Token, selection: Selection) -> Finding:
    """ "Each month" needs a row in each month of the dates given, or else of the account's activity."""
    period = shape.has(T.PERIOD)
    spans = period.value if period else _activity(selection)
    length = sum(one.days if per.word == "day" else one.months for one in spans)
    # The account's first or last month may be only a few days of it.
    usual = min(length - 1, A_HABIT) if shape.at(per) + 1 == shape.at(shape.head) else length - 1
    least = Quantity(Decimal(length if period else max(2, usual)), "ge")
    finding = claims.distinct(selection, per.word, least, consecutive=period is None)
    sizes = Counter(claims.key_of(per.word, row) for row in selection.transactions).values()
    is_once = shape.head_is(T.ONE) or not (shape.head or shape.has(T.MONEY))
    times = per.value or (Quantity(Decimal(1)) if is_once else None)
    is_uneven = times and not all(map(times.holds, sizes))
    return finding.doubted("not so many times in each") if is_uneven else finding


def _alike(shape: Shape, selection: Selection) -> list[Finding]:
    """ "$500 a month" leaves no room for another amount."""
    amounts = [one for one in selection.conditions if one.column == "amount"]
    is_rough = any(one.op == "about" for money in shape.all(T.MONEY) for one in money.value)
    return [ranging.every(selection.without("amount"), amounts)] if amounts and not is_rough else []


def _one_for_each(shape: Shape, selection: Selection) -> Iterator[Finding]:
    """ "Each deposit was followed by a wire" is not surely true of five deposits and one wire."""
    others, order = shape.setting.anchor, shape.clause.order
    is_loose = shape.has(T.EACH) and order and not order.value
    if is_loose and others and len(others.selection.rows) < len(selection.rows):
        yield claims.exists(selection).doubted("there are too few of the others for one each")


def _passed_on(shape: Shape, selection: Selection) -> Iterator[Finding]:
    """ "Forwarded $500" and "withdrew the funds" need money that came."""
    source = shape.setting.anchor or shape.setting.previous
    rows = source.selection.rows if source else []
    came = [row for row in rows if row.direction == "in" or (source and source.selection.subject is not shape.subject)]
    names_them = any(one.has(T.THE) and not one.has(T.FLOW) for one in shape.all(T.VAGUE))
    the_funds = names_them and shape.verb_is(T.SEND, T.DRAWN) and not shape.verb_is(T.USUALLY_IN)
    if shape.has(T.ONWARD) or (came and the_funds):
        whole = the_funds and not shape.has(T.MONEY, T.SOME)
        yield claims.covered(selection, came, whole=whole)
