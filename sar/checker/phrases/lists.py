"""Lists of like things, and the links of a comparison."""

from dataclasses import replace
from itertools import takewhile

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import Condition
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
LISTED = (T.PERIOD, T.MONEY, T.PARTY, T.COUNTRY, T.BANK, T.BRANCH, T.ACCOUNT, T.CONDUCTOR, T.CONDITION)
COMPARE = token(T.LINK, T.COMPARE)


def _is_the_only_list(tokens: list[Token]) -> bool:
    others = [one for one in tokens[:-1] if one.has(*LISTED, T.NOUN) and one.value]
    has_options = any(len(one.value[0].options) > 1 for one in others if one.has(T.NOUN, T.CONDITION))
    return not (has_options or first(tokens, T.AND) or any(len(one.value) > 1 for one in others if one.has(*LISTED)))


def continues(context: Context, link: Token, item: Token) -> bool:
    """Whether the item belongs to the list before it, and does not open a clause."""
    following = context.after[0] if context.after else None
    if (
        following
        and following.has(T.VERB)
        and any(one.has(T.VERB) and not one.word.endswith("ing") for one in context.before)
    ):
        return following.has(T.MEASURE) or following.word.endswith("ing")
    if link.word != ",":
        return True
    run = takewhile(lambda one: one.has(T.LINK) or one.tags & item.tags & {*LISTED, T.NOUN}, context.after)
    return first(run, T.AND, T.OR) is not None


@grammar.rule("{0} ,? and|or|, {0}".format("|".join(tag.name for tag in LISTED)))
def one_list(context: Context, left: Token, _comma: object, link: Token, right: Token) -> Built:
    if (
        not left.tags & right.tags & {*LISTED}
        or right.prep not in ("", left.prep)
        or right.has(T.INNER) != left.has(T.INNER)
    ):
        return None
    following = context.after[0] if context.after else None
    opens_a_clause = following and not following.prep and following.has(T.HOLDER, T.MONEY, T.NOUN, T.NAME, T.NUMBER)
    if not continues(context, link, right) or (
        opens_a_clause and first(context.before, T.VERB) and not left.has(T.INNER)
    ):
        return None
    if left.has(T.CONDITION):
        options = tuple(option for one in (left, right) for option in one.value[0].options)
        return left.but(value=(Condition("memo", options, f"{left.value[0].label} or {right.value[0].label}"),))
    return left.but(
        *(link.tags & {T.OR}), without=left.tags & {T.DAY, T.ID} - right.tags, value=left.value + right.value
    )


grammar.rewrite("PERIOD|NAME ( MONEY )", 0, 2)
grammar.rewrite("<UNIT+SPAN ,|( PERIOD ,|)?", 1)
grammar.rewrite("MONEY ( PERIOD )", 0, 2)
grammar.rewrite(",? RESPECTIVELY", 1)
grammar.rule("<MONEY RESPECTIVELY")(
    # With one list only, it pairs nothing.
    lambda context, _word: [] if _is_the_only_list(context.before) else None
)
grammar.rewrite("<MONEY , or PERCENT , >NOUN", 2)
grammar.rewrite(", or PERCENT ,?", 0, 2)
grammar.rewrite("BOUND >NOUN|MODIFIER|TOTAL|THESE|NUMBER|PICK|MONEY+THE|INNER", 0, COMPARE)
grammar.rewrite("BOUND >PERIOD >NOUN", 0, COMPARE)
grammar.rule("BE|PART PERCENT >NOUN|VALUE")(
    lambda context, _is, share: [share, COMPARE] if first(context.before, T.NOUN) else None
)


@grammar.rule("BE NUMBER+TIMES VALUE+THE|MORE? than? >NOUN|INNER|TOTAL|PERIOD")
def times_as_much(context: Context, verb: Token, times: Token, *_: object) -> Built:
    multiple = token(T.BOUND, T.BY_VALUE, word="gt", value=replace(times.value, unit="times"))
    return [verb, multiple, COMPARE] if first(context.before, T.NOUN) else None


grammar.rewrite(",? than", COMPARE)
