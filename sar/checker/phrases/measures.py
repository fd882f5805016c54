"""The grammar of totals, averages and ranges."""

from dataclasses import replace

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token, first, of_kind

MEASURES = Grammar()
RANKS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5}


@MEASURES.rule(f"<DET.the|TERM.possessive {'|'.join(RANKS)} MEASURE.max|MEASURE.min|MEASURE.last? >NOUN|of|AUX|VERB")
def ranked(context: Context, rank: Token, extreme: Token | None) -> Built:
    """ "The second" alone continues a list, and is no rank."""
    if not extreme and context.after[0].kind is not K.NOUN:
        return None
    return (extreme or phrase(K.MEASURE, "first", value="first")).but(rank.word)


@MEASURES.rule("PREP.from >NUMBER|DET|MONEY")
def out_of_a_whole(context: Context, word: Token) -> Built:
    """ "Three out of nine" and "out of the $500 received"."""
    part = all(token.kind in (K.NUMBER, K.MONEY) for token in context.before[-1:])
    whole = word.word == "out of" and not any(token.kind is K.SELF or token.has("kind") for token in context.after[:2])
    return word.but(tags={"of"}, value="of", word="of") if part and whole else None


MEASURES.rule("VERB.have|VERB.be DET.a MEASURE.max|MEASURE.min of >MONEY")(lambda *words: words[3].but("verb"))


@MEASURES.rule("MEASURE.only >NOUN.many|NUMBER.counts")
def the_only_ones(context: Context, only: Token) -> Built:
    """ "The only debits were wires" and "wires were the only debits" both say that all the debits were wires."""
    *subject, be = context.before or [only]
    if not first(context.before, K.VERB):
        return phrase(K.ALL)
    if not (be.isa(K.VERB, "be") and first(subject[:1], K.NOUN)) or first(context.tokens, K.LINK):
        return phrase(K.UNKNOWN)
    context.tokens[:] = [only, *context.after, be, *subject]
    context.start, context.end = 0, 1
    return phrase(K.ALL)


MEASURES.read_as(K.VERB, "have", "LINK.exhaustive >PERCENT")
MEASURES.rule("DET.a PERCENT share >of")(lambda _, _a, share, _word: share)
MEASURES.rule("<LINK.comma|LINK.and NUMBER|ALL|NEG.none|PERCENT|MONEY LINK.part >VERB|MEASURE.verb")(
    lambda _, part, of_which: [of_which, part] if of_which.word == "of which" else None
)


MEASURES.drop("<MEASURE.max|MEASURE.min|MEASURE.first|MEASURE.last LINK.part >VERB")


@MEASURES.rule("<PERCENT MEASURE.by_value|MEASURE.by_count >of")
def share_measured_by(context: Context, basis: Token) -> Built:
    context.tokens.append(basis)
    return []


@MEASURES.rule("DET.a MEASURE.max|MEASURE.min of NUMBER")
def most_and_least(_: Context, _a: Token, which: Token, _of: Token, count: Token) -> Built:
    return count.but(value=Quantity(count.value.value, "le" if which.has("max") else "ge"))


@MEASURES.rule("MEASURE.total >MONEY")
def one_row_comes_to(context: Context, verb: Token) -> Built:
    """What the largest wire "came to" is its amount."""
    extreme = first(context.before, K.MEASURE, "max", "min", "first", "last")
    of_many = extreme and first(context.tokens[context.tokens.index(extreme) + 1 :][:1], K.PREP, "of")
    single = extreme and (of_many or first(context.before, K.NOUN, "one"))
    quotient = any(token.has("average", "median") and not token.has("verb", "after") for token in context.before[:3])
    is_be = verb.has("verb") and (single or (quotient and not first(context.before, K.MONEY)))
    return verb.but(kind=K.VERB, tags={"be", "finite"}, value="be") if is_be else None


@MEASURES.rule("MONEY? per NOUN.one")
def per_payment(context: Context, money: Token | None, _per: Token, noun: Token) -> Built:
    rows = noun.but("many", drop=["one"], prep="of")
    if first(context.tokens, K.MEASURE, "average"):
        return [*filter(None, [money]), rows]
    return [money.but("each"), rows] if money else None


@MEASURES.rule("ALL NOUN.one")
def every_in_a_sum(context: Context, every: Token, noun: Token) -> Built:
    """ "The sum of every deposit" is of them all."""
    return [every, noun.but("many", drop=["one"])] if first(context.before[-2:], K.MEASURE) else None


MEASURES.drop(
    "<MEASURE.daily|MEASURE.monthly MEASURE.total",
    where=lambda context: first(context.before, K.MEASURE, "max", "min", "average"),
)


@MEASURES.rule("MEASURE MEASURE.value|MEASURE.total|MEASURE.count")
def measure_with_noun(_: Context, measure: Token, noun: Token) -> Built:
    if measure.has("verb") or noun.has("verb", "after"):
        return measure if measure.has("total") and noun.has("total") else None
    if noun.has("count"):
        return noun if measure.has("total") else None
    if noun.has("total") and not measure.has("total", "value"):
        return None
    return noun.but("value") if noun.has("total") else measure.but("value")


@MEASURES.rule("MONEY TERM.each|each|MEASURE.after >!NOUN|UNIT|of|MONEY")
def measure_after_amount(_: Context, money: Token, measure: Token) -> Built:
    return money.but(measure.value if measure.kind is K.MEASURE else "each")


