"""A clause is fresh, or says something more of the rows of another, its `parent`."""

from dataclasses import dataclass, field
from decimal import Decimal

from sar.checker.proof.facts import Fact
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import T, Token, first

ENTITIES = (T.HOLDER, T.ACCOUNT, T.NAME)
# Whether it is later, and by how long.
GAPS = {
    "next_day": (True, Quantity(Decimal(1), unit="day")),
    "next_business_day": (True, Quantity(Decimal(1), unit="business_day")),
    "day_before": (False, Quantity(Decimal(1), unit="day")),
    "same_day": (None, Quantity(Decimal(0), unit="day")),
    "later_that_day": (True, Quantity(Decimal(0), unit="day")),
}
ADVERBS = (T.THEN, T.NOT, T.EVER, T.ONLY, T.ALL, T.MOST, T.MODIFIER, T.TOTAL)


@dataclass(eq=False)
class Clause:
    tokens: list[Token]
    link: Token | None = None
    # What stood before it and is said of all of it, as in "In March, …".
    fronted: list[Token] = field(default_factory=list)
    # Words of a neighbouring clause that may hold of this one too. The `loose` ones as naturally may not.
    borrowed: list[Token] = field(default_factory=list)
    loose: list[Token] = field(default_factory=list)
    parent: "Clause | None" = None
    # Whether it tells of some of the parent's rows, and not of them all.
    is_part: bool = False
    # The clauses of the list that it stands in, itself included. `exhaustive` is set on the last.
    siblings: list["Clause"] = field(default_factory=list)
    exhaustive: bool = False
    # The clause whose subject it shares, as "a check" does that of "she sent a wire".
    partner: "Clause | None" = None
    # The clause that it comes before or after, or is compared with, and the word that says so.
    anchor: "Clause | None" = None
    order: Token | None = None
    is_compared: bool = False
    is_aside: bool = False
    # Whether words that were not understood may change what it means.
    in_doubt: bool = False

    @property
    def verb(self) -> Token | None:
        return next((one for one in self.tokens if one.has(T.VERB) and not one.is_participle), None)

    @property
    def actor(self) -> Token | None:
        """The holder, account or party that is its subject."""
        for one in self.tokens:
            if one.has(T.VERB, T.NOUN, T.THEY, T.MONEY):
                return None
            if one.has(*ENTITIES) and not one.prep and not one.has(T.INNER, T.ADJECTIVE):
                return one
        return None

    @property
    def opens_with_verb(self) -> bool:
        opener = next((one for one in self.tokens if one.has(T.VERB) or not one.has(*ADVERBS)), None)
        return opener is not None and opener.has(T.VERB)

    @property
    def payment(self) -> object:
        """Its amount and its verb, where it has both."""
        money = first(self.tokens, T.MONEY)
        return money and self.verb and (money.value, self.verb.word)

    @property
    def amount(self) -> Token | None:
        """Its first amount, if that is no bound or range."""
        money = self.has(T.MONEY)
        return money if money and money.value[0].is_point else None

    @property
    def facts(self) -> list[Fact]:
        return [fact for one in self.tokens if one.has(T.FACT) for fact in one.value]

    @property
    def _with_its_parent(self) -> list[Token]:
        return [*self.fronted, *self.tokens, *(self.parent.tokens if self.parent else ())]

    @property
    def is_uncertain(self) -> bool:
        """Whether its words are vague, or could well have been tied together otherwise."""
        words = self._with_its_parent
        is_vague = first(words, T.LOOSE, T.REST) or (self.order and self.order.has(T.LOOSE))
        repeats_an_amount = any(one.has(T.MONEY) and one.has(T.BORROWED) for one in self.tokens)
        # "The wires were funded by transfers" tells of two sets of rows.
        plurals = [one for one in self.tokens if one.has(T.NOUN) and one.has(T.MANY) and not one.has(T.ATM)]
        has_two_nouns = len(plurals) > 1 and not self.has(T.BE)
        is_intricate = self.is_compared or repeats_an_amount or has_two_nouns or self._has_a_loose_figure
        return bool(self.in_doubt or is_vague or is_intricate or self._is_loosely_tied)

    @property
    def _has_a_loose_figure(self) -> bool:
        """An amount that may be of a row, of a month or of one among several kinds."""
        words = self._with_its_parent
        by_period = any(
            one.has(T.PER) or {T.PICK, T.VERB} <= one.tags or {T.UNIT, T.LENGTH} <= one.tags for one in words
        )
        kinds = (condition for one in words if one.has(T.NOUN) for condition in one.value or ())
        return bool(self.has(T.MONEY)) and (by_period or any(len(one.options) > 1 for one in kinds))

    @property
    def _is_loosely_tied(self) -> bool:
        is_an_item = len(self.siblings) > 1 and not self.is_part
        is_cut_short = is_an_item and self.has(T.ALL, T.MOST, T.ONLY, T.THE) and not self.has(T.MEASURE, T.ONE)
        # "$500 of it was wired out" follows the money.
        moves_on = self.amount and self.verb and self.verb.has(T.SEND, T.DRAWN)
        if is_cut_short or (self.is_aside and self.verb) or (self.has(T.THEY) and (self.actor or moves_on)):
            return True
        # A remark on a remark may be on either, and one that says "then" or "the last" may be on other rows.
        picks_again = self.has(T.PICK) and not (self.amount or self.verb)
        return bool(self.parent and (self.has(T.THEN) or picks_again or (self.parent.parent and not self.is_part)))

    def has(self, *tags: T) -> Token | None:
        return first(self.tokens, *tags)

    def joined_by(self, *tags: T) -> bool:
        return self.link is not None and self.link.has(*tags)

    def __str__(self) -> str:
        notes = {"fronted": self.fronted, "borrowed": self.borrowed + self.loose}
        extra = "".join(f" [{name}: {' '.join(map(str, tokens))}]" for name, tokens in notes.items() if tokens)
        kind = "part" if self.is_part else "remark" if self.parent else "clause"
        return f"{kind}: {' '.join(map(str, self.tokens))}{extra}"
