"""The grammar of amounts, shares and bounds."""

from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.proof.facts import Fact
from sar.checker.words.quantities import OPPOSITE, Quantity
from sar.checker.words.tokens import K, Token, first

MONEY = Grammar()
FIGURES = Grammar()
FRACTIONS = {
    "half": 2,
    "third": 3,
    "thirds": 3,
    "quarter": 4,
    "quarters": 4,
    "fifth": 5,
    "fifths": 5,
    "tenth": 10,
    "tenths": 10,
    "fourths": 4,
}
AT_LEAST = {"recurring": 2, "multiple": 2, "repeated": 2, "repeatedly": 2, "several": 3, "numerous": 5}
TIMES = {"once": 1, "twice": 2, "double": 2, "triple": 3}
BY_FAR = {"well_over": "gt", "well_under": "lt"}
FIGURE = "MONEY|NUMBER|PERCENT"


def _money(amount: Token, currency: str) -> Token:
    return phrase(K.MONEY, value=replace(amount.value, unit=currency))


@MONEY.rule("CURRENCY CURRENCY? NUMBER CURRENCY?")
def currency_first(context: Context, sign: Token, second: Token | None, amount: Token, code: Token | None) -> Built:
    stated = {token.value for token in (sign, second, code) if token and token.word != "$"}
    follows_amount = context.before and context.before[-1].isa(K.NUMBER) and not context.before[-1].has("year", "day")
    if len(stated) > 1 or (follows_amount and sign.word.isalpha()):
        return None
    return _money(amount, stated.pop() if stated else "USD")


@MONEY.rule("NUMBER CURRENCY >!TERM.denominated")
def currency_last(context: Context, amount: Token, currency: Token) -> Built:
    """ "A 500 USD wire" is an amount, and "five USD wires" is a count."""
    nouns = context.after[:3]
    counts = nouns and nouns[0].kind is K.NOUN and first(nouns, K.NOUN, "many") and amount.value.value < 100
    return None if counts else _money(amount, currency.value)


@MONEY.rule("MONEY and? NUMBER cents|cent|paise")
def with_cents(_: Context, money: Token, _and: Token, cents: Token, _word: Token) -> Built:
    return money.but(
        value=replace(money.value, value=money.value.value + cents.value.value / 100, step=Decimal("0.01"))
    )


@MONEY.rule("NUMBER cents")
def cents_alone(_: Context, cents: Token, _word: Token) -> Built:
    return phrase(K.MONEY, value=Quantity(cents.value.value / 100, unit="USD", step=Decimal("0.01")))


@FIGURES.rule("identical NOUN NOUN? of|for MONEY >!MEASURE")
def identical_payments(_: Context, _identical: Token, *matched: Token) -> Built:
    return [*filter(None, matched[:-1]), matched[-1].but("each")]


@FIGURES.rule("( NUMBER.day ) >MONEY|PERIOD|DET")
def item_number(context: Context, *_: Token) -> Built:
    return [] if first(context.before[-1:], K.LINK) else None


@FIGURES.rule("NUMBER TERM.percent")
def percent(_: Context, number: Token, _sign: Token) -> Built:
    return phrase(K.PERCENT, value=replace(number.value, unit="%"))


@FIGURES.rule(f"NUMBER|DET.a? {'|'.join(FRACTIONS)} >of|DET")
def fraction(context: Context, count: Token | None, part: Token) -> Built:
    if not count and part.word != "half":
        return None
    parts = count.value.value if count and count.kind is K.NUMBER else 1
    percent = round(Decimal(100) * parts / FRACTIONS[part.word], 1)
    return _share_of(context, part, Quantity(percent, unit="%", step=Decimal(10)))


@FIGURES.rule("DET? most|majority|bulk >of|NOUN")
def majority(context: Context, _the: Token, word: Token) -> Built:
    return _share_of(context, word, Quantity(Decimal(50), "gt", "%"))