@MEASURES.rule("<in increments of MONEY")
def in_increments(_: Context, word: Token, of: Token, money: Token) -> Built:
    return None if money.has("each") else [word, of, money.but("each")]


MEASURES.rule("TERM.each")(lambda _, word: phrase(K.NOUN, "mod", "each"))


@MEASURES.rule("MONEY ,? and|plus? MONEY")
def several_currencies(context: Context, left: Token, comma: Token, link: Token, right: Token) -> Built:
    amounts: list[Quantity] = [left.value, *(fact for fact in left.asides if isinstance(fact, Quantity)), right.value]
    dated = first(context.before[-2:], K.PERIOD) and not first(context.before, K.MEASURE, "total")
    if (
        not (comma or link)
        or dated
        or first(context.after, K.TERM, "respectively")
        or len({amount.unit for amount in amounts}) < len(amounts)
        or right.asides
    ):
        return None
    return left.but("several", *right.tags, asides=(*left.asides, right.value))


@MEASURES.rule("VERB.be BOUND.lt|BOUND.gt the MEASURE.max|MEASURE.min")
def smallest_below_largest(context: Context, _be: Token, bound: Token, the: Token, extreme: Token) -> Built:
    amounts = [money.value for money in of_kind(context.tokens, K.MONEY)]
    holds = bound.has("lt") == extreme.has("max") and first(
        context.before, K.MEASURE, "min" if bound.has("lt") else "max"
    )
    if not holds or len(set(amounts)) != 2:
        return None
    return [_be, phrase(K.LINK, "and", at=bound), the, extreme]


@MEASURES.rule("<MEASURE.range|MEASURE.value|NOUN|PERIOD from DET? MEASURE.min? of? MONEY")
def range_with_details(context: Context, _from: Token, _a: Token, _low: Token, _of: Token, low: Token) -> Built:
    """ "Ranged from $5 on Monday to a high of $9 on Friday" names the smallest and then the largest."""
    verb = first(context.before, K.MEASURE, "range")
    to = next((at for at, token in enumerate(context.tokens) if at >= context.end and token.word == "to"), None)
    high = to and first(context.tokens[to : to + 5], K.MONEY)
    if not (verb and to and high and low.value.is_point):
        return None
    context.tokens[to : context.tokens.index(high)] = [
        phrase(K.LINK, "and", at=high),
        phrase(K.MEASURE, "max", value="max", at=high),
    ]
    context.tokens[context.tokens.index(verb)] = verb.but(tags={"min", "verb"}, value="min")
    return low


@MEASURES.rule("if|when")
def supposing_a_sum(context: Context, _: Token) -> Built:
    return (
        []
        if any(token.word.startswith(("are ", "is ", "were ")) for token in of_kind(context.after, K.MEASURE, "total"))
        else None
    )


@MEASURES.rule("MEASURE.min|MEASURE.max and the? MEASURE.min|MEASURE.max")
def both_extremes(context: Context, one: Token, _and: Token, _the: Token, other: Token) -> Built:
    """ "The smallest and largest were $5 and $9" gives a range."""
    amounts = of_kind(context.after, K.MONEY)
    if one.value == other.value or len(amounts) != 2:
        return None
    low, high = amounts if one.has("min") else reversed(amounts)
    at = context.tokens.index(amounts[0])
    if (
        context.tokens[at + 2 : at + 3] != amounts[1:]
        or {low.value.op, high.value.op} != {"eq"}
        or low.value.unit != high.value.unit
    ):
        return None
    context.tokens[at : at + 3] = [
        amounts[0].but(value=replace(low.value, op="between", upper=high.value.value), end=amounts[1].end)
    ]
    context.tokens[:] = [token for token in context.tokens if not token.has("respectively")]
    return phrase(K.MEASURE, "range", value="range")


@MEASURES.rule("VERB.be MEASURE.min MONEY and MEASURE.max MONEY", "VERB.be MEASURE.max MONEY and MEASURE.min MONEY")
def as_small_as_large(_: Context, be: Token, extreme: Token, one: Token, *rest: Token) -> Built:
    low, high = (one, rest[-1]) if extreme.has("min") else (rest[-1], one)
    if {low.value.op, high.value.op} != {"eq"} or low.value.unit != high.value.unit:
        return None
    ends = one.but(value=replace(low.value, op="between", upper=high.value.value), end=rest[-1].end)
    return [phrase(K.MEASURE, "range", "verb", value="range", at=be), ends]


@MEASURES.rule("NOUN.one >MEASURE.value|MEASURE.count|total|totals")
def noun_before_measure(context: Context, noun: Token) -> Built:
    """ "Deposit volume" and "the wire count" are of many rows, and "the wire amount" of one."""
    many = context.after[0].word in ("volume", "total", "totals", "count", "amounts", "values", "sizes", "sum")
    summed = first(context.before[-1:], K.MEASURE, "total")
    return noun.but("many", drop=["one"]) if many or summed else None


@MEASURES.rule("<!MEASURE|NUMBER NOUN.flow")
def flow_of_many(context: Context, flow: Token) -> Built:
    """One row is "an outflow", and "the outflow" is them all."""
    return flow.but("many", drop=["one"]) if flow.has("one") and not first(context.before[-3:], K.DET, "a") else None
