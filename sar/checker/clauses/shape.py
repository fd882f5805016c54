"""The grammar of one clause: whose rows it is about, its head noun, its verb and its quantifier."""

from collections.abc import Iterator
from functools import cached_property

from sar.checker.clauses.clause import Clause
from sar.checker.clauses.holders import whose
from sar.checker.clauses.referents import Choose, Setting, parent_of, picks_unnamed
from sar.checker.clauses.roles import is_entity
from sar.checker.words.tokens import NotUnderstood, T, Token, first

ACTS = (T.SEND, T.RECEIVE, T.IN, T.OUT, T.REACH, T.LEAVE, T.MOVE)
# With one of these, "cash" or "funds" are transactions and not a balance.
COUNTABLE = (T.ATM, T.ONE, T.MANY, T.NEUTRAL, T.IN, T.OUT, T.CARD, T.PERCENT, T.MOST, T.PURPOSE, T.TOTAL, T.BRAND)
QUANTIFIERS = (T.PICK, T.PERCENT, T.MOST, T.SOLE, T.ONLY, T.ALL)
PREPOSITIONS = {T.MONEY: ("", "of", "for", "at", "in", "with"), T.PERIOD: ("", "in", "on", "for", "of", "within")}


class Shape:
    def __init__(self, clause: Clause, setting: Setting, choose: Choose) -> None:
        self.clause, self.setting, self.choose, self.cast = clause, setting, choose, setting.cast
        self.tokens = [*clause.fronted, *clause.tokens]
        if clause.borrowed and not choose("the dates or names are of one clause only", False):
            self.tokens += clause.borrowed
        if clause.loose and not choose("the dates are of the first clause only", True):
            self.tokens += clause.loose
        if not self.tokens:
            raise NotUnderstood("The words tell of no transaction")
        self.parent = parent_of(self.tokens, setting)
        self.is_part = clause.is_part
        if setting.previous and not self.parent and choose("it is of the rows just told of", False):
            self.parent, self.is_part = setting.previous.widened, True
        self.subject, self.owner = whose(self.tokens, self.cast, self.parent.selection.subject if self.parent else None)
        if self.owner and choose("it speaks only of dealings with the subject", False):
            self.subject, self.owner = self.cast.main, None
        self._check()

    def has(self, *tags: T) -> Token | None:
        return first(self.tokens, *tags)

    def all(self, *tags: T) -> list[Token]:
        return [one for one in self.tokens if one.has(*tags)]

    def at(self, one: Token | None) -> int:
        return self.tokens.index(one) if one else -1

    def _follows(self, one: Token, *tags: T) -> bool:
        return self.at(one) > 0 and self.tokens[self.at(one) - 1].has(*tags)

    def _is_indefinite(self, inner: Token) -> bool:
        noun = first(self.tokens[self.at(inner) :], T.NOUN, T.UNIT)
        return bool(noun and noun.has(T.A))

    def _is_priced(self) -> bool:
        return any(one.prep in ("of", "for") and self._follows(one, T.NOUN) for one in self.all(T.MONEY))

    def head_is(self, *tags: T) -> bool:
        return self.head is not None and self.head.has(*tags)

    def verb_is(self, *tags: T) -> bool:
        return self.verb is not None and self.verb.has(*tags)

    def ranges_by(self, *tags: T) -> bool:
        return self.quantifier is not None and self.quantifier.has(*tags)

    @property
    def is_remark(self) -> bool:
        return self.parent is not None and not self.is_part

    @cached_property
    def head(self) -> Token | None:
        """The noun after the quantifier, or else the subject, or else the first noun that can be counted."""
        if picks_unnamed(self.tokens):
            return None
        nouns, word = self.all(T.NOUN, T.THEY), self.has(T.PICK, T.SOLE, T.PERCENT, T.MOST, T.ALL)
        if word and not word.has(T.VERB) and not self.floats(word):
            governed = first(self.tokens[self.at(word) + 1 :], T.NOUN, T.THEY, T.VERB)
            if governed in nouns and governed.prep in ("", "of"):
                return governed
        if nouns and self.at(nouns[0]) < self.at(self.has(T.VERB)):
            return nouns[0]
        return first(nouns, T.ONE, T.MANY) or first(nouns, T.NOUN)

    def floats(self, word: Token) -> bool:
        """Whether a quantifier stands apart from its noun, as in "the credits were mostly cash"."""
        if not word.has(T.ALL, T.MOST):
            return False
        verb = first(self.tokens[: self.at(word)], T.VERB)
        return verb.has(T.BE) if verb else self.parent is not None and not self.has(T.THEY)

    @cached_property
    def verb(self) -> Token | None:
        """After a noun, as in "the wires sent in March went to Acme", the first of two verbs only describes it."""
        verbs = self.all(T.VERB)
        if len(verbs) > 1 and self.at(self.has(T.NOUN, T.MONEY)) < self.at(verbs[0]):
            finite = [one for one in verbs if not one.is_participle] or verbs
            return first(finite, T.BE, T.MEASURE, T.PART) or finite[-1]
        return verbs[0] if verbs else None

    @cached_property
    def sizes(self) -> list[Token]:
        """The numbers that count the whole, as in "the four deposits", "all four" and "the other two"."""
        led = [one for before, one in zip(self.tokens, self.tokens[1:], strict=False) if before.has(T.ALL, T.REST)]
        return [
            one
            for one in self.all(T.NUMBER)
            if one in led or one.has(T.THE) or (one.has(T.INNER) and not self._is_indefinite(one))
        ]

    @cached_property
    def count(self) -> Token | None:
        return next((one for one in self.all(T.NUMBER) if one not in self.sizes), None)

    @cached_property
    def units(self) -> list[Token]:
        """What it counts other than transactions, as in "from three senders"."""
        return [one for one in self.all(T.UNIT) if one.has(T.COUNT)]

    @property
    def amounts(self) -> list[Token]:
        """Those that are no bound or range."""
        return [one for one in self.all(T.MONEY) if one.value[0].is_point]

    @cached_property
    def role_noun(self) -> Token | None:
        """The "beneficiary" of "Acme was the beneficiary"."""
        return next((one for one in self.all(T.UNIT) if not one.has(T.COUNT)), None)

    @property
    def names_a_leader(self) -> bool:
        """ "The largest sender" is weighed by all that each sent."""
        return bool(self.role_noun and self.quantifier and self.quantifier.word in ("largest", "leading"))

    @property
    def bare_entities(self) -> list[Token]:
        """Those that no preposition governs and that describe no noun."""
        return [one for one in self.tokens if is_entity(one) and not one.prep and not one.has(T.INNER, T.OWNER)]

    @cached_property
    def listed(self) -> Token | None:
        return next((one for one in self.all(T.PERIOD, T.NAME, T.ACCOUNT) if len(one.value) > 1), None)

    @cached_property
    def is_subject(self) -> bool:
        """Whether the head is the grammatical subject, or is left to be understood."""
        return self.head is None or self.verb is None or self.at(self.head) < self.at(self.verb)

    def in_predicate(self, one: Token) -> bool:
        return self.is_subject and self.verb is not None and self.at(one) > self.at(self.verb)

    @cached_property
    def is_singular(self) -> bool:
        if self.count or self.has(T.EACH, T.PER, T.NO, T.AVERAGE, T.MEDIAN):
            return False
        if self.role_noun and self.at(self.role_noun) == self.at(self.head) + 1:
            # "The wire beneficiary" is that of every wire.
            return False
        if self.head_is(T.NOUN) and self.head_is(T.ONE, T.MANY):
            return self.head_is(T.ONE) and (not self.head_is(T.FLOW) or bool(self.has(T.A, T.PICK, T.SOLE)))
        return self.is_remark and self.parent is not None and self.parent.single

    @cached_property
    def quantifier(self) -> Token | None:
        found, denials = self.all(*QUANTIFIERS), self.all(T.NO, T.NOT)
        # "Two wires of $500 each" counts those of that amount.
        is_indefinite = self.count or (self.head_is(T.MANY) and not self.head_is(T.THE) and self._is_priced())
        found = [one for one in found if not (is_indefinite and one.has(T.EACH) and self._follows(one, T.MONEY))]
        if denials:
            if any(one.word != "apiece" for one in found) or len(denials) > 1 or self.has(T.MORE):
                raise NotUnderstood("It is not clear what is denied", *self.tokens)
            return denials[0]
        others = [one for one in found if not one.has(T.ALL)]
        is_whole = all(self._is_the_whole_of(others[0], one) for one in found if others and one not in others)
        if len(others) > 1 or not is_whole:
            raise NotUnderstood("One clause can range over its rows in only one way", *found)
        return next(iter(others or found), None)

    def _is_the_whole_of(self, part: Token, word: Token) -> bool:
        """ "All" adds nothing to "46% of all credits", "the largest of all" or "all were up to $500"."""
        between = self.tokens[self.at(part) : self.at(word)]
        return part.has(T.BOUND) or (word.word == "all" and part in between and not first(between, T.VERB, T.ONLY))

    @cached_property
    def is_distributed(self) -> bool:
        """Whether the figures are of each in a list, as with "in both March and April" and "Acme and Zenith each"."""
        word, head = self.quantifier, self.head
        if not (word and word.has(T.ALL)):
            return False
        if self.listed:
            opens = self.listed is self.clause.actor and word.word != "all"
            so_many_each = bool(self.count and word.has(T.EACH) and self._follows(word, T.NOUN))
            # "Entirely by Acme and Zenith" is of all the rows, and "all of Acme and Zenith" of each name.
            leads = self.at(word) + 1 == self.at(self.listed) and (word.word != "all" or self.listed.prep == "of")
            return opens or so_many_each or leads
        if head and any(len(one.options) > 1 for one in head.value or ()):
            of_each = word.word == "both" if self.at(word) < self.at(head) else word.word != "all"
            return of_each and not self.choose("the figures are of them together", False)
        return False

    def _check(self) -> None:
        if not self._tells_of_transactions():
            raise NotUnderstood("The words tell of no transaction", *self.tokens)
        if strays := [*self._strays(), *self._stray_figures(), *self._stray_roles()]:
            raise NotUnderstood("It is not clear what these words belong to", *strays)
        actor = self.clause.actor
        outsider = actor and actor.has(T.NAME) and not actor.has(T.HOLDER, T.CONDUCTOR) and actor is not self.owner
        writes = self.verb_is(T.CHECK) and any(one.prep == "on" for one in self.all(T.ACCOUNT))
        if outsider and (writes or self.has(T.DRAWN)) and not self.has(T.CHARGE, T.PART):
            raise NotUnderstood("Only the holder draws on an account", *self.tokens)

    def _tells_of_transactions(self) -> bool:
        if self.parent or self.role_noun or self.has(T.TIMES) or (self.has(T.BRANCH) and self.verb_is(T.MAKE)):
            return True
        if self.has(T.NOUN):
            return bool(self.has(*COUNTABLE, *ACTS) or not self.verb or (self.has(T.MONEY) and self.listed))
        return bool(first(self.all(T.VERB), *ACTS)) and not (
            self.has(T.MOVE) and self.clause.actor and not self.has(T.MONEY)
        )

    def _strays(self) -> Iterator[Token]:
        """Words for which the clause has no place."""
        yield from (one for one in self.all(T.BOUND, T.MORE, T.RESPECTIVELY, T.UNKNOWN) if not one.has(T.MONEY, T.PICK))
        yield from (one for tag, allowed in PREPOSITIONS.items() for one in self.all(tag) if one.prep not in allowed)
        yield from filter(self._opens_a_clause, self.tokens)
        # A clause stands in one order.
        orders = [one for one in self.all(T.THEN) if not one.has(T.PERFECT)]
        yield from orders[0 if self.clause.anchor else 1 :]
        has_a_whole = self.head or self.parent or self.role_noun or self.listed or self.has(T.MONEY)
        if self.ranges_by(T.ALL, T.MOST) and not has_a_whole:
            yield from self.all(T.ALL, T.MOST)

    def _opens_a_clause(self, word: Token) -> bool:
        """In "… as the wires totaled $500" and "… since most were small", no preposition stands before it."""
        if word.prep != "as":
            return word.prep in ("since", "until")
        before, after = self.tokens[: self.at(word)], self.tokens[self.at(word) :]
        has_a_verb = any(one.has(T.VERB) and not one.is_participle for one in after)
        return bool(first(before, T.VERB, T.MONEY) and (has_a_verb or word.has(T.THE)))

    def _stray_figures(self) -> Iterator[Token]:
        yield from (one for one in self.units if one.word in ("minute", "hour", "week"))
        if not self.has(T.MONEY):
            ranges = () if self.has(T.PERIOD) else (T.RANGE,)
            yield from (one for one in self.all(T.AVERAGE, T.MEDIAN, *ranges) if one.has(T.MEASURE))
        # A clause has one count.
        yield from (one for one in self.all(T.NUMBER) if one not in (self.count, *self.sizes))
        if self.count and (self._is_a_label(self.count) or not (self.has(T.NOUN, T.TIMES) or self.parent)):
            yield self.count

    def _stray_roles(self) -> Iterator[Token]:
        role = self.role_noun
        if role and not role.has(T.SHARE):
            is_given = self.verb_is(T.BE) and not role.has(T.LENGTH, T.TIMES) and self._names_who()
            yield from [] if is_given else [role]
        if self.is_remark and not self.verb:
            yield from (one for one in self.bare_entities if one.has(T.PARTY) or not one.has(T.BRANCH))

    def _is_a_label(self, number: Token) -> bool:
        """The 12 of "wire 12" or "number 12" counts nothing."""
        before, after = self.tokens[: self.at(number)][-1:], self.tokens[self.at(number) + 1 :]
        labelled = first(before, T.NOUN, T.CONDITION, T.COUNT) and not first(before, T.VERB)
        return bool(labelled and number.has(T.DIGITS) and not (number.has(T.TIMES) or first(after, T.NOUN)))

    def _names_who(self) -> bool:
        """Whether it says who the sender or the beneficiary was. The holder can be that only of some transactions."""
        named = self.bare_entities
        if not named:
            # "Payroll was the only source of credits"
            return self.ranges_by(T.SOLE) and self.at(self.has(T.NOUN)) == 0
        return bool(first(named, T.NAME) and not first(named, T.HOLDER)) or bool(self.has(T.NOUN))