@FIGURES.rule("TERM.mostly")
def mostly(context: Context, word: Token) -> Built:
    """ "Credits were mostly cash" is "most of the credits were cash"."""
    start = max((at + 1 for at, token in enumerate(context.before) if token.kind is K.LINK), default=0)
    subject = list(takewhile(lambda token: token.kind not in (K.AUX, K.VERB), context.before[start:]))
    if not first(subject, K.NOUN) or first(subject[:1], K.PREP) or len(subject) == context.start - start:
        return None
    share = phrase(K.PERCENT, "fraction", value=Quantity(Decimal(50), "gt", "%"), at=word)
    context.insert(start, share, phrase(K.PREP, "of", value="of", at=word).but(word="of"))
    return []


def _share_of(context: Context, word: Token, share: Quantity) -> Built:
    """Supplies the "of" that "half the wires" and "most deposits" leave out."""
    part = phrase(K.PERCENT, "fraction", value=share, at=word)
    return part if context.after[0].word == "of" else [part, phrase(K.PREP, value="of", at=word).but(word="of")]


@FIGURES.rule("|".join(AT_LEAST))
def vague_count(_: Context, word: Token) -> Built:
    count = Quantity(Decimal(AT_LEAST[word.word]), "ge")
    return phrase(K.NUMBER, "vague", *["counts"] * (word.word == "repeatedly"), value=count)


FIGURES.drop("<any one >NOUN", "<DET.the series|string|succession of >NOUN", "<NEG.ever once")
FIGURES.read_as(K.UNKNOWN, "not all", "TERM.only|just some")


@FIGURES.rule("some >of", "<!VERB|PREP|AUX some >NOUN")
def some_of_them(context: Context, word: Token) -> Built:
    """ "Some deposits exceeded $500" is said of single deposits, and not of their sum."""
    count = phrase(K.NUMBER, "vague", value=Quantity(Decimal(1), "ge"), at=word)
    return count if context.after[0].word == "of" else [count, phrase(K.PREP, "of", value="of", at=word).but(word="of")]


@FIGURES.rule("DET.a series|number|string|succession of")
def series(*_: Token) -> Built:
    return phrase(K.NUMBER, "vague", value=Quantity(Decimal(2), "ge"))


@FIGURES.rule("DET.a pair of", "DET.a|NUMBER? single|lone|solitary")
def pair_or_single(_: Context, *matched: Token) -> Built:
    if matched[0] and matched[0].kind is K.NUMBER and matched[0].value.value != 1:
        return None
    pair = matched[1].word == "pair"
    return phrase(K.NUMBER, "pair" if pair else "single", value=Quantity(Decimal(1 + pair)))


@FIGURES.rule("once >MONEY|DET|SELF|PARTY", "having >VERB")
def after_in_other_words(context: Context, word: Token) -> Built:
    opens = not context.before or (word.word == "having" and context.before[-1].has("comma"))
    return word.but(kind=K.ORDER, tags={"later"}, value="later", word="after") if opens else None


FIGURES.rule("<AUX.be zero >!NOUN|UNIT")(lambda *_: phrase(K.NUMBER, value=Quantity(Decimal(0))))


@FIGURES.rule("cleared|passed|broke >the|MONEY")
def passed_a_mark(context: Context, _: Token) -> Built:
    mark = first(context.after[2:3], K.TERM, "mark") or first(context.before[:2], K.MEASURE, "total", "value")
    return phrase(K.BOUND, "gt", "verb", value="gt") if mark else None


@FIGURES.rule("|".join(TIMES))
def times(_: Context, word: Token) -> Built:
    count = phrase(K.NUMBER, value=Quantity(Decimal(TIMES[word.word])), at=word)
    return [count, phrase(K.UNIT, "occasion", "times", "many", at=word)]


@FIGURES.rule("NUMBER ( NUMBER )", "MONEY ( MONEY )")
def said_twice(_: Context, words: Token, _open: Token, digits: Token, _close: Token) -> Built:
    """The ledger holds no exchange rates, so an amount in brackets can only be the same one."""
    same = (words.value.value, words.value.unit) == (digits.value.value, digits.value.unit)
    return words if same else phrase(K.UNKNOWN)


