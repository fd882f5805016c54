"""Whether a clause says more about the payment before it, so that the two must hold of the same rows."""

from sar.checker.clauses.clause import Clause, slot
from sar.checker.words.tokens import K, Token, first, of_kind

FACTS = {K.MONEY, K.PERIOD, K.PARTY}


def detail_of(earlier: Clause, clause: Clause) -> Token | None:
    """The word that can only look back: "…; the sender was Acme", "…, and the total was $5"."""
    tokens = _own_words(clause)
    if {K.MONEY, K.PERIOD} <= _facts(clause) or first(tokens, K.NOUN, "one", "many"):
        return None
    figure_alone = not first(tokens, K.NOUN) and not first(tokens, K.PERIOD) and not first(tokens, K.PARTY)
    details = (
        token
        for token in tokens
        if (token.kind is K.UNIT and not token.has("counted"))
        or (token.has("value", "vague") and _is_one_payment(earlier))
        or (token.isa(K.MEASURE, "total", "average", "count") and figure_alone)
    )
    return next((token for token in details if token.det == "the"), None)


def completes(earlier: Clause, clause: Clause) -> bool:
    """Whether the clause gives only what the other left out: "…sent a wire on Monday, and Acme received $5"."""
    tokens = _own_words(clause)
    apart = clause.after or clause.order or earlier.order or "also" in clause.links or first(tokens, K.WHEN)
    new_payment = any(noun.det not in ("the", "these") and not noun.has("vague") for noun in of_kind(tokens, K.NOUN))
    if apart or new_payment or _is_of_many(tokens) or not _is_one_payment(earlier) or _facts(earlier) & _facts(clause):
        return False
    # With no amount or date, "…and the customer has paid Acme" is a remark of its own.
    role = any(unit.has("one") and unit.det != "a" for unit in of_kind(tokens, K.UNIT, "party"))
    outcome = first(tokens, K.VERB, "decline", "completed") or first(tokens[:1], K.NOUN, "vague")
    return bool(first(tokens, K.MONEY) or first(tokens, K.PERIOD, "day") or role or outcome)


def is_of_several(clause: Clause) -> bool:
    return any(token.isa(K.NOUN, "many") or token.isa(K.MEASURE, "total") for token in clause.tokens)


def _own_words(clause: Clause) -> list[Token]:
    return [token for token in clause.tokens if not token.isa(K.PERIOD, "shared")]


def _facts(clause: Clause) -> set[K]:
    return FACTS.intersection(map(slot, _own_words(clause)))


def _is_of_many(tokens: list[Token]) -> bool:
    return any(
        token.kind in (K.NUMBER, K.NEG, K.ALL, K.PERCENT) or token.has("many", "total", "average") for token in tokens
    )


def _is_one_payment(clause: Clause) -> bool:
    tokens = clause.tokens
    single = first(tokens, K.NOUN, "one") or first(tokens, K.PERIOD, "day") or _facts(clause) == {K.MONEY, K.PARTY}
    role = any(unit.det == "the" and unit.has("one") for unit in of_kind(tokens, K.UNIT, "party"))
    return bool(single or role) and not _is_of_many(tokens)
