"""Reads what a sentence says of a counterparty or a country, apart from any transaction."""

from sar.checker.meaning.conditions import condition
from sar.checker.proof.claims import Claim, Exists
from sar.checker.proof.facts import Fact
from sar.checker.proof.selection import ANY_STATUS, Selection
from sar.checker.subject import Subject
from sar.checker.words.quantities import ALL_TIME
from sar.checker.words.tokens import K, NotUnderstood, Token, first


def about_others(words: list[Token], subject: Subject) -> Claim:
    """Where a counterparty banks, and whether a country is high-risk."""
    tokens = [
        token
        for token in words
        if token.kind not in (K.LINK, K.SOURCE) and not token.isa(K.VERB, "be", "have", "report")
    ]
    places = [token for token in tokens if token.kind in (K.PARTY, K.BANK, K.COUNTRY)]
    rest = [token for token in tokens if token not in places]
    if (
        len(places) == 1 == len(rest)
        and places[0].kind is K.COUNTRY
        and rest[0].has("high_risk", "listed")
        and len(places[0].value) == 1
    ):
        return Fact("high_risk_country", places[0].value[0])
    plain = all(
        token.isa(K.FIELD, "holds")
        or (token.word in ("located", "based", "domiciled", "situated") and first(places, K.COUNTRY))
        or (token.isa(K.UNIT, "account", "party") and not token.has("counted"))
        for token in rest
    )
    lone = len({token.kind for token in places if not token.has("numbered")}) == len(
        [token for token in places if not token.has("numbered")]
    )
    placed = all(
        (token.prep in ("at", "in", "with", "held") or (token.kind is K.PARTY and not token.prep))
        and not token.has("list", "possessor")
        for token in places
    )
    owns = first(tokens, K.FIELD, "holds") and not (
        first(tokens, K.UNIT, "account")
        or first(tokens, K.PARTY, "numbered")
        or any(t.word.startswith("bank") for t in rest)
    )
    if (
        not (plain and lone and placed and first(places, K.PARTY) and (len(places) > 1 or first(rest, K.UNIT, "party")))
        or owns
        or not (rest or first(places, K.PARTY, "numbered"))
    ):
        raise NotUnderstood("The ledger does not record this", *tokens)
    selection = Selection(status=ANY_STATUS, spans=(ALL_TIME,))
    for token in places:
        selection &= condition(token, subject)
    return Exists(selection)