@FIGURES.rule("DET? MONEY? FIELD.threshold of|(|,? MONEY? )?", "DET? MONEY? FIELD.expected of|(|,? MONEY? )?")
def reference_amount(context: Context, _det: Token, *matched: Token) -> Built:
    """The threshold or the expected volume, where something is compared with it, stands for its amount."""
    early, field, link, late, _close = matched
    before = [token for token in context.before if not token.isa(K.SELF) and not token.has("possessive", "profile")]
    compared = before and (before[-1].isa(K.BOUND) or before[-1].has("times") or first(before[-2:], K.PERCENT))
    if not compared or (early and late) or (link and not late) or (_close and not late):
        return None
    name, subject = field.value, context.subject
    if name == "threshold":
        amount, currency = subject.scope.threshold, subject.scope.threshold_currency
    else:
        amount, currency = subject.profile.expected_monthly_volume, next(iter(subject.profile_currencies), "")
    if stated := early or late:
        return stated.but(name, asides=(Fact(name, stated.value),))
    return phrase(K.MONEY, name, value=Quantity(amount, unit=currency)) if amount else phrase(K.UNKNOWN)


FIGURES.drop("SELF.person TERM.possessive FILLER.profile? >MONEY.expected", "DET? FILLER.profile >MONEY.expected")


@FIGURES.rule("BOUND.prep >!MONEY|PERCENT")
def over_as_preposition(context: Context, word: Token) -> Built:
    """ "$900 over three deposits" and "over three days" set no lower bound, as "over three deposits" alone does."""
    after = context.after
    if after and after[0].kind is K.NUMBER:
        spread = first(context.before, K.MONEY) or (context.before and context.before[-1].word in ("spread", "split"))
        bounded = context.before and context.before[-1].kind is K.PREP
        if word.word != "over" or bounded or not (spread or first(after[1:3], K.UNIT, "time")):
            return None
    return phrase(K.PREP, value=word.word).but(word=word.word)


FIGURES.read_as(K.MEASURE, "min", "<from BOUND.ge >MONEY", where=lambda context: first(context.after, K.MEASURE, "max"))


@FIGURES.rule(f"between|from? {FIGURE} and|to|PREP.through|–|-|BOUND.le MONEY|PERCENT")
def figure_range(_: Context, opening: Token | None, low: Token, link: Token, high: Token) -> Built:
    between = opening is not None and opening.word == "between"
    if (
        between != (link.word == "and")
        or low.value.unit not in ("", high.value.unit)
        or low.value.value > high.value.value
    ):
        return None
    return high.but(value=replace(high.value, value=low.value.value, op="between", upper=high.value.value))


@FIGURES.rule(f"{FIGURE} ,? BOUND.after")
def bound_after(_: Context, figure: Token, _comma: Token, bound: Token) -> Built:
    return _bounded(figure, bound.value)


@FIGURES.rule("BOUND.after >,")
def rounding_announced(context: Context, bound: Token) -> Built:
    return _round_the_amount(context, None) if bound.has("about") else None


@FIGURES.rule(f"BOUND.verb BOUND? DET.the? {FIGURE}")
def comparing_verb(context: Context, verb: Token, softer: Token | None, the: Token, figure: Token) -> Built:
    if softer or (the and _names_a_row(context, figure)) or not (bounded := _bounded(figure, verb.value)):
        return None
    return [verb.but(kind=K.VERB, tags={"be", "compare"}, value="be"), bounded]


@FIGURES.rule(f"BOUND|TERM.only|some DET.the? {FIGURE}")
def bound_before(context: Context, bound: Token, the: Token | None, figure: Token) -> Built:
    if the and _names_a_row(context, figure):
        return None
    if bound.kind is K.BOUND:
        return _bounded(figure.but(*bound.tags & {"sole", "ceiling"}), bound.value)
    return figure.but("exactly", "sole") if bound.kind is K.TERM else _bounded(figure, "about")


def _names_a_row(context: Context, figure: Token) -> bool:
    """ "Larger than the $500 wire" says that there is such a wire, and is no mere bound."""
    return figure.kind is K.NUMBER or any(token.kind in (K.NOUN, K.VERB) for token in context.after[:1])


