"""Who pays whom: the direction of a clause, from its verbs, prepositions and nouns, which must all agree."""

from itertools import pairwise
from typing import NamedTuple

from sar.checker.clauses.frames import FRAMES, IS_PAID, NEUTRAL, OUTSIDE, PARTICIPANTS, PAYS
from sar.checker.clauses.ties import check_place, check_relation, check_source, renames_other_side
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

ADVERBS = (K.NEG, K.WHEN, K.ALL, K.TERM, K.MEASURE, K.LINK, K.PERIOD)
# The customer who puts, takes or credits money moves it in their own account.
SELF_SERVING = ("deposit", "withdraw", "debit", "put", "take")
PRESENTING = ("posted", "cleared", "processed", "presented", "submitted", "booked", "handled", "applied")
SIDES = {"from": PAYS, "to": IS_PAID, "into": IS_PAID}
NO_SIDE = {
    K.SELF: {"in", "on", "for", "of", "through", "via", "at", "with", "between", "against", "held", "among", "within"},
    K.PARTY: {"with", "among", "held", "of", "as"},
    K.BANK: {"at", "with", "in", "of", "via", "through", "as"},
    K.COUNTRY: {"in", "with", "among", "of", "as"},
    K.UNIT: {"at", "with", "in", "of", "among", "as", "over", "on", "between", "via", "through"},
}


class Direction(NamedTuple):
    value: str | None
    # Whether no word required it, as with "check payments", which are most likely outgoing.
    assumed: bool = False


def direction_of(tokens: list[Token]) -> Direction:
    firm: set[str] = set()
    soft: set[str] = set()
    for at, token in enumerate(tokens):
        ways = token.tags & {"in", "out"}
        if token.kind is K.NOUN and len(ways) == 1:
            (soft if token.has("soft") else firm).update(ways)
        elif token.kind is K.VERB and (frame := FRAMES.get(token.value, NEUTRAL)).direction:
            (firm if frame.firm else soft).add(frame.direction)
        elif token.kind is K.SOURCE:
            check_source(tokens, at)
        elif token.kind in PARTICIPANTS and not token.has("time", "business"):
            check_relation(tokens, at)
            if ways:
                firm.add(_role_noun_direction(tokens, at))
            if side := _side(tokens, at):
                firm.add("out" if (side == PAYS) == (token.kind is K.SELF) else "in")
    if first(tokens, K.NOUN, "soft") and [verb.value for verb in of_kind(tokens, K.VERB, *FRAMES)] == ["receive"]:
        # "Payments received" came in, though payments usually go out.
        soft = {"in"}
    if len(firm) > 1 or (not firm and len(soft) > 1) or (firm and _overrules_verb(tokens, *firm)):
        raise NotUnderstood("The words do not agree on who paid whom", *tokens)
    if firm or not soft:
        return Direction(next(iter(firm), None))
    return Direction(soft.pop(), assumed=not first(tokens, K.VERB, *FRAMES))


def _overrules_verb(tokens: list[Token], direction: str) -> bool:
    """Outgoing money is "received" only by an outsider who is named, and "received and sent" is two events."""
    for at, verb in enumerate(tokens):
        if verb.kind is K.VERB and FRAMES.get(verb.value, NEUTRAL).direction not in (None, direction):
            outsiders = [token for token in tokens if token.kind in OUTSIDE and not token.has("time")]
            if verb.has("receive"):
                outsiders = [token for token in outsiders if token.prep in (None, "by", "at", "in")]
            joined = first(tokens[max(at - 1, 0) : at + 2], K.LINK, "and") and len(of_kind(tokens, K.VERB, *FRAMES)) > 1
            if joined or (direction == "out" and not outsiders and not verb.has("put")):
                return True
    return False


def internal_payee(tokens: list[Token]) -> Token | None:
    """The second account, in a transfer from one of the subject's accounts to another."""
    accounts = [token for token in of_kind(tokens, K.SELF, "account") if token.value]
    objects = [token for verb, token in pairwise(tokens) if verb.has("credit", "reach") and not token.prep]
    objects += [token for token, verb in pairwise(tokens) if verb.has("receive") and not token.prep]
    payees = [token for token in accounts if token.prep in ("to", "into") or token in objects]
    return payees[0] if len(accounts) == 2 and len(payees) == 1 and accounts[0].value != accounts[1].value else None


def outside_payer(tokens: list[Token]) -> Token | None:
    """The payer, in a payment between two accounts of which neither is the subject's."""
    parties = [at for at, token in enumerate(tokens) if token.kind in (K.PARTY, K.SELF)]
    if len(parties) != 2 or first(tokens, K.SELF) or first(tokens, K.NEG) or first(tokens, K.ALL):
        return None
    sides = {_side(tokens, at): tokens[at] for at in parties}
    return sides[PAYS] if sides.keys() == {PAYS, IS_PAID} and not sides[PAYS].has("list") else None


