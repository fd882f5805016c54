"""Whose transactions a clause speaks of: the subject's, or those of another party whom it names."""

from sar.checker.subject import Cast, Subject
from sar.checker.words.tokens import T, Token, first


def whose(tokens: list[Token], cast: Cast, inherited: Subject | None) -> tuple[Subject, Token | None]:
    """Whose transactions the clause speaks of, and the party that it names for them if that is not the subject."""
    parties = [one for one in tokens if one.has(T.PARTY) and len(one.value) == 1 and one.value[0].accounts]
    actor = next((one for one in parties if not one.prep and not one.has(T.OWNER, T.INNER)), None)
    owner = _possessor(tokens, parties, actor)
    if not owner and not inherited and not first(tokens, T.HOLDER, T.ACCOUNT):
        owner = _one_of_two_others(tokens, parties, actor) or _acting_customer(tokens, actor)
    return (cast.subject(owner.value[0].accounts), owner) if owner else (inherited or cast.main, None)


def _possessor(tokens: list[Token], parties: list[Token], actor: Token | None) -> Token | None:
    """ "Okafor's wires", and "Okafor sent his wires"."""
    head = first(tokens, T.NOUN)
    has_his_own = head and head.has(T.OWNER) and not first(tokens, T.UNIT)
    named = (one for one in parties if one.has(T.OWNER) and one.value[0].customer)
    return next(named, actor if has_his_own else None)


def _one_of_two_others(tokens: list[Token], parties: list[Token], actor: Token | None) -> Token | None:
    """A payment between two others is not the subject's. "Acme wired $500 from Hanse Bank" names Acme's own bank."""
    own_side = ("at", "from") if first(tokens, T.SEND) else ("at",)
    named = [one for one in tokens if one.has(T.PARTY, T.COUNTRY, T.BANK) and not one.has(T.ADJECTIVE, T.OWN_BANK)]
    others = [one for one in named if one.has(T.PARTY) or one.prep not in own_side]
    if len({one.value for one in others}) < 2 or not parties or not (actor or all(one.has(T.PARTY) for one in others)):
        return None
    return next((one for one in parties if one.value[0].customer), actor or parties[0])


def _acting_customer(tokens: list[Token], actor: Token | None) -> Token | None:
    return actor if actor and actor.value[0].customer and not first(tokens, T.UNIT, T.PERCENT, T.PART) else None
