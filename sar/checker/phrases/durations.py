"""The grammar of lengths of time, and of the gap between two events."""

from dataclasses import replace
from decimal import Decimal

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token, first

DURATIONS = Grammar()
A_FEW = {"minute": 60, "hour": 24, "day": 14}


@DURATIONS.rule(
    "PREP.within|in|over|among|across? DET.a? TERM.period? of? NUMBER|DET.a TERM.consecutive? UNIT.time TERM.period?"
)
def length_of_time(context: Context, prep: Token | None, _a: Token, *matched: Token) -> Built:
    _span, _of, count, consecutive, unit, _word = matched
    orders = context.after and context.after[0].kind in (K.ORDER, K.WHEN)
    if not (prep or orders) or unit.has("month") or (_of and not _span):
        return None
    length = count.value if count.kind is K.NUMBER else Quantity(Decimal(1))
    name = next(tag for tag in ("minute", "hour", "day", "week") if unit.has(tag))
    if name == "week":
        name, length = "day", replace(length, value=length.value * 7)
    if prep and prep.has("within") and length.op == "eq":
        length = replace(length, op="le")
    tags = ["within"] * bool(prep and prep.has("within", "in")) + ["consecutive"] * bool(consecutive)
    return phrase(K.DURATION, *tags, *["window"] * bool(_span or _word), value=replace(length, unit=name))


@DURATIONS.rule("within? minutes|hours|days >ORDER|WHEN|of", "within minutes|hours|days")
def few_units(context: Context, within: Token | None, unit: Token) -> Built:
    """ "Hours later" is less than a day later, and "within days" less than a fortnight."""
    if first(context.before[-1:], K.NUMBER) or (not within and context.after[0].word == "of"):
        return None
    name = unit.word.removesuffix("s")
    return phrase(K.DURATION, "within", value=Quantity(Decimal(A_FEW[name]), "lt", name))


@DURATIONS.rule("DURATION.within of|ORDER", "DURATION ORDER|WHEN")
def timed_order(_: Context, length: Token, order: Token) -> Built:
    if order.kind is K.PREP:
        order = phrase(K.ORDER, "later")
    return order.but("timed", value=length.value)


@DURATIONS.rule("by NUMBER UNIT.time")
def followed_by_so_long(context: Context, _by: Token, count: Token, unit: Token) -> Built:
    """In "the wire followed the deposit by two days", the days are the gap between them."""
    order = next((token for token in context.before if token.word in ("followed", "preceded", "predated")), None)
    name = next((tag for tag in A_FEW if unit.has(tag)), None)
    if not (order and name):
        return phrase(K.UNKNOWN)
    context.tokens[context.tokens.index(order)] = order.but("timed", value=replace(count.value, unit=name))
    return []


@DURATIONS.rule("WHEN.next_day >DET|VERB|MONEY")
def the_day_after(_: Context, word: Token) -> Built:
    one_day = Quantity(Decimal(1), unit="day")
    return word.but("timed", drop=["next_day"], kind=K.ORDER, value=one_day) if word.word.endswith("after") else None


@DURATIONS.rule("TERM.soon|TERM.immediately ORDER|WHEN", "WHEN.next_day", "TERM.soon|TERM.immediately")
def vaguely_timed_order(_: Context, word: Token, order: Token | None = None) -> Built:
    if word.has("timed"):
        return None
    gap = Quantity(Decimal(1), unit="day")
    if not word.has("next_day"):
        gap = Quantity(Decimal(7 if word.has("soon") else 1), "le", "day")
    return (order or phrase(K.WHEN, "later")).but("timed", value=gap)


DURATIONS.drop(
    "<DET|TERM.possessive|NUMBER WHEN.same_day >NOUN", where=lambda context: first(context.tokens, K.PERIOD, "day")
)


DURATIONS.drop("WHEN.same_day , >PERIOD.day")


@DURATIONS.rule("WHEN.same_day as|that?")
def same_day(_: Context, when: Token, link: Token | None) -> Built:
    return when.but("timed", kind=K.ORDER if link else K.WHEN, value=Quantity(Decimal(0), unit="day"))
