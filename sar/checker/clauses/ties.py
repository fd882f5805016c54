"""Refuses the ties between people, places and records that the ledger does not hold."""

from sar.checker.clauses.frames import FRAMES, OUTSIDE, PARTICIPANTS
from sar.checker.words.tokens import K, NotUnderstood, Token, first

RECORD_KEEPING = ("report", "have", "be", "post", "decline")


def check_source(tokens: list[Token], at: int) -> None:
    """Records show things. They are never sent, and only the bank itself credits, debits or receives."""
    token, verb = tokens[at], next((t for t in tokens[at:] if t.kind is K.VERB), None)
    allowed = (*RECORD_KEEPING, "credit", "debit", "receive") if token.has("bank") else RECORD_KEEPING[:-2]
    follows_verb = any(t.kind is K.VERB for t in tokens[:at])
    if token.has("bank") and token.prep in ("to", "into") and first(tokens, K.VERB, "put", "deposit"):
        return
    if token.prep or follows_verb or verb is None or not verb.has(*allowed):
        raise NotUnderstood("The ledger does not record this", token)


def check_relation(tokens: list[Token], at: int) -> None:
    """Between two participants the ledger knows payments, who holds an account, and where. It knows no other tie."""
    token = tokens[at]
    before = [other for other in tokens[:at] if not (other.kind is K.LINK or other.isa(K.VERB, "be"))]
    if token.has("possessor") and any(
        t.has("bank", "party") or t.word in ("funds", "money") for t in tokens[at + 1 : at + 2]
    ):
        raise NotUnderstood("The ledger does not record how these are related", token)
    if token.isa(K.BANK, "own") and not token.prep and first(tokens[max(at - 1, 0) : at + 2], K.VERB, *FRAMES):
        raise NotUnderstood("The ledger records the subject's payments, and not the bank's", token)
    if (
        not before
        or (other := before[-1]).kind not in PARTICIPANTS
        or other.has("time")
        or token.kind not in (K.SELF, K.PARTY)
    ):
        return
    of_account = other.has("account", "numbered") and (token.kind is K.SELF) == (other.kind is K.SELF)
    # "The beneficiary of the account's wires" and "activity on the account with Acme" tie nobody.
    of_rows = (
        token.has("possessor")
        or (other.isa(K.SELF, "account") and token.prep == "with")
        or other.prep == token.prep == "with"
    )
    jointly = (
        not token.prep
        and not other.prep
        and {token.kind, other.kind} == {K.SELF, K.PARTY}
        and tokens[at - 1].has("and")
    )
    of_rows = of_rows or (token.prep == "with" and first(tokens[at + 1 : at + 2], K.VERB, "post") is not None)
    if jointly or (
        token.prep in ("with", "of", "held")
        and not (of_account or of_rows or token.has("account", "numbered", "excluded"))
    ):
        raise NotUnderstood("The ledger does not record how these are related", other, token)


def check_place(tokens: list[Token], at: int) -> None:
    """A place is where the counterparty's account is. The ledger does not say where anybody stood."""
    token, before = tokens[at], [t for t in tokens[:at] if t.kind in PARTICIPANTS]
    names_other = before and before[-1].kind in OUTSIDE
    spent = first(tokens, K.NOUN, "card") or (
        first(tokens, K.VERB, "originate", "arrive", "move") and not first(tokens, K.SELF, "person")
    )
    if not (names_other or spent or token.prep in ("with", "as") or token.has("own")):
        raise NotUnderstood("The ledger does not record where this took place", token)


def renames_other_side(tokens: list[Token], at: int) -> bool:
    """ "Acme, its owner" and "Acme, which is a bank" say what a counterparty is."""
    token, before = tokens[at], [t for t in tokens[:at] if not t.isa(K.VERB, "be")]
    if len(before) < 2 or before[-1].kind is not K.LINK or before[-2].kind not in PARTICIPANTS:
        return False
    return (token.kind is K.SELF) != (before[-2].kind is K.SELF) or (
        before[-2].kind is K.PARTY and token.isa(K.UNIT, "bank")
    )
