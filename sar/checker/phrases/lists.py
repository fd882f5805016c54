"""The grammar of lists of parties, places, dates and accounts."""

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.words.quantities import Span
from sar.checker.words.tokens import K, Token, first

LISTS = Grammar()
LIST = "PARTY.list|COUNTRY.list|PERIOD.list|BANK.list"


@LISTS.rule(*(f"{kind} ,? and|or|nor? {kind}" for kind in ("PARTY", "BANK", "COUNTRY", "PERIOD", "SELF.numbered")))
def listed(context: Context, left: Token, comma: Token | None, conjunction: Token | None, right: Token) -> Built:
    if not (comma or conjunction) or left.has("numbered") != right.has("numbered") or left.has("same"):
        return None
    after = context.after[0] if context.after else None
    clause_follows = after and after.kind in (K.VERB, K.AUX) and after.word.endswith(("ed", "t", "d", "s"))
    if left.kind is K.PERIOD:
        if (after and after.kind in (K.MONEY, K.NUMBER)) or left.has("day") != right.has("day") or right.prep:
            return None
    elif clause_follows and (first(context.before, K.VERB) or not conjunction):
        return None
    value = left.value | right.value if left.kind is K.SELF else left.value + right.value
    if left.kind is K.PERIOD and not left.has("day", "list") and left.value[0].end == right.value[0].start:
        figures = any(token.kind in (K.MONEY, K.NUMBER, K.PERCENT, K.DURATION, K.NEG) for token in context.tokens)
        if figures and not any(token.word in ("both", "each", "respectively") for token in context.tokens):
            # "Five wires in March and April" is of the two months together.
            return left.but(value=(Span(left.value[0].start, right.value[0].end),))
    choice = conjunction is not None and conjunction.has("or")
    return left.but("list", *["or"] * choice, value=value, asides=left.asides + right.asides, drop=["own"])


@LISTS.rule(f"ALL.both|either {LIST}", f"each of {LIST}")
def both(_: Context, word: Token, *matched: Token) -> Built:
    """A figure for "both March and April" is a figure for each."""
    return matched[-1].but(*["severally"] * (word.kind is K.ALL))
