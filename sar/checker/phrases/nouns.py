"""The grammar of noun phrases: kinds of transaction, what is left out of them, and what counts them."""

from decimal import Decimal

from cases.ledger.rows import CHANNELS
from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token, first, of_kind

NOUNS = Grammar()
NUMBERS = frozenset({"one", "many", "mass", "mod"})
DIRECTIONS = frozenset({"in", "out"})
STATUSES = ("declined", "completed", "tried")


@NOUNS.rule("TERM.denominated in CURRENCY", "in? CURRENCY TERM.denominated")
def denomination(_: Context, *matched: Token) -> Built:
    return first(filter(None, matched), K.CURRENCY)


@NOUNS.rule(
    "DET? TERM.same? TERM.memo TERM.memo? of|VERB.be|as|:|,? MEMO", "DET? MEMO TERM.memo", "VERB.report as MEMO.quoted"
)
def memo(_: Context, *matched: Token) -> Built:
    return next(token for token in matched if token and token.kind is K.MEMO).but("labelled")


@NOUNS.rule("CURRENCY|MEMO NOUN")
def modifier_after_noun(_: Context, modifier: Token, noun: Token) -> Built:
    return (
        [noun.but(start=modifier.start), modifier.but("labelled")]
        if not modifier.has("labelled") or modifier.kind is K.CURRENCY
        else None
    )


NOUNS.rule("CURRENCY.labelled|MEMO.labelled NOUN")(
    lambda _, modifier, noun: [noun, modifier] if noun.start < modifier.end + 2 else None
)


NOUNS.drop("<NOUN.wire|NOUN.check proceeds")


@NOUNS.rule("NOUN.many and other? >credits|debits|inflows|outflows")
def and_the_rest(context: Context, some: Token, *_: Token) -> Built:
    """ "Withdrawals and other debits" are the debits."""
    same_way = some.tags & DIRECTIONS == context.after[0].tags & DIRECTIONS
    return [] if same_way and not some.has(*CHANNELS) and not first(context.before[-1:], K.NOUN) else None


@NOUNS.rule("non NOUN")
def other_channels(_: Context, _non: Token, channel: Token) -> Built:
    others = set(CHANNELS) - channel.tags
    return phrase(K.NOUN, "mod", *others) if channel.has(*CHANNELS) else None


@NOUNS.rule("NOUN NOUN")
def compound(_: Context, left: Token, right: Token) -> Built:
    if left.has("many", "particle") or right.has("particle"):
        return None
    if left.has("soft") != right.has("soft") and left.has(*DIRECTIONS) and right.has(*DIRECTIONS):
        left, right = (token.but(drop=["soft", "out"]) if token.has("soft") else token for token in (left, right))
    for group in (DIRECTIONS, set(CHANNELS)):
        if left.tags & group and right.tags & group and left.tags & group != right.tags & group:
            return None
    number = left.tags & NUMBERS if right.has("mod") else right.tags & NUMBERS
    tags = (left.tags | right.tags) - NUMBERS | number
    return right.but(tags=tags - ({"vague", "neutral"} if tags & {*CHANNELS} else set()), word="")


@NOUNS.rule("NOUN ,? and|or|nor? by|via|in? NOUN")
def either_kind(context: Context, left: Token, comma: Token, link: Token | None, _by: Token, right: Token) -> Built:
    """ "Cash and check deposits" are one set of rows, where one selection can hold them."""
    ahead, behind = context.after[:2], context.before[-2:]
    own_figures = first(behind, K.NUMBER) or first(behind, K.MONEY) or first(behind, K.DET, "a")
    if not (link or (comma and first(ahead, K.LINK))) or (
        own_figures and left.has("many", "one") and not right.has("many")
    ):
        return None
    if own_figures and (first(ahead, K.MONEY) or first(ahead, K.MEASURE)) and left.has("many"):
        return None
    channels, other = left.tags & set(CHANNELS), right.tags & set(CHANNELS)
    one_way = (
        left.tags & DIRECTIONS == right.tags & DIRECTIONS
        or not right.has(*DIRECTIONS)
        or not left.has("many", *DIRECTIONS)
    )
    if channels and other and channels != other and one_way:
        tags = (left.tags | right.tags) - NUMBERS
    elif (left.tags | right.tags) >= DIRECTIONS and (
        channels == other or (not channels and left.has("mod")) or not other
    ):
        tags = (left.tags | right.tags) - NUMBERS - {"soft", "drawn"}
    else:
        return None
    if any(left.has(status) != right.has(status) for status in ("declined", "tried")):
        return None
    return right.but("list", *["or"] * bool(link and link.has("or")), tags=tags | right.tags & NUMBERS)


@NOUNS.rule(
    "TERM.excluding DET|ALL? NOUN.declined", "with|DET|setting|leaving|putting? NOUN.declined VERB.be? TERM.excluding"
)
def excluding_declined(*_: Token) -> Built:
    return phrase(K.NOUN, "mod", "completed")


@NOUNS.rule("TERM.excluding DET? NOUN CURRENCY")
def excluding_a_currency(context: Context, _excluding: Token, _det: Token, _noun: Token, left_out: Token) -> Built:
    others = {use.currency for use in context.subject.usage} - {left_out.value}
    return left_out.but(value=others.pop()) if len(others) == 1 and not _noun.has("in", "out") else None


@NOUNS.rule("CURRENCY portion|part|share of")
def part_in_a_currency(_: Context, currency: Token, *_rest: Token) -> Built:
    return currency