def _bounded(figure: Token, op: str) -> Token | None:
    if op == "eq":
        return figure.but("exactly")
    bounded = replace(figure.value, op=BY_FAR.get(op, op), by_far=op in BY_FAR)
    return figure.but(value=bounded, drop=["digits"]) if figure.value.op == "eq" else None


# "$600 below the threshold" is a difference.
FIGURES.rule("MONEY MONEY.expected|MONEY.threshold")(lambda *_: phrase(K.UNKNOWN))


@FIGURES.rule("MONEY ,? but|and MONEY")
def two_bounds(_: Context, low: Token, _comma: Token, _and: Token, high: Token) -> Built:
    """ "At least $9,000 but under $10,000" is left as two conditions on the same amounts."""
    lower, upper = low.value.op in ("gt", "ge"), high.value.op in ("lt", "le", "just_under")
    return [low, high.but("bound")] if lower and upper else None


@FIGURES.rule("TERM.nearest NUMBER|MONEY|thousand|hundred|million|lakh|crore|CURRENCY CURRENCY?")
def stated_rounding(context: Context, _nearest: Token, place: Token, _currency: Token) -> Built:
    places = {"hundred": 100, "thousand": 1000, "lakh": 10**5, "million": 10**6, "crore": 10**7}
    step = place.value.value if isinstance(place.value, Quantity) else Decimal(places.get(place.word, 1))
    return _round_the_amount(context, step)


def _round_the_amount(context: Context, step: Decimal | None) -> Built:
    matched = range(context.start, context.end)
    amounts = [at for at, token in enumerate(context.tokens) if token.kind is K.MONEY and at not in matched]
    if len(amounts) != 1 or not (money := context.tokens[amounts[0]]).value.is_point:
        return None
    context.tokens[amounts[0]] = money.but(value=replace(money.value, op="about", step=step or money.value.step))
    return []


FIGURES.drop("TERM.rounded", "<MONEY TERM.mark")


FIGURES.rule("VERB.reach >DET.a|MEASURE")(
    lambda context, verb: verb.but(tags={"be"}, value="be") if first(context.after[:2], K.MEASURE) else None
)


@FIGURES.rule("VERB.reach DET.the? MONEY")
def reached(context: Context, verb: Token, _the: Token, money: Token) -> Built:
    """What did not reach a figure stayed below it."""
    bounded = first(context.before, K.NEG) and _bounded(money, "ge")
    return [verb.but(tags={"be", "compare"}, value="be"), *([bounded] if bounded else [money])]


@FIGURES.rule("NUMBER UNIT.times MONEY.expected|MONEY.threshold", "PERCENT of MONEY.expected|MONEY.threshold")
def multiple_of_reference(_: Context, factor: Token, _times: Token, base: Token) -> Built:
    """A ratio is never written out exactly, so "14 times" stands for whatever rounds to it."""
    ratio, amount = factor.value, base.value.value / (100 if factor.kind is K.PERCENT else 1)
    if ratio.op == "eq":
        slack = ratio.precision / 2 if ratio.value >= 10 or ratio.precision < 1 else ratio.value / 20
        ratio = replace(ratio, op="between", value=ratio.value - slack, upper=ratio.value + slack)
    elif ratio.op in ("about", "nearly"):
        interval = ratio.interval
        low = min(interval.at_least, ratio.value - ratio.precision / 2)
        high = ratio.value if ratio.op == "nearly" else max(interval.at_most, ratio.value + ratio.precision / 2)
        ratio = replace(ratio, op="between", value=low, upper=high)
    upper = ratio.upper and ratio.upper * amount
    return base.but("ratio", value=replace(ratio, value=ratio.value * amount, upper=upper, unit=base.value.unit))


@FIGURES.rule("<LINK.comma NEG.none MONEY >!NOUN|VERB|AUX|PREP")
def none_beyond(context: Context, none: Token, money: Token) -> Built:
    """ "Seven deposits, none over $500" are each of $500 at most."""
    stated = money.value
    if stated.op not in OPPOSITE or stated.by_far or not first(context.before, K.NOUN, "many"):
        return None
    return [phrase(K.ALL, at=none).but(word="each"), money.but("each", value=replace(stated, op=OPPOSITE[stated.op]))]
