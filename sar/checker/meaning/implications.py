"""What a clause takes for granted without saying it: that "the wire" is the only one, or that money came in first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from sar.checker.clauses.clause import EXTREMES, main_verb
from sar.checker.clauses.frames import FRAMES
from sar.checker.meaning.statement import SEVERAL, Statement
from sar.checker.proof import claims, implied
from sar.checker.proof.claims import Claim
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import Span
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

BEFORE_A_NOUN = (K.MONEY, K.PERIOD, K.PARTY, K.COUNTRY, K.BANK, K.NOUN)


class Implications(Statement):
    def claims(self) -> Iterator[Claim]:
        self._require_figures()
        yield from (*self._only_one(), *self._passed_on(), *self._others(), *self._ends())
        if self.has(K.VERB, "spread") and not (self.clause.items or self.clause.is_item or self.clause.parent):
            yield claims.Count(self.rows, SEVERAL)

    def _require_figures(self) -> None:
        """ "Wired that sum" and "the accounts each received $5" give figures that no claim would test."""
        for verb, amount in pairwise(self.tokens):
            pointed = amount.isa(K.MEASURE, "value") and amount.det in ("the", "these") and not amount.prep
            if verb.isa(K.VERB, *FRAMES) and pointed and not (self.roles or self.clause.items):
                raise NotUnderstood("No figure is given for this", amount)
        if self.has(K.SELF, "several") and any(token.has("each") for token in self.tokens):
            raise NotUnderstood("It is not clear whether this is of each account", *self.tokens)

    def _only_one(self) -> Iterator[Claim]:
        """ "The wire in April went to Acme" says that April had one wire, whoever it went to."""
        clause, tokens = self.clause, self.tokens
        noun = next((noun for noun in of_kind(tokens, K.NOUN, "one") if self._is_definite(noun)), None)
        if not noun or clause.parent or clause in self.selector.identified or self.has(K.NOUN, "many"):
            return
        if any(part.quantifier and part.quantifier.has(*EXTREMES) for part in self.selector.parts_of(clause)):
            return
        verb = main_verb(tokens)
        said = tokens[verb:] if verb is not None and tokens.index(noun) < verb else []
        described = any(token.kind in (K.MONEY, K.PERIOD, K.PARTY) for token in tokens if token not in said)
        priced = any(money.value.is_point and not (described and money in said) for money in self.roles)
        if priced and first(said, K.PERIOD, "day"):
            # "The $5 wire left on Monday" leaves no doubt which is meant.
            said = []
        whole = self.selector.apart_from(clause, said)
        yield implied.Unique(replace(whole, direction=self.rows.direction, status=self.rows.status))

    def _is_definite(self, noun: Token) -> bool:
        """The article of "the March 6 wire" stands on the date."""
        phrase = [noun]
        if not (noun.det or noun.prep):
            before = reversed(self.tokens[: self.tokens.index(noun)])
            phrase += takewhile(lambda token: token.kind in BEFORE_A_NOUN, before)
        opening = next((token for token in phrase if token.det or token.has("possessor")), None)
        means = noun.prep in ("by", "via", "through")
        return opening is not None and opening.det in (None, "the", "these") and not means

    def _passed_on(self) -> Iterator[Claim]:
        """Only money that came can be "forwarded", so the words before must say what came."""
        if not (word := next((token for token in self.tokens if token.has("onward")), None)):
            return
        selector = self.selector
        earlier = reversed(selector.clauses[: selector.clauses.index(self.clause)])
        events = [*(self.clause.order or ())[1:], *(other for other in earlier if not first(other.tokens, K.NEG))]
        sources = [*map(selector.selection, events), selector.antecedent.rows]
        if not (source := next((rows for rows in sources if rows and self._paid_the_payer(rows)), None)):
            raise NotUnderstood("Nothing earlier says what money was passed on", word)
        yield implied.Covered(self.rows, source)

    def _paid_the_payer(self, source: Selection) -> bool:
        own, payer = frozenset(self.selector.subject.accounts), self.rows.accounts
        if self.rows.direction != "out":
            return False
        if payer and not payer <= own:
            return source.direction == "out" and source.counterparties == payer
        return source.direction == "in" and (source.accounts or own) <= own

    def _others(self) -> Iterator[Claim]:
        """ "Wired Acme, among others" says that somebody else was wired too."""
        if self.has(K.PARTY, "among_others"):
            rest = self.rows.without("counterparties", "countries", "amount")
            yield claims.Exists(replace(rest, excluded=self.rows.counterparties, outside=True))

    def _ends(self) -> Iterator[Claim]:
        """ "Five wires, beginning on Monday" says that one of them was sent on Monday."""
        for period in of_kind(self.tokens, K.PERIOD, "endpoint"):
            first_day, last_day = period.value[0].first_day, period.value[-1].last_day
            ends = [Span.of_days(day, day) for day in (first_day, last_day)] if period.has("days") else period.value
            if not self.clause.silent and not self.choices.doubt("at any time in the period"):
                yield from (claims.Exists(self.rows & Selection(spans=(end,))) for end in ends)
