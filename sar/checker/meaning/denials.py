"""What a clause denies: that there are such rows, or that a figure passes a bound."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sar.checker.clauses.clause import EXTREMES, main_verb
from sar.checker.clauses.quantifiers import narrows
from sar.checker.clauses.roles import direction_of
from sar.checker.meaning.amounts import EACH, TOTAL
from sar.checker.meaning.statement import Statement
from sar.checker.proof import claims
from sar.checker.proof.claims import Claim
from sar.checker.proof.selection import ANY_STATUS
from sar.checker.words.quantities import OPPOSITE
from sar.checker.words.tokens import K, NotUnderstood, first, of_kind


class Denial(Statement):
    def claims(self) -> Iterator[Claim]:
        self._require_in_view()
        yield self._denial()
        yield from self._exceptions()
        yield from self._limited()

    def _require_in_view(self) -> None:
        """ "Acme had no declined payments" is about Acme's own account, of which the ledger shows only a part."""
        for party, verb in pairwise(token for token in self.tokens if token.kind is not K.NEG):
            is_subject = party.kind is K.PARTY and not party.prep and verb.isa(K.VERB, "have", "make", "post")
            if is_subject and not self.has(K.SELF):
                raise NotUnderstood("The ledger shows only this party's dealings with the subject", party)

    def _denial(self) -> Claim:
        """That there are no such rows, or that a count or a total does not pass a bound. Nothing else is denied."""
        tokens, rows, clause = self.tokens, self.rows, self.clause
        negation, *more = of_kind(tokens, K.NEG)
        figures = [*of_kind(tokens, K.NUMBER), *(money for money, role in self.roles.items() if role != EACH)]
        unclear = any(t.kind in (K.PERCENT, K.DURATION, K.ALL) or t.det == "another" for t in tokens)
        unclear |= any(
            token.has("counted", "daily", "monthly", "assessed", "share", "leads", "versus", *EXTREMES)
            for token in tokens
        )
        unclear |= self.has(K.PARTY, "sole") or (self.has(K.UNIT, "time") and self.has(K.MONEY))
        # "Not until March" says that it did happen in March.
        unclear |= any(period.prep == "until" for period in of_kind(tokens, K.PERIOD))
        way = direction_of(tokens)
        empty = clause.parent and not (narrows(tokens) or self.has(K.PERIOD) or clause.order or way.value)
        if more or unclear or empty or len(figures) > 1 or (self.has(K.MEASURE, "count") and not figures):
            raise NotUnderstood("It is not clear what is denied", *tokens)
        for figure in figures:
            counts = figure.kind is K.NUMBER and negation.tags == {"verb"} and not self.has(K.UNIT)
            if figure.value.op not in OPPOSITE or not (counts or self.roles.get(figure) == TOTAL):
                raise NotUnderstood("It is not clear what is denied", *tokens)
            bound = replace(figure.value, op=OPPOSITE[figure.value.op])
            return claims.Count(rows, bound) if counts else claims.Total(rows, (bound,))
        # A denial is read widely: "no check payments" in either direction, and "no activity" not even declined.
        if way.assumed and not clause.parent and not self.choices.doubt("outgoing only"):
            rows = rows.without("direction")
        if not (rows.status or way.value) and self.has(K.NOUN, "activity") and not self.choices.doubt("completed only"):
            rows = replace(rows, status=ANY_STATUS)
        return claims.Absent(rows)

    def _exceptions(self) -> Iterator[Claim]:
        """ "No wires except to Acme" says that there was one to Acme."""
        if self.rows.excluded and not self.choices.doubt("no exception"):
            yield claims.Exists(replace(self.rows, excluded=None, counterparties=self.rows.excluded))

    def _limited(self) -> Iterator[Claim]:
        """ "No wire exceeded $500" is said of some wires, and misleads where there were none."""
        verb = main_verb(self.tokens)
        if verb is None or not self.tokens[verb].has("be", "have", "post") or not first(self.tokens[:verb], K.NOUN):
            return
        bounded = any(self.roles[money] == EACH for money in of_kind(self.tokens[verb:], K.MONEY))
        if bounded and not self.choices.doubt("though there are none at all"):
            yield claims.Exists(self.rows.without("amount"))
