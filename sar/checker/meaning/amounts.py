"""What each amount in a clause is: a condition on single rows, or a total, an average or a range of them all."""

from sar.checker.clauses.clause import Clause, main_verb
from sar.checker.clauses.readings import Choices
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

EACH, TOTAL = "each", "total"
MEASURES = ("total", "average", "median", "range", "max", "min")


def amount_roles(clause: Clause, choices: Choices) -> dict[Token, str]:
    """EACH, or the measure that the amount gives."""
    tokens = clause.tokens
    amounts = of_kind(tokens, K.MONEY)
    unused = [token for token in of_kind(tokens, K.MEASURE, *MEASURES) if token is not clause.quantifier]
    roles: dict[Token, str] = {}
    for money in amounts:
        previous = next(reversed(roles), None)
        last = money is amounts[-1]
        leading = [measure for measure in unused if tokens.index(measure) < tokens.index(money)]
        if (
            money.has("each")
            and not money.has("average")
            and not any(measure.has("average", "range") for measure in leading)
        ):
            roles[money] = EACH
        elif money.has("total", "average", "several"):
            roles[money] = "average" if money.has("average") else TOTAL
            unused = [measure for measure in unused if measure not in leading or measure.value != roles[money]]
        elif _describes_noun(tokens, money) and not money.value.is_point and not (last and leading):
            roles[money] = EACH
        elif measure := next(reversed(leading), None) or (last and next(iter(unused), None)):
            unused.remove(measure)
            roles[money] = EACH if measure.has("range") and _picks_rows(clause) else measure.value
        elif (
            previous
            and not money.value.is_point
            and not first(tokens[tokens.index(previous) : tokens.index(money)], K.NOUN)
        ):
            roles[money] = roles[previous]
        else:
            roles[money] = _unmarked(clause, money, choices)
    if stray := [
        measure
        for measure in unused
        if not measure.has("total") and not (measure.has("range") and first(tokens, K.PERIOD))
    ]:
        raise NotUnderstood("No figure is given for this", *stray)
    if first(tokens, K.NOUN, "each") and TOTAL in roles.values() and not any(t.has("total") for t in tokens):
        raise NotUnderstood("It is not clear whether this is of each or of all", *roles)
    if first(tokens, K.NOUN, "one") and not any(noun.has("many", "activity") for noun in of_kind(tokens, K.NOUN)):
        # "A wire totaling $500" is one row, and never the sum of several.
        return {money: EACH if role == TOTAL and not money.has("several") else role for money, role in roles.items()}
    return roles


def _picks_rows(clause: Clause) -> bool:
    return clause.quantifier is not None and clause.quantifier.kind is not K.MONEY


def _describes_noun(tokens: list[Token], money: Token) -> bool:
    """ "Wires over $5,000" and "deposits to the account in amounts under $10,000", with no verb between."""
    before = tokens[: tokens.index(money)]
    noun = next((at for at in reversed(range(len(before))) if before[at].isa(K.NOUN, "many", "one")), None)
    if money.has("ratio", "expected") or (before and before[-1].word in ("amounts", "sums", "increments")):
        return not money.has("ratio", "expected")
    if noun is None or main_verb(tokens) in range(noun, len(before)):
        return False
    return not any(
        token.kind in (K.MONEY, K.LINK) or token.isa(K.MEASURE, *MEASURES) for token in before[noun:]
    ) and not (money.has("threshold") and first(tokens, K.MEASURE, "daily"))


def _is_sum_of_subject(clause: Clause, at: int) -> bool:
    """ "Spending was $500" and "the amount deposited was $500" leave no other row out."""
    verb = main_verb(clause.tokens)
    if verb is None or verb > at or not clause.tokens[verb].has("be", "have") or clause.is_item:
        return False
    return any(token.has("value", "mass") and not token.prep for token in clause.tokens[:verb])


def _unmarked(clause: Clause, money: Token, choices: Choices) -> str:
    """An amount with no word such as "total" or "each" beside it."""
    tokens = clause.tokens
    at, point = tokens.index(money), money.value.is_point
    count, plural = first(tokens, K.NUMBER), first(tokens, K.NOUN, "many")
    before_noun = (
        bool(tokens[at + 1 : at + 2]) and tokens[at + 1].isa(K.NOUN, "one", "many") and not tokens[at + 1].prep
    )
    if first(tokens, K.MEASURE, "daily", "monthly") or (
        not point and any(unit.has("time") for unit in of_kind(tokens, K.UNIT, "counted"))
    ):
        return TOTAL
    if point and first(tokens, K.NEG, "verb") and clause.parent and not first(clause.parent.tokens, K.NOUN, "one"):
        # "The wires were not $500" may deny their sum.
        return TOTAL
    if _picks_rows(clause) or before_noun or money.det == "another" or first(tokens, K.NOUN, "one", "each"):
        return EACH
    if negation := first(tokens, K.NEG):
        # "No wires over $500" is of single rows. "Did not send over $500" and "did not send $500" are of the sum.
        never = negation.has("ever") and (
            plural or point or not first(tokens, K.PERIOD) or choices.doubt("at one time")
        )
        any_row = never or any(token.det == "any" for token in tokens)
        return EACH if any_row or (negation.has("determiner") and (plural or point)) else TOTAL
    if money.has("ratio", "expected"):
        return TOTAL
    if count:
        if count.prep in ("among", "over", "in", "through") or (
            tokens.index(count) > at and count.prep not in ("on", None)
        ):
            return TOTAL
        summed = first(tokens[:at], K.MEASURE, "value") and tokens[at - 1].word in ("worth", "valued", "value")
        # "Two deposits of $500" are of $500 each.
        choose = choices.doubt if money.prep == "of" else choices.equally
        return TOTAL if summed or (point and choose("each or in all")) else EACH
    if not point or first(tokens, K.UNIT, "counted") or first(tokens, K.PARTY, "list") or first(tokens, K.DURATION):
        return TOTAL
    if plural:
        listed = money.prep in ("of", "for") and (clause.after or clause.items or first(tokens, K.PERIOD, "list"))
        return EACH if listed and not choices.equally("one or all") else TOTAL
    period = first(tokens, K.PERIOD)
    if money.has("listed") and not _is_sum_of_subject(clause, at):
        return EACH
    if money.has("sole") or _is_sum_of_subject(clause, at):
        return EACH if choices.doubt("one of several") else TOTAL
    if (
        (period and period.has("day"))
        or (not period and money.value.op == "eq")
        or (period and period.has("shared") and clause.is_item)
    ):
        return TOTAL if choices.equally("one or all") else EACH
    return EACH if choices.doubt("one of several") else TOTAL
