"""What a clause says of a part of some rows: all, a share, the largest or the leading party."""

from collections.abc import Iterator
from dataclasses import replace

from sar.checker.clauses.clause import AGGREGATES, EXTREMES, Clause
from sar.checker.clauses.roles import direction_of
from sar.checker.meaning.statement import Statement, unit_of
from sar.checker.phrases.measures import RANKS
from sar.checker.proof import proportions
from sar.checker.proof.claims import Claim
from sar.checker.proof.selection import Selection
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind


class Parts(Statement):
    def claims(self) -> Iterator[Claim]:
        yield from self._proportions()
        yield from self._leads()
        yield from self._versus()

    def _proportions(self) -> Iterator[Claim]:
        mark, parent, shares = self.clause.quantifier, self.clause.parent, of_kind(self.tokens, K.PERCENT)
        if not (mark or shares):
            return
        if parent is None or mark is None or len(shares) > 1:
            raise NotUnderstood("It is not clear what this is a part of", *([mark] if mark else shares))
        whole, picks_one = self.selector.selection(parent), mark.has(*EXTREMES)
        if bool(shares) != (mark.kind is K.PERCENT or mark.has("share")) and mark.kind not in (K.MONEY, K.NUMBER):
            raise NotUnderstood("It is not clear what this is a share of", mark)
        if picks_one:
            yield self._extreme(mark, parent, whole)
        elif mark.kind is K.ALL:
            averaged = first(self.tokens + parent.tokens, K.MEASURE, "average")
            if self.rows == whole and not averaged and mark.word.startswith(("each", "every", "both")):
                # It says nothing of single rows, so it shares a figure out among parties, days or accounts.
                raise NotUnderstood("It is not clear what this is said of each of", mark)
            yield proportions.Every(whole, self.rows)
        elif (
            mark.kind is K.NUMBER
            and self.rows == whole
            and (self.has(K.MEASURE) or not direction_of(self.tokens).value)
        ):
            raise NotUnderstood("It is not clear which of them are meant", mark)
        if shares and self.rows == whole:
            raise NotUnderstood("It is not clear what this is a share of", mark)
        for share in shares:
            yield proportions.Share(whole, self.rows, share.value, self._by_value(parent, whole))

    def _extreme(self, mark: Token, parent: Clause, whole: Selection) -> Claim:
        unit = next((unit for unit in of_kind(parent.tokens, K.UNIT) if mark.start <= unit.start <= mark.end + 1), None)
        by_count = (
            mark.has("by_count") or self.has(K.MEASURE, "by_count") or first(parent.tokens, K.MEASURE, "by_count")
        )
        rank = next((rank for word, rank in RANKS.items() if mark.has(word)), 1)
        if (by_count or mark.has("ranking")) if unit is None else rank > 1:
            raise NotUnderstood("This ranking cannot be checked", mark)
        if mark.has("verb") and mark.has("max", "min") and not (self.roles or self.has(K.PERIOD, "day")):
            # "Deposits peaked in April" ranks the months.
            raise NotUnderstood("This ranking cannot be checked", mark)
        if unit is None and whole == self.rows and not mark.has("only"):
            raise NotUnderstood("No figure is given for this", mark)
        if unit is None or (mark.has("first", "last") and unit.has("one") and unit.has("party")):
            return proportions.Extreme(whole, mark.value, self.rows, rank)
        if mark.has("only"):
            return proportions.Every(whole.without("outside"), self.rows)
        if not mark.has("max") or unit.has("many", "time") or self.has(K.MONEY):
            raise NotUnderstood("This ranking cannot be checked", mark, unit)
        return proportions.Leader(whole.without("outside"), unit_of(unit), self.rows, by_value=not by_count)

    def _leads(self) -> Iterator[Claim]:
        """ "Acme sent more than any other party"."""
        for word in of_kind(self.tokens, K.MEASURE, "leads"):
            if not self.rows.counterparties or self.roles:
                raise NotUnderstood("This ranking cannot be checked", word)
            whole = self.rows.without("counterparties")
            yield proportions.Leader(whole, "party", self.rows, by_value=not word.has("by_count"))

    def _versus(self) -> Iterator[Claim]:
        """ "More wires in May than in June"."""
        for word in of_kind(self.tokens, K.MEASURE, "versus"):
            other_measure = any(m.has(*AGGREGATES, "daily", "monthly") and not m.has("total") for m in self.tokens)
            unclear = self.clause.parent or self.clause.silent or self.has(K.UNIT) or self.has(K.NUMBER)
            unclear = unclear or any(noun.has("one", "each") for noun in of_kind(self.tokens, K.NOUN))
            if other_measure or unclear or self.rows.relations or self.rows.amount or not self.has(K.PERIOD):
                raise NotUnderstood("This comparison cannot be checked", word)
            pair = self.rows, replace(self.rows, spans=word.value)
            larger, smaller = pair if word.has("gt") else reversed(pair)
            yield proportions.Exceeds(
                larger, smaller, by_value=not (word.has("by_count") or self.has(K.MEASURE, "by_count"))
            )

    def _by_value(self, parent: Clause, whole: Selection) -> bool:
        """A share of "credits" or "funds" is of their value, and one of "wires" or "attempts" of their number."""
        tokens = parent.tokens + self.tokens
        if first(tokens, K.MEASURE, "by_count", "count") or first(parent.tokens, K.NUMBER):
            return False
        valued = first(tokens, K.MEASURE, "by_value", "value", "total") or first(tokens, K.MONEY, "total")
        ratio = whole.direction and whole.direction != self.rows.direction
        if valued or ratio or not first(parent.tokens, K.NOUN, "many"):
            return True
        flows = not self.has(K.PERCENT, "fraction") and any(
            not noun.has("tried", "wire") for noun in of_kind(parent.tokens, K.NOUN, "in", "out")
        )
        return flows != self.choices.doubt("by number or by value")