def is_collected(tokens: list[Token]) -> bool:
    """Whether a counterparty is said to have charged or taken the money, which no wire or transfer allows."""
    for at, party in enumerate(tokens):
        if party.kind is not K.PARTY or party.prep not in (None, "by", "to"):
            continue
        if any(verb.word.endswith(("charged", "billed")) for verb in of_kind(tokens, K.VERB, "debit")):
            return True
        if party.prep != "to" and (
            verb := first(tokens[at - 1 : at] if party.prep else tokens[at + 1 : at + 2], K.VERB)
        ):
            takes = verb.has("take", "debit") or verb.word in PRESENTING
            agent = bool(party.prep) or not verb.has("passive")
            if agent and (takes or (verb.has("make") and first(tokens, K.NOUN, "drawn"))):
                return True
    return False


def _role_noun_direction(tokens: list[Token], at: int) -> str:
    """A "sender" is a counterparty, unless it is said of the subject: "the customer was the sender"."""
    way = "in" if tokens[at].has("in") else "out"
    for step in (-1, 1):
        near = at + step
        linked = tokens[at].prep == "as"
        while 0 <= near < len(tokens) and (
            tokens[near].has("be", "report", "comma") or (step > 0 and tokens[near].prep)
        ):
            linked, near = linked or tokens[near].kind is K.VERB, near + step
        if linked and 0 <= near < len(tokens) and tokens[near].kind is K.SELF and tokens[near].prep in (None, "with"):
            return "out" if way == "in" else "in"
    named = [token for token in tokens if token.kind in OUTSIDE and token is not tokens[at]]
    # In "the customer dealt with Acme in March as payer", either may be the payer.
    rival = any(token.isa(K.SELF, "person") and not token.prep for token in tokens)
    if tokens[at].prep == "as" and (not named or (rival and tokens[at - 1] not in named)):
        raise NotUnderstood("It is not clear who this is said of", tokens[at])
    return way


def _side(tokens: list[Token], at: int) -> str | None:
    token = tokens[at]
    verbs = of_kind(tokens, K.VERB)
    by_card = first(tokens, K.NOUN, "card") and first(tokens, K.NOUN, "soft") and not first(verbs, K.VERB, *FRAMES)
    drawn = first(tokens, K.NOUN, "drawn") or first(verbs, K.VERB, "debit") or (by_card and token.kind is K.SELF)
    if token.kind in (K.BANK, K.COUNTRY) and token.prep not in (None, "for", *SIDES):
        check_place(tokens, at)
    if token.prep == "by" and token.kind is K.UNIT and token.has("in", "out"):
        return None
    if token.prep in SIDES:
        # A debit "to" an account, or "from" a merchant, still takes money out.
        charge = any(
            noun.has("as_debit", "card") and not noun.has("wire", "p2p") for noun in of_kind(tokens[:at], K.NOUN)[-1:]
        )
        reversed_by_custom = token.prep == "to" if token.kind is K.SELF else token.prep == "from" and charge
        posted = token.kind is K.SELF and first(verbs, K.VERB, "post") and token.prep == "to"
        return None if posted or (drawn and reversed_by_custom) else SIDES[token.prep]
    if token.prep == "by" and first(tokens[at - 1 : at], K.VERB, "report"):
        raise NotUnderstood("The ledger does not record what anybody said", token)
    if token.prep == "by":
        verb = next(
            (verb for verb in reversed(verbs) if verb.start < token.start and not verb.has("be", "have", "report")),
            None,
        )
        if verb and verb.has("decline") and first(tokens[at - 1 : at], K.NOUN):
            # In "declined an attempt by Acme", Acme made the attempt.
            verb = None
        return (
            _as_subject(tokens, token, verb)
            if verb and (verb.has("approve") or not verb.has("post"))
            else _as_maker(tokens, token)
        )
    placed = token.kind in OUTSIDE and (token.prep == "in" or (token.prep == "at" and not token.has("own")))
    if placed and first(tokens[at - 1 : at], K.VERB, "arrive", "move"):
        return IS_PAID
    if placed and first(tokens[at - 1 : at], K.VERB, "originate"):
        return PAYS
    if token.prep in ("via", "through") and token.has("party"):
        raise NotUnderstood("The ledger records no go-betweens", token)
    if token.prep == "as" and token.kind is K.PARTY and not first(tokens[:at], K.UNIT):
        raise NotUnderstood("The ledger records no other name for the subject", token)
    if token.prep in NO_SIDE[token.kind]:
        return IS_PAID if token.prep == "in" and token.kind is K.SELF and first(verbs, K.VERB, "put") else None
    if (token.kind is K.PARTY and token.prep == "at") or (token.prep == "for" and first(verbs, K.VERB, "leave")):
        return IS_PAID
    if token.prep:
        raise NotUnderstood("The part that this plays is not clear", token)
    if token.has("possessor"):
        return None if first(tokens[at + 1 : at + 2], K.MEASURE, "share") else _as_maker(tokens, token)
    return _bare_side(tokens, at)


