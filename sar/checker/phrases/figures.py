"""Amounts, counts, shares, multiples and lengths of time, each with the bound that it is stated with."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import DAYS, Condition, RoundAmount
from sar.checker.proof.facts import Fact, expected_volume, threshold
from sar.checker.words.numbers import SCALES
from sar.checker.words.quantities import Quantity, Span
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
MULTIPLES = {"twice": 2, "double": 2, "triple": 3, "once": 1}
FRACTIONS = {"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fifth": 5, "tenth": 10}
AT_LEAST = {"multiple": 2, "several": 3, "numerous": 5}
APIECE = token(T.EACH, T.ALL, word="apiece")
AND = token(T.LINK, T.AND, word="and")
EXPECTED = token(T.FIELD, T.EXPECTED, word="expected_monthly_volume")
LONG_BOUNDS = {"well_over": "gt", "well_under": "lt"}
THE = token(T.DETERMINER, T.THE, word="the")
ACROSS = token(T.PREPOSITION, word="across")
BE = token(T.VERB, T.BE, T.FINITE)


def _number(value: int, op: str = "eq", unit: str = "") -> Quantity:
    return Quantity(Decimal(value), op, unit)


def _is_once(context: Context) -> bool:
    return bool(first(context.before[-1:], T.A)) and not first(context.after, T.PER, T.EVERY)


def _figure(one: Token) -> Quantity:
    quantity: Quantity = one.value[0] if one.has(T.MONEY) else one.value
    return quantity


def _with(one: Token, quantity: Quantity) -> Token:
    return one.but(value=(quantity,) if one.has(T.MONEY) else quantity, without=[T.DAY, T.YEAR, T.DIGITS])


@grammar.rule("CURRENCY NUMBER", "NUMBER CURRENCY")
def amount(_: Context, *pair: Token) -> Built:
    currency, number = pair if pair[0].has(T.CURRENCY) else reversed(pair)
    return token(T.MONEY, value=(replace(number.value, unit=currency.value),))


grammar.rewrite("<the|all|of|IN|OUT dollars", token(T.NOUN, T.VAGUE, T.FLOW, word="funds"))


grammar.rewrite("<ORDER|PREPOSITION that >MONEY|NOUN|MODIFIER", THE)
grammar.rule("ORDER that|these >!MONEY|NOUN|MODIFIER|NUMBER|PERIOD|NAME")(
    lambda _, word, _that: word.but(T.THEN, without=[T.ORDER])
)


@grammar.rule("BOUND the MONEY >VERB|NOUN|MODIFIER")
def bounded_by_a_payment(context: Context, bound: Token, _the: Token, money: Token) -> Built:
    """ "None was larger than the $500 sent on May 4" says two things."""
    return [bound, money, token(T.LINK, T.STOP), money] if first(context.before, T.NO) else None


@grammar.rule("MONEY and NUMBER cents|cent")
def with_cents(_: Context, money: Token, _and: Token, cents: Token, _word: Token) -> Built:
    return _with(money, replace(_figure(money), value=_figure(money).value + cents.value.value / 100))


@grammar.rule("multiple_of MONEY")
def in_multiples(context: Context, _words: Token, money: Token) -> Built:
    step = _figure(money)
    condition = Condition("round", (RoundAmount(step.value),), f"in multiples of {step}")
    is_plain = step.value >= 1 and context.cast.main.values("currency") == {step.unit}
    return token(T.CONDITION, value=(condition,)) if is_plain else None


@grammar.rule("NUMBER percent")
def percentage(_: Context, number: Token, _percent: Token) -> Built:
    return token(T.PERCENT, value=replace(number.value, unit="%"))


@grammar.rule("a|NUMBER? half|third|thirds|quarter|quarters|fifth|tenth >of|DETERMINER")
def fraction(_: Context, count: Token | None, part: Token) -> Built:
    share = 100 * (count.value.value if count and count.has(T.NUMBER) else Decimal(1)) / FRACTIONS[part.word]
    return token(T.PERCENT, value=Quantity(share, unit="%", step=Decimal(10))) if count or part.word == "half" else None


@grammar.rule("a single|sole >!day")
def a_single(context: Context, article: Token, _single: Token) -> Built:
    """A denial of "a single wire" denies any."""
    return article if first(context.before, T.NOT) else token(T.NUMBER, value=_number(1))


grammar.rule("regular >NOUN|MODIFIER")(
    lambda context, word: [] if first(context.after[:2], T.ONE) and not _is_once(context) else word.but(word="several")
)
grammar.rewrite("<BE flat at >MONEY", APIECE)
grammar.rewrite("a flat MONEY", 2, APIECE)
grammar.rewrite("flat >MONEY >NOUN|MODIFIER")
grammar.rewrite("NUMBER LENGTH running|in_a_row", 0, token(word="consecutive"), 1)
grammar.rule("NUMBER ( DIGITS )")(lambda _, count, _open, again, _close: count if count.value == again.value else None)
grammar.rewrite("AUX concentrated >in", BE, token(T.MOST))
grammar.rewrite("a|the sum of >MONEY")
grammar.rewrite("<MEASURE+VERB TOTAL+AFTER to? >MONEY|BOUND")
grammar.rewrite("a couple of", token(T.NUMBER, T.LOOSE, value=_number(2)))
grammar.rewrite("nearly|virtually all", token(T.PERCENT, T.LOOSE, value=_number(90, "ge", "%")))
grammar.rewrite("a pair of", token(T.NUMBER, value=_number(2)))
grammar.rule("|".join(AT_LEAST))(lambda _, word: token(T.NUMBER, T.LOOSE, value=_number(AT_LEAST[word.word], "ge")))
grammar.rewrite("repeatedly", token(T.NUMBER, T.LOOSE, value=_number(3, "ge")), token(T.UNIT, T.TIMES, word="times"))


@grammar.rule("MONEY|NUMBER gt|additional")
def further(context: Context, figure: Token, more: Token) -> Built:
    """ "Two more wires" are not among those that were just told of."""
    compares = any(one.word == "than" for one in context.after)
    return figure.but(T.FURTHER) if not more.has(T.BOUND) and not compares else None


grammar.rewrite("additional")
grammar.rule("once|twice a|per month", "once|twice PER")(
    lambda _, times, *per: token(T.PER, word=per[-1].word, value=_number(MULTIPLES[times.word]))
)


@grammar.rule("MONEY")
def rounded(context: Context, money: Token) -> Built:
    """After "rounded to the nearest thousand", a figure is good to half of that."""
    pairs = pairwise([*context.before, *context.after])
    step = next((SCALES.get(scale.word) for word, scale in pairs if word.word == "rounded"), None)
    return _with(money, replace(_figure(money), op="about", step=Decimal(step))) if step else None


grammar.rewrite("rounded thousand|million CURRENCY?")


@grammar.rule("rose|dropped|fell|declined from MONEY|NUMBER in PERIOD to MONEY|NUMBER in PERIOD")
def trend(_: Context, verb: Token, _from: Token, *rest: Token) -> Built:
    before, _in, earlier, _to, after, _in, later = rest
    rises, is_in_order = _figure(after).value > _figure(before).value, earlier.value < later.value
    return [BE, before, earlier, AND, after, later] if is_in_order and rises == (verb.word == "rose") else None


@grammar.rule("<NOUN|NAME rose|dropped from MONEY to MONEY")
def from_first_to_last(context: Context, verb: Token, _from: Token, before: Token, _to: Token, after: Token) -> Built:
    """ "The wires grew from $5 to $9" is "the wires began at $5 and ended at $9"."""
    began, ended = (token(T.PICK, T.VERB, T.LOOSE, word=end) for end in ("first", "last"))
    fits = (_figure(after).value > _figure(before).value) == (verb.word == "rose") and before.value != after.value
    return [began, before, AND, ended, after] if fits and not context.after else None


@grammar.rule("twice|double|triple", "once >!MONEY|DETERMINER|HOLDER|NAME|NOUN|MODIFIER|VERB|THEY|ALL|NO")
def times_in_a_word(_: Context, word: Token) -> Built:
    return [token(T.NUMBER, value=_number(MULTIPLES[word.word])), token(T.UNIT, T.TIMES, word="times")]


grammar.rewrite(
    "the|her expected >MONEY",
    EXPECTED,
    token(T.PREPOSITION, word="of"),
)
# "The $2,800 in monthly activity that we expect for her"
grammar.rewrite(
    "MONEY in|of TOTAL? PER activity|VALUE that? FILER? would? AUX? expect|expected|anticipated for|of? HOLDER|her?",
    0,
    EXPECTED,
)
grammar.rewrite(
    "AUX? expected to SEND|RECEIVE|HAVE|transact|AS_VERB about? MONEY a|month month?",
    EXPECTED,
    4,
    5,
)
grammar.rewrite("<HOLDER estimated|expected|anticipated|projected MONEY in|of PER activity|VALUE", EXPECTED, 1)
grammar.rewrite("HOLDER 's >EXPECTED|threshold")
grammar.rewrite("<!VIEW DETERMINER >EXPECTED|threshold")
grammar.rewrite("DETERMINER? MONEY in|of? EXPECTED|threshold", 3, token(T.PREPOSITION, word="of"), 1)
grammar.rewrite("EXPECTED of|AUX|at MONEY a? month", 0, 1, 2)


@grammar.rule("EXPECTED of|AUX NUMBER >!NOUN|UNIT|times")
def in_no_currency(context: Context, field: Token, _of: Token, number: Token) -> Built:
    """A profile that gives no currency for its volume can be quoted with none."""
    profile = context.cast.main.profile
    fact = token(T.FACT, value=(Fact("volume_figure", number.value),))
    compares = context.before and context.before[-1].has(T.BOUND, T.TIMES)
    return None if profile.volume_currency else [field if compares else None, fact]


@grammar.rule("BOUND|times|REACH|against EXPECTED|threshold of? MONEY?")
def yardstick(context: Context, bound: Token, field: Token, of: Token | None, stated: Token | None) -> Built:
    """The figure on file takes the place of its name. One that the sentence quotes for it is a fact of its own."""
    cast = context.cast
    fact = token(T.FACT, value=(Fact(field.word, _figure(stated) if stated else None),))
    known = expected_volume(cast, cast.main.profile) if field.has(T.EXPECTED) else threshold(cast)
    if not known or bool(of) != bool(stated):
        return None
    if bound.word == "against":
        return fact
    return [
        bound,
        token(T.MONEY, *(field.tags & {T.EXPECTED}), value=(known,), word=field.word),
        fact if stated else None,
    ]


@grammar.rule("BOUND? NUMBER times BOUND? MONEY")
def multiple(_: Context, bound: Token | None, count: Token, _times: Token, than: Token | None, money: Token) -> Built:
    if than and than.word not in ("gt", "over"):
        return None
    figure = replace(_figure(money), value=_figure(money).value * count.value.value, op=count.value.op)
    # A multiple is good to half a unit of its last place, and never to more than "about" allows.
    figure = replace(figure, step=_figure(money).value * count.value.precision)
    about = token(T.BOUND, word="about") if figure.op == "eq" else None
    return [bound or about, _with(money, figure)]


grammar.rewrite("a low|high|smallest|largest of >MONEY >to")
grammar.rewrite("<to a high|largest of >MONEY")


@grammar.rule("between MONEY|NUMBER and MONEY|NUMBER", "from? MONEY to MONEY")
def between(_: Context, _from: object, low: Token, _and: Token, high: Token) -> Built:
    figure = _figure(low)
    if figure.unit != _figure(high).unit or figure.value > _figure(high).value:
        return None
    return _with(low, replace(figure, op="between", upper=_figure(high).value))


@grammar.rule("MONEY DASH MONEY")
def with_a_dash(context: Context, low: Token, dash: Token, high: Token) -> Built:
    return between(context, None, low, dash, high) if dash.end == high.start else None


grammar.rule("VERB+SPAN >MONEY")(
    lambda context, verb: token(T.VERB, T.MEASURE, T.RANGE) if _figure(context.after[0]).upper else None
)


@grammar.rule("NUMBER|a|NUMBER+LOOSE LENGTH period", "NUMBER|a LENGTH >ORDER|THEN|of", "NUMBER|a LENGTH apart")
def length_of_time(_: Context, count: Token, unit: Token, _period: object = None) -> Token:
    figure = count.value if count.has(T.NUMBER) else _number(1)
    return token(T.DURATION, value=replace(figure, unit=unit.word))


grammar.rule("<!VERB|AUX by NUMBER|a LENGTH >!NOUN|MODIFIER|ORDER|THEN")(
    lambda context, _by, count, unit: length_of_time(context, count, unit).but(prep="by")
)
grammar.rewrite("<MONEY a month", token(T.PER, word="month"))
grammar.rewrite("a period of >NUMBER|about")
grammar.rewrite("in|over|within the >DURATION >ORDER", token(T.PREPOSITION, word="within"))
grammar.rewrite("a >DURATION")
grammar.rewrite("the day >ORDER", token(T.DURATION, value=_number(1, unit="day")))
grammar.rule("over|in|within the later NUMBER? LENGTH")(
    lambda _, _in, _the, _next, count, unit: token(
        T.THEN, T.LOOSE, word="later", value=replace(count.value if count else _number(1), op="le", unit=unit.word)
    )
)
grammar.rewrite("soon >ORDER|THEN", token(T.DURATION, T.LOOSE, value=_number(7, "le", "day")))
grammar.rewrite("immediately >ORDER|THEN", token(T.DURATION, T.LOOSE, value=_number(1, "le", "day")))
grammar.rewrite("immediately >VERB", token(T.THEN, T.LOOSE, word="later", value=_number(1, "le", "day")))
grammar.rewrite("soon >VERB", token(T.THEN, T.LOOSE, word="later", value=_number(7, "le", "day")))
grammar.rewrite("within day", token(T.DURATION, T.LOOSE, value=_number(14, "le", "day")))
grammar.rewrite("within hour", token(T.DURATION, T.LOOSE, value=_number(24, "le", "hour")))
grammar.rule("only|just|merely >NUMBER|DURATION")(
    # An exact number says it already. "The only recurring deposit" has none.
    lambda context, _only: None if context.after[0].has(T.NUMBER) and context.after[0].has(T.LOOSE) else []
)
grammar.rewrite("just|merely >MONEY", token(T.ONLY, word="only"))
grammar.rewrite("<within|in lt >NUMBER|a")


@grammar.rule("within|in|over|across|SPAN BOUND? NUMBER|a LENGTH", "within|in|over|across|SPAN BOUND? DURATION")
def inside(_: Context, word: Token, bound: Token | None, count: Token, unit: Token | None = None) -> Built:
    figure = count.value if count.has(T.NUMBER, T.DURATION) else _number(1)
    if word.has(T.VERB) and not word.has(T.SPAN):
        return None
    op = bound.word if bound else "le" if word.word in ("within", "in") else figure.op
    if op not in ("eq", "le", "lt", "about", "ge", "nearly"):
        return None
    length = token(T.DURATION, value=replace(figure, op=op, unit=unit.word if unit else figure.unit))
    return [BE if word.has(T.VERB) else None, length]


@grammar.rule("DURATION of ACCOUNT? opening")
def soon_after_opening(context: Context, length: Token, *_: object) -> Built:
    profile, days = context.cast.main.profile, DAYS.get(length.value.unit)
    if not (profile.opened_at and days and length.value.op == "le" and len(context.cast.main.accounts) == 1):
        return None
    opened = context.cast.books.day(profile.opened_at)
    return token(T.PERIOD, T.LOOSE, value=(Span.of_days(opened, opened + timedelta(int(days * length.value.value))),))


grammar.rewrite("<MOVE|SEND over >from|to|into")
grammar.rewrite("<spread over", ACROSS)
grammar.rule("into >NUMBER")(lambda context, _: ACROSS if any(one.word == "split" for one in context.before) else None)
grammar.rule("<!VERB|AUX|of|in over >NUMBER")(lambda context, _over: ACROSS if first(context.before, T.MONEY) else None)
grammar.rewrite("over", token(T.BOUND, word="gt"))
grammar.rewrite("REACH >MONEY", token(T.VERB, T.BOUND, T.REACH, word="ge"))
grammar.rewrite("<,|and|NAME|PERIOD total|totals >MONEY|BOUND", token(T.VERB, T.MEASURE, T.TOTAL))
grammar.rewrite("came to >MONEY|BOUND|TOTAL", token(T.VERB, T.MEASURE, T.TOTAL))
grammar.rule("up_to >MONEY")(lambda _, word: word.but(T.PICK, word="largest"))
grammar.rewrite("down_to >MONEY", token(T.PICK, T.BOUND, word="smallest"))
grammar.rewrite("<BE MONEY largest >!NOUN|MODIFIER|UNIT|of|VALUE", token(T.BOUND, word="le"), 0)
grammar.rewrite("MONEY|NUMBER BOUND+AFTER", 1, 0)


@grammar.rule("BOUND a? TOTAL? of? MONEY|NUMBER|PERCENT|DURATION")
def bounded(_: Context, bound: Token, _a: object, total: Token | None, _of: object, figure: Token) -> Built:
    if bound.has(T.PICK) or _figure(figure).op != "eq":
        return None
    op = LONG_BOUNDS.get(bound.word, bound.word)
    stated = _with(figure, replace(_figure(figure), op=op, by_far=bound.word in LONG_BOUNDS))
    stated = stated.but(*(bound.tags & {T.OF_ONE_ROW}), *([T.LOOSE] if bound.word in LONG_BOUNDS else []))
    return [bound.but(without=[T.BOUND, T.REACH]) if bound.has(T.VERB) else None, total, stated.but(start=bound.start)]


@grammar.rule("MONEY but|and MONEY")
def two_bounds(_: Context, low: Token, _and: Token, high: Token) -> Built:
    below, above = _figure(low), _figure(high)
    if (below.op, above.op) not in (("gt", "lt"), ("ge", "le"), ("gt", "le"), ("ge", "lt")) or below.unit != above.unit:
        return None
    cent = Decimal("0.01")
    ends = below.value + cent * (below.op == "gt"), above.value - cent * (above.op == "lt")
    return _with(low, replace(below, value=ends[0], op="between", upper=ends[1])).but(T.BOUND)


grammar.rewrite("CURRENCY denominated", 0)
grammar.rewrite("denominated in >CURRENCY")