@NOUNS.rule("including DET? NOUN.declined >,|)|VERB|MEASURE.verb", "NOUN.declined included >,|)")
def including_declined(*_: Token) -> Built:
    return phrase(K.NOUN, "mod", "tried")


@NOUNS.rule("the TERM.same UNIT.party|UNIT.country|UNIT.bank >!as|that")
def one_and_the_same(context: Context, _the: Token, _same: Token, unit: Token) -> Built:
    """With no earlier clause to look back to, "the same beneficiary" is a single one."""
    plural = first(context.before, K.ALL) or first(context.before, K.NOUN, "many")
    if not plural or first(context.before, K.LINK, "and", "stop") or first(context.before, K.PARTY):
        return None
    return unit.but("counted", value=Quantity(Decimal(1)))


@NOUNS.rule("NOUN.mod UNIT", "TERM.distinct|TERM.consecutive UNIT")
def described_unit(_: Context, modifier: Token, unit: Token) -> Built:
    if modifier.has("distinct", "consecutive", "foreign", "domestic", "high_risk", "each"):
        return unit.but(*modifier.tags - {"mod", "each"})
    return None


NOUNS.drop("TERM.distinct >NOUN|UNIT")


@NOUNS.rule("NOUN UNIT.party|UNIT.bank|UNIT.country")
def unit_of_kind(_: Context, kind: Token, unit: Token) -> Built:
    """ "Wire beneficiaries" are the beneficiaries of wires."""
    if kind.has("many", "mod", "vague", "particle"):
        return None
    if not unit.has("many"):
        return [unit, kind.but("mass", drop=["one"], prep="via")] if unit.has("in", "out") else None
    return [unit, kind.but("many", drop=["one", "mass"], prep="of")]


NOUNS.drop(
    "NUMBER.single",
    where=lambda context: first(context.tokens, K.MEASURE, "max", "min") or first(context.before, K.NEG),
)


NOUNS.drop("<in one >NOUN", where=lambda context: first(context.before, K.MEASURE, "max", "min"))
NOUNS.rule("NOUN.many , LINK.part VERB.be NUMBER >PREP|PERIOD|,")(lambda _, noun, *rest: [rest[-1], noun])
NOUNS.read_as(
    K.VERB, "be", "LINK.exhaustive >NOUN",
    where=lambda context: first(context.before, K.PERCENT) and not first(context.after, K.MONEY),
)  # fmt: skip


NOUNS.rule("<ALL NUMBER of >DET")(lambda _, count, _of: count.but("counts"))
NOUNS.drop("DET.a group of >NUMBER")


@NOUNS.rule("NUMBER UNIT")
def counted_unit(_: Context, count: Token, unit: Token) -> Built:
    return count.but("counts") if unit.has("occasion") else unit.but("counted", value=count.value)


@NOUNS.rule("NUMBER MEASURE.total|MONEY? NOUN")
def counted_noun(_: Context, count: Token, between: Token | None, noun: Token) -> Built:
    if not noun.has("one", "many") or count.has("counts"):
        return None
    return [count.but("counts"), *([between] if between and between.kind is K.MONEY else []), noun]


@NOUNS.rule("NOUN.many and VERB NUMBER >!NOUN|UNIT|MONEY|MEASURE|of|CURRENCY")
def counted_again(context: Context, noun: Token, link: Token, verb: Token, count: Token) -> Built:
    """ "Received three wires and sent four" is four wires."""
    if count.has("counts") or noun.has(*DIRECTIONS) or not first(context.before[-1:], K.NUMBER, "counts"):
        return None
    return [noun, link, verb, count.but("counts"), noun.but(start=count.end, end=count.end)]


@NOUNS.rule("PERIOD and NUMBER >in|during|on")
def counted_in_another_period(context: Context, period: Token, link: Token, count: Token) -> Built:
    """ "Two wires in June and three in July"."""
    counts = of_kind(context.before, K.NUMBER)
    parallel = len(counts) == 1 and counts[0].has("counts") and first(context.after[1:2], K.PERIOD)
    return [period, link, count.but("counts")] if parallel else None


NOUNS.drop("<on each of >UNIT.day", where=lambda context: not first(context.tokens, K.MONEY))
NOUNS.drop("DET.a|DET.the? MEASURE.total of >NUMBER.counts|UNIT.counted")


@NOUNS.rule("TERM.excluding DET? NOUN|PRONOUN? from|to|with|in? PARTY|COUNTRY")
def party_left_out(
    _: Context, _excluding: Token, _det: Token, noun: Token | None, prep: Token | None, who: Token
) -> Built:
    only_some = noun and noun.has(*CHANNELS, "declined", "completed")
    return None if only_some else who.but("excluded", "or", prep=prep.value if prep else "with")


@NOUNS.rule("TERM.excluding DET.the? by|in? NOUN >!PREP")
def channel_left_out(context: Context, excluding: Token, _the: Token, _by: Token, noun: Token) -> Built:
    """ "Excluding cash deposits" leaves cash out only where the rest is of money coming in."""
    ways = noun.tags & DIRECTIONS
    others = [token for token in context.tokens if token is not noun and token.kind in (K.NOUN, K.VERB)]
    one_way = not ways or any(token.has(*ways, "receive" if "in" in ways else "send") for token in others)
    return other_channels(context, excluding, noun) if one_way and not noun.has(*STATUSES) else None
