"""Turns the words of a clause into conditions: who paid whom, how and when."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sar.checker.clauses.clause import ENTITIES
from sar.checker.proof.conditions import (
    Condition,
    InPerson,
    RoundAmount,
    Together,
    Values,
    during,
    one_of,
)
from sar.checker.subject import Cast, Subject
from sar.checker.words.tokens import CHANNELS, Name, NotUnderstood, T, Token, first

PAYER, PAYEE, EITHER = "payer", "payee", "either"
BY_PREPOSITION = {"to": PAYEE, "into": PAYEE, "from": PAYER, "with": EITHER}
STATUSES = {T.COMPLETED: "completed", T.DECLINED: "declined", T.RETURNED: "returned", T.PENDING: "pending"}
ANY_STATUS = one_of("status", (), "attempted", negated=True)
DIRECTIONS = {"in": one_of("direction", ["in"], "incoming"), "out": one_of("direction", ["out"], "outgoing")}
ELECTRONIC = ("wire", "ach", "p2p", "crypto", "card")
DEALING = ("dealt", "transacted", "did business", "presented", "submitted")
BRANCH_PREPOSITIONS = ("", "at", "in", "from", "through", "across", "between")
NOUN_PREPOSITIONS = ("", "by", "via", "in", "as", "across", "through", "of", "with", "for", "on", "at")


class Placed(NamedTuple):
    """A condition and the words that set it. No token sets a direction that only follows from the roles."""

    token: Token | None
    condition: Condition
    # The party or the verb that such a direction follows from.
    source: Token | None = None


def is_entity(one: Token) -> bool:
    return one.has(*ENTITIES) and not one.has(T.ADJECTIVE)


@dataclass
class Roles:
    tokens: list[Token]
    cast: Cast
    subject: Subject
    # The direction of the rows that the clause remarks on.
    inherited: str | None = None

    def conditions(self) -> list[Placed]:
        placed = [Placed(one, condition) for one in self.tokens for condition in self._of_word(one)]
        roles = {one: self._role(at) for at, one in enumerate(self.tokens) if is_entity(one) and not self._conducts(at)}
        direction, source = self._direction(roles)
        if any(way != direction for way in self._ways_of_those_counted()):
            raise NotUnderstood("The words give both directions", *self.tokens)
        if direction and not any(one.condition.column == "direction" for one in placed) and not self.inherited:
            placed.append(Placed(None, DIRECTIONS[direction], source))
        for at, one in enumerate(self.tokens):
            if is_entity(one):
                found = self._of_entity(one, roles[one], direction) if one in roles else _named(one, "conductor", "by")
                placed += [Placed(one, found)] if found else []
                placed += [Placed(one, _by_the_holder(self.subject))] if self._in_person(at) else []
        return [*placed, *self._internal(roles)]

    def _of_word(self, one: Token) -> Iterator[Condition]:
        if one.has(T.PERIOD):
            yield during(*one.value)
        elif one.has(T.CURRENCY):
            yield one_of("currency", [one.value], f"in {one.value}")
        elif one.has(T.ADJECTIVE) or (one.has(T.COUNTRY) and one.has(T.INNER)):
            yield _named(one, "country", "with")
        elif one.has(T.NOUN, T.MODIFIER, T.VERB, T.CONDITION):
            if one.has(T.NOUN) and one.prep not in NOUN_PREPOSITIONS and not one.has(T.ATM):
                raise NotUnderstood("One payment cannot go to or come from another", one)
            yield from one.value or ()
            yield from self._of_tags(one)

    def _of_tags(self, one: Token) -> Iterator[Condition]:
        yield from (one_of("channel", [name], name) for tag, name in CHANNELS.items() if one.has(tag))
        yield from (DIRECTIONS[name] for tag, name in ((T.IN, "in"), (T.OUT, "out")) if one.has(tag))
        statuses = [one_of("status", [name], name) for tag, name in STATUSES.items() if one.has(tag)]
        yield from statuses or ([ANY_STATUS] if one.has(T.TRIED) else [])
        by_a_merchant = one.has(T.NOUN) or (one.word.startswith("charg") and first(self.tokens, T.PARTY))
        if one.has(T.CHARGE) and by_a_merchant and not any(word.has(*CHANNELS) for word in self.tokens):
            yield one_of("channel", ["card"], "card")
        if one.word == "transfer" and not first(self.tokens, *CHANNELS):
            yield one_of("channel", ("cash", "card"), "", negated=True)
        if one.has(T.ELECTRONIC):
            yield one_of("channel", ELECTRONIC, "electronic")
        if one.has(T.INTERNAL, T.EXTERNAL):
            yield internal(self.subject, negated=one.has(T.EXTERNAL))
        if one.has(T.ROUND):
            yield Condition("round", (RoundAmount(),), "in round hundreds")
        if one.has(T.FOREIGN, T.DOMESTIC, T.HIGH_RISK, T.REPORTED):
            yield self._of_the_record(one)

    def _of_the_record(self, one: Token) -> Condition:
        """What a word means only in the light of the profile or the report."""
        scope, home = self.cast.scope, self.subject.profile.account_country or self.subject.profile.country
        meanings = {
            T.FOREIGN: ("country", self.subject.values("country") - {home} if home else None, "with another country"),
            T.DOMESTIC: ("country", {home} if home else None, "at home"),
            T.HIGH_RISK: ("country", scope.high_risk_countries, "with a high-risk jurisdiction"),
            T.REPORTED: ("id", scope.reported, "that are reported"),
        }
        (column, values, label), *more = (meaning for tag, meaning in meanings.items() if one.has(tag))
        if values is None or more:
            raise NotUnderstood("The record does not say which transactions these are", one)
        return one_of(column, values, label)

    def _is_own(self, one: Token) -> bool:
        accounts = {account for name in one.value for account in name.accounts}
        return bool(accounts) and accounts <= set(self.subject.accounts)

    def _verb_of(self, at: int) -> tuple[Token | None, bool]:
        """The verb that an entity belongs to, and whether the entity is its subject."""
        one, after = self.tokens[at], self.tokens[at + 1 :]
        before = first(reversed(self.tokens[:at]), T.VERB)
        if one.prep == "by":
            return before, True
        following = first((word for word in after if word.prep != "via"), T.VERB, T.NOUN, T.MONEY, T.NUMBER)
        is_object = before is not None and self.tokens[at - 1] is before
        if following and following.has(T.VERB) and not is_object:
            return following, True
        return before, False

    def _conducts(self, at: int) -> bool:
        one = self.tokens[at]
        if not one.has(T.CONDUCTOR) or one.prep not in ("", "by") or self._is_own(one):
            return False
        # "Hale's withdrawals" are those that Hale made.
        deed = first(self.tokens[at:], T.NOUN) if one.has(T.OWNER) else None
        if deed and deed.has(T.DEPOSIT, T.DRAWN):
            return True
        verb, is_subject = self._verb_of(at)
        if verb and not (is_subject and verb.has(T.MAKE, T.DEPOSIT, T.DRAWN)):
            return False
        if first(self.tokens, T.CASH, T.CONDUCT):
            return True
        ways = ("in",) if verb and verb.has(T.DEPOSIT) else ("in", "out")
        parties = {row.party for row in self.subject.rows if row.direction in ways}
        return not any(name.columns.get("party", set()) & parties for name in one.value)

    def _in_person(self, at: int) -> bool:
        one, (verb, is_subject) = self.tokens[at], self._verb_of(at)
        acts = (
            verb is not None and verb.has(T.MAKE, T.DEPOSIT, T.DRAWN) and is_subject and not one.has(T.OWNER, T.ACCOUNT)
        )
        return (
            acts
            and self.subject.profile.kind == "person"
            and self._is_own(one)
            and bool(self.subject.values("conductor"))
        )

    def _role(self, at: int) -> str:
        one, own = self.tokens[at], self._is_own(self.tokens[at])
        role = self._by_its_preposition(at, own)
        if not role and one.prep in ("", "by"):
            role = self._by_its_verb(at, own)
        if not role:
            raise NotUnderstood("It is not clear what part this party plays", one)
        return role

    def _by_its_preposition(self, at: int, own: bool) -> str | None:
        one, tokens = self.tokens[at], self.tokens
        if one.has(T.BRANCH) and one.prep in BRANCH_PREPOSITIONS and not one.has(T.PARTY):
            return EITHER
        if one.prep == "from" and not own and self._names_a_charge():
            return PAYEE
        if one.prep in BY_PREPOSITION:
            return BY_PREPOSITION[one.prep]
        holds_them = own and one.prep in ("on", "in", "of", "for", "across", "through", "between")
        if self._locates(at) or holds_them or one.has(T.OWNER, T.INNER):
            return EITHER
        return PAYEE if self._is_merchant(one) or (one.prep == "for" and first(tokens, T.LEAVE)) else None

    def _names_a_charge(self) -> bool:
        """A charge or a purchase from a merchant is paid to that merchant."""
        return any(one.word.startswith("purchase") or (one.has(T.NOUN) and one.has(T.CHARGE)) for one in self.tokens)

    def _locates(self, at: int) -> bool:
        """Whether a bank or a country says where somebody is, as in "payees in Panama"."""
        one, tokens = self.tokens[at], self.tokens
        of_a_payee = first(tokens, T.PARTY) and first(tokens, T.SEND, T.RECEIVE) and not first(tokens, T.HOLDER, T.IN)
        is_a_place = one.prep in ("in", "at") and one.has(T.COUNTRY, T.BANK)
        is_here = one.prep == "at" and one.has(T.OWN_BANK)
        return bool(is_here or (is_a_place and at > 0 and (tokens[at - 1].has(T.UNIT) or of_a_payee)))

    def _is_merchant(self, one: Token) -> bool:
        tokens = self.tokens
        spends = first(tokens, T.CARD, T.CHARGE, T.SEND, T.TRIED) or self.inherited == "out"
        is_an_exchange = one.prep in ("through", "via", "on") and first(tokens, T.CRYPTO) and first(tokens, T.OUT)
        return bool(one.has(T.PARTY, T.COUNTRY) and ((one.prep == "at" and spends) or is_an_exchange))

    def _by_its_verb(self, at: int, own: bool) -> str | None:
        one, (verb, is_subject) = self.tokens[at], self._verb_of(at)
        unit = next((word for word in self.tokens if word.has(T.UNIT) and not word.has(T.COUNT)), None)
        if unit and not one.prep and (verb is None or verb.has(T.BE)):
            return PAYER if unit.has(T.IN) else PAYEE if unit.has(T.OUT) else EITHER
        if verb is None and not one.prep:
            return EITHER
        return self._acting(one, verb, own) if is_subject else _acted_on(verb, own)

    def _acting(self, one: Token, verb: Token | None, own: bool) -> str | None:
        if verb is None:
            return EITHER if own else PAYER
        if verb.has(T.PASSIVE) and not one.prep:
            return PAYEE if verb.has(T.SEND) else EITHER if own else None
        if verb.has(T.SEND, T.RECEIVE):
            return PAYEE if verb.has(T.RECEIVE) else PAYER
        if own:
            is_of_payments = verb.has(T.BE, T.LEAVE, T.REACH, T.MEASURE, T.MOVE) and verb.word not in DEALING
            return None if is_of_payments and one.has(T.HOLDER) else EITHER
        if verb.has(T.CHARGE) or ((one.prep or verb.has(T.TRIED)) and first(self.tokens, T.CHARGE)):
            return PAYEE
        if verb.has(T.DEPOSIT, T.MAKE):
            return PAYER
        return EITHER if verb.has(T.PART) or verb.word in DEALING else None

    def _direction(self, roles: dict[Token, str]) -> tuple[str | None, Token | None]:
        words = [one for one in self.tokens if not one.has(T.UNIT)]
        stated = [name for tag, name in ((T.IN, "in"), (T.OUT, "out")) if first(words, tag)]
        if len(stated) > 1:
            raise NotUnderstood("The words give both directions", *self.tokens)
        if stated or self.inherited:
            return next(iter(stated), self.inherited), None
        # Another party says it best, then an account, and the holder least.
        telling = [one for one, role in roles.items() if role != EITHER]

        def rank(it: Token) -> tuple[bool, bool, bool]:
            # Of two own accounts, the one that is named first is the one spoken of.
            return self._is_own(it), it.has(T.HOLDER), roles[it] == PAYEE and not it.has(T.ACCOUNT)

        if one := min(telling, key=rank, default=None):
            return "out" if (roles[one] == PAYER) == self._is_own(one) else "in", one
        return self._usual_direction(), first(self.tokens, T.VERB)

    def _ways_of_those_counted(self) -> Iterator[str]:
        """ "From three people", "three senders" and "three people sent" all tell of money in."""
        for at, one in enumerate(self.tokens):
            if not (one.has(T.COUNT) and one.has(T.UNIT)):
                continue
            yield from (name for tag, name in ((T.IN, "in"), (T.OUT, "out")) if one.has(tag))
            if one.word not in ("party", "country", "bank") or first(self.tokens, T.DRAWN):
                continue
            verb, is_subject = self._verb_of(at)
            if one.prep in ("from", "to"):
                yield "in" if one.prep == "from" else "out"
            elif verb and is_subject and verb.has(T.SEND, T.RECEIVE):
                yield "out" if verb.has(T.RECEIVE) or (verb.has(T.PASSIVE) and not one.prep) else "in"

    def _usual_direction(self) -> str | None:
        if way := next(self._ways_of_those_counted(), None):
            return way
        place = first(self.tokens, T.FOREIGN, T.DOMESTIC, T.HIGH_RISK, T.EXTERNAL, T.COUNT)
        if place and place.prep in ("from", "to"):
            return "in" if place.prep == "from" else "out"
        verbs = [one for one in self.tokens if one.has(T.VERB)]
        if first(verbs, T.RECEIVE, T.USUALLY_IN, T.REACH):
            return "in"
        goes_abroad = any(
            one.word in ("went", "go", "going") and word.has(T.FOREIGN) for one, word in pairwise(self.tokens)
        )
        by_the_holder = any(one.prep == "by" and one.has(T.HOLDER) for one in self.tokens)
        if first(verbs, T.LEAVE) or goes_abroad:
            return "out"
        made = (
            first(verbs, T.MAKE)
            and not first(self.tokens, T.NEUTRAL, T.CASH, T.BRANCH)
            and not first(verbs, T.CONDUCT)
            and (by_the_holder or not first(verbs, T.PASSIVE))
        )
        return "out" if first(verbs, T.SEND) or made or first(self.tokens, T.USUALLY_OUT) else None

    def _of_entity(self, one: Token, role: str, direction: str | None) -> Condition | None:
        if one.has(T.BRANCH) and not one.has(T.PARTY):
            return _named(one, "branch" if "branch" in one.value[0].columns else "memo", "at")
        if one.has(T.OWN_BANK) and one.prep == "at":
            return None
        if one.has(T.CONDUCTOR) and (role == EITHER or not one.has(T.PARTY)) and one.prep != "to":
            raise NotUnderstood("It is not clear whether this person paid, was paid or stood at the counter", one)
        holders_side = role == EITHER or (role == PAYER) == (direction == "out")
        toward = {"in": "from", "out": "to", None: "with"}[direction]
        if self._is_own(one):
            return self._of_own(one, holders_side, toward)
        if role != EITHER and holders_side:
            raise NotUnderstood("The words give both directions", one)
        return _named(one, _column_of(one), toward)

    def _of_own(self, one: Token, holders_side: bool, toward: str) -> Condition | None:
        if any(name.details for name in one.value):
            raise NotUnderstood("These details are of the holder, and not of a payment", one)
        charged = (
            one.prep == "to"
            and any(word.has(T.CHARGE, T.DRAWN) or word.word == "posted" for word in self.tokens)
            and not first(self.tokens, T.SEND)
            and not any(word.prep == "from" and word.has(T.ACCOUNT) for word in self.tokens)
        )
        accounts = tuple(
            Values("account" if holders_side or charged else "counterparty", frozenset(name.accounts))
            for name in one.value
        )
        label = " or ".join(name.text for name in one.value)
        if accounts[0].column == "counterparty":
            is_alone = not any(is_entity(other) and self._is_own(other) for other in self.tokens if other is not one)
            if one.has(T.HOLDER) and not one.prep and is_alone and not first(self.tokens, T.CASH, T.INTERNAL):
                raise NotUnderstood("The words give both directions", one)
            at_the_counter = first(self.tokens, T.CASH, T.DEPOSIT, T.DRAWN)
            is_given = one.has(T.HOLDER) and (at_the_counter or one.prep not in ("to", "from"))
            return None if is_given else Condition("counterparty", accounts, f"{toward} {label}")
        whole = len(accounts) == 1 and accounts[0].accepted == set(self.subject.accounts) and not one.has(T.ID, T.KIND)
        return None if one.has(T.HOLDER, T.PARTY) or whole else Condition("account", accounts, f"on {label}")

    def _internal(self, roles: dict[Token, str]) -> list[Placed]:
        """The holder who both pays and is paid has moved money between their own accounts."""
        own = {one: role for one, role in roles.items() if self._is_own(one)}
        # Where both are accounts, their own conditions say so.
        holder = first(reversed(own), T.HOLDER, T.PARTY)
        if not (holder and {PAYER, PAYEE} <= {*own.values()}) or first(self.tokens, T.CASH, T.DEPOSIT):
            return []
        return [Placed(holder, internal(self.subject))]


def _column_of(other: Token) -> str:
    if other.has(T.COUNTRY):
        return "country"
    if other.has(T.BANK):
        return "party" if other.has(T.PARTY) else "bank"
    return "party" if "party" in other.value[0].columns else "counterparty"


def _acted_on(verb: Token | None, own: bool) -> str | None:
    if verb is None or verb.has(T.SEND, T.REACH):
        return PAYEE
    if verb.has(T.LEAVE):
        return PAYER
    return (
        EITHER
        if (verb.has(T.HAVE) and not verb.has(T.PART)) or (own and verb.has(T.CHARGE, T.MAKE, T.COMPLETED))
        else None
    )


def _by_the_holder(subject: Subject) -> Condition:
    return Condition("conductor", (InPerson(subject.profile.name),), "")


def internal(subject: Subject, *, negated: bool = False) -> Condition:
    label = f"{'not ' if negated else ''}between the holder's own accounts"
    return one_of("counterparty", subject.accounts, label, negated=negated)


def _named(one: Token, column: str, word: str) -> Condition:
    def option(name: Name) -> Together:
        accounts = name.accounts if column == "party" else ()
        details = (Values(*detail) for extra in name.details for detail in extra.columns.items())
        return Together((Values(column, name.columns.get(column, frozenset()), accounts), *details))

    texts = (", ".join(part.text for part in (name, *name.details)) for name in one.value)
    return Condition(column, tuple(map(option, one.value)), f"{word} {' or '.join(texts)}")