def _bare_side(tokens: list[Token], at: int) -> str | None:
    token = tokens[at]
    previous = tokens[at - 1] if at else None
    if (
        token.kind is K.UNIT
        and token.has("in", "out")
        and first(tokens[at + 1 : at + 3], K.VERB, "relative")
        and first(tokens[at + 1 : at + 2], K.SELF)
    ):
        return None
    if (
        previous
        and previous.kind is K.VERB
        and not previous.has("passive")
        and (side := FRAMES.get(previous.value, NEUTRAL).object)
    ):
        return side
    # Adverbs and phrases such as "at Alpha Bank" may stand between a subject and its verb.
    following = next(
        (
            t
            for t in tokens[at + 1 :]
            if t.kind is K.VERB or not (t.kind in ADVERBS or t.prep or t.has("numbered", "particle", "counts"))
        ),
        None,
    )
    renumbered = token.has("numbered") and first(tokens[:at], token.kind)
    apposition = previous and (renumbered or (previous.kind is K.UNIT and previous.prep))
    if following and following.kind is K.VERB and not apposition:
        if not following.has("passive"):
            return _as_subject(tokens, token, following)
        if side := FRAMES.get(following.value, NEUTRAL).object:
            return side
        if not following.has("use", "report", "have"):
            raise NotUnderstood("The part that this plays is not clear", token)
    elif renames_other_side(tokens, at):
        raise NotUnderstood("The ledger does not record how these are related", token)
    elif (
        previous
        and previous.kind not in (K.LINK, K.MEASURE, K.ALL, *[K.NEG] * (token.kind is K.UNIT), *PARTICIPANTS)
        and not previous.has("be", "have", "report", "use")
    ):
        raise NotUnderstood("The part that this plays is not clear", token)
    elif token.kind is K.PARTY and not previous and first(tokens, K.VERB, *FRAMES) and not first(tokens, K.UNIT):
        # It opens a clause about a payment, and yet another word is the verb's subject.
        raise NotUnderstood("The part that this plays is not clear", token)
    return None


def _as_subject(tokens: list[Token], token: Token, verb: Token) -> str | None:
    own = token.kind is K.SELF
    speaks = verb.has("report", "decline", "approve") and not token.has("account")
    # Only by ACH can an outsider pull money from the account.
    pulls = verb.has("withdraw") and token.kind in OUTSIDE and not first(tokens, K.NOUN, "ach")
    if speaks or pulls or (verb.has("use") and not own):
        raise NotUnderstood("The ledger does not record this", token, verb)
    if (
        verb.has("have")
        and (token.has("person") or (own and first(tokens, K.MONEY) and not first(tokens, K.VERB, *FRAMES, "post")))
        and not any(noun.has("one", "many", "activity", "in", "out") for noun in of_kind(tokens, K.NOUN))
        and not verb.has("assessed")
    ):
        raise NotUnderstood("The ledger records payments, and not what anybody holds", token, verb)
    if (
        token.has("person")
        and verb.has("be")
        and first(tokens[tokens.index(verb) + 1 :][:1], K.NOUN, "one", "many", "mass")
    ):
        raise NotUnderstood("The ledger does not record this", token, verb)
    payload = any(
        t.kind in (K.NOUN, K.MONEY, K.NUMBER, K.PERCENT, K.ALL, K.NEG, K.MEASURE) and not t.prep for t in tokens
    )
    travels = verb.has("come", "leave", "reach", "arrive") or (
        verb.has("move") and not (payload and verb.word.startswith(("mov", "pass")))
    )
    if travels and (token.has("person") or token.kind is K.PARTY) and not token.prep:
        raise NotUnderstood("The ledger records where money went, and not people", token, verb)
    card = any(noun.tags == {"mass", "card"} and not noun.prep for noun in of_kind(tokens, K.NOUN))
    if (token.has("person") and verb.has("post") and not verb.has("paying", "either")) or (
        card and verb.has("send", "originate", "take")
    ):
        raise NotUnderstood("The ledger does not record this", token, verb)
    if verb.has("make", "move"):
        return _as_maker(tokens, token)
    paid_in = first(tokens, K.NOUN, "cash", "check") and any(t.kind is K.SELF and t.prep == "into" for t in tokens)
    funds_own = verb.has("credit") and first(tokens, K.SELF, "account") and token.has("person")
    if own and (verb.has(*SELF_SERVING) or funds_own or (paid_in and token.has("person"))):
        return None
    return FRAMES.get(verb.value, NEUTRAL).subject


def _as_maker(tokens: list[Token], token: Token) -> str | None:
    """Whoever makes a payment pays, but deposits, withdrawals and "transactions" have a direction of their own."""
    nouns = of_kind(tokens, K.NOUN)
    if token.kind is not K.SELF:
        return IS_PAID if first(nouns, K.NOUN, "drawn") else None if first(nouns, K.NOUN, "neutral") else PAYS
    directed = any(noun.has("neutral", "in", "out") and not noun.has("soft") for noun in nouns)
    into_own = any(t.kind is K.SELF and t.prep == "into" for t in tokens)
    return None if directed or into_own or (not nouns and first(tokens, K.VERB, "make")) else PAYS
