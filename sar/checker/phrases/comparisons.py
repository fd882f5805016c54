"""The grammar of comparing one set of rows with another."""

from decimal import Decimal
from itertools import takewhile

from sar.checker.phrases.figures import BY_FAR
from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token, first, of_kind

COMPARISONS = Grammar()
COMPARATIVES = {"more": "gt", "higher": "gt", "greater": "gt", "less": "lt", "fewer": "lt", "lower": "lt"}


@COMPARISONS.rule("BOUND.gt|BOUND.well_over DET? >NOUN")
def exceeds_other_rows(context: Context, bound: Token, _det: Token) -> Built:
    """ "Credits exceeded debits" is a ratio of more than one."""
    ways = [noun.tags & {"in", "out"} for noun in of_kind(context.tokens, K.NOUN, "many")]
    if len(ways) != 2 or ways[0] | ways[1] != {"in", "out"} or first(context.tokens, K.MONEY):
        return None
    ratio = phrase(K.PERCENT, value=Quantity(Decimal(100), "gt", "%", by_far=bound.has("well_over")), at=bound)
    be = [phrase(K.VERB, "be", "finite", value="be", at=bound)] * bound.has("verb")
    return [*be, ratio, phrase(K.PREP, "of", value="of", at=bound)]


@COMPARISONS.rule("than|BOUND.gt any other? UNIT.party did?")
def more_than_any_other(context: Context, *matched: Token) -> Built:
    """ "More wires than any other" ranks by number, and "more money" by value."""
    if matched[0].word == "more than":
        return [matched[0].but(kind=K.MEASURE, tags={"leads"}), matched[3].but(prep="with")]
    more = next((token for token in context.before if token.word == "more"), None)
    if not more or matched[0].word != "than":
        return None
    at = context.tokens.index(more)
    counted = first(context.tokens[at + 1 : at + 2], K.NOUN, "many")
    context.tokens[at] = more.but(kind=K.MEASURE, tags={"leads", *["by_count"] * bool(counted)})
    return [matched[3].but(prep="with")]


@COMPARISONS.rule("BOUND.gt|BOUND.lt the MONEY seen|recorded >in|during")
def the_figure_seen(context: Context, bound: Token, _the: Token, money: Token, _seen: Token) -> Built:
    """ "Credits of $9 in May were above the $5 seen in June" is above credits of $5 in June."""
    subject = list(takewhile(lambda token: not token.isa(K.PREP, "of"), context.before))
    if not (all(token.kind is K.NOUN or token.has("total") for token in subject) and first(subject, K.NOUN, "many")):
        return None
    repeated = [token.but(start=money.start, end=money.start) for token in context.before[: len(subject) + 1]]
    return [bound, *repeated, money]


@COMPARISONS.rule("VERB.be? BOUND.gt|BOUND.lt|BOUND.well_over|BOUND.well_under >NOUN|DET|MEASURE.total")
def one_figure_against_another(context: Context, be: Token | None, bound: Token) -> Built:
    """ "Credits of $9 exceeded debits of $5" states both figures, which must then compare as it says."""
    sides = context.before, context.after
    amounts = [of_kind(side, K.MONEY) for side in sides]
    unclear = any(
        token.kind in (K.NEG, K.ALL, K.PERCENT, K.ORDER) or token.has("and", "or") for token in context.tokens
    )
    if not (be or bound.has("verb")) or unclear or any(len(side) != 1 for side in amounts):
        return None
    (one,), (other,) = ([money.value for money in side] for side in amounts)
    named = all(first(side, K.NOUN) or first(side, K.VERB, "send", "receive", "deposit", "withdraw") for side in sides)
    comparable = one.op == other.op == "eq" and one.unit == other.unit
    limit = Quantity(other.value, BY_FAR.get(bound.value, bound.value), by_far=bound.value in BY_FAR)
    if not (named and comparable and limit.holds(one.value)):
        return None
    posted = phrase(K.VERB, "post", "finite", value="post", at=bound)
    context.tokens.append(posted.but(start=context.tokens[-1].end, end=context.tokens[-1].end))
    return [posted, phrase(K.LINK, "and", "contrast", at=bound)]


@COMPARISONS.rule("BOUND.verb those in|of|for|during PERIOD >!NOUN|PREP|VERB|MONEY|LINK")
def exceeded_another_period(context: Context, bound: Token, *matched: Token) -> Built:
    """ "Deposits in May exceeded those in June", by value."""
    period = matched[-1]
    if not bound.has("gt", "lt") or period.has("list", "same") or first(context.before, K.LINK):
        return None
    versus = bound.but(kind=K.MEASURE, tags={"versus", bound.value}, value=period.value, end=period.end)
    return [phrase(K.VERB, "be", "finite", value="be", at=bound), versus]


@COMPARISONS.rule(",? than in|during PERIOD >!NOUN|PREP|VERB|MONEY")
def than_in_another_period(context: Context, *matched: Token) -> Built:
    """ "More wires in May than in June" compares their number, and "more money" or "higher" their value."""
    word = next((token for token in context.before if token.word in COMPARATIVES), None)
    if not word or len(of_kind(context.before, K.PERIOD)) != 1 or matched[-1].has("list", "same"):
        return None
    at = context.tokens.index(word)
    counted = word.word in ("more", "fewer") and first(context.tokens[at + 1 : at + 2], K.NOUN, "many")
    # "$5 more" is a difference, and an amount after the other period may be that period's.
    other_amount = first(context.tokens[:at][-2:], K.MONEY) or first(context.after, K.MONEY)
    if other_amount or (word.word == "fewer" and not counted):
        return None
    tags = {"versus", COMPARATIVES[word.word], *["by_count"] * bool(counted)}
    context.tokens[at] = word.but(kind=K.MEASURE, tags=tags, value=matched[-1].value)
    return []
