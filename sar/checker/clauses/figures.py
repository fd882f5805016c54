"""What the figures of a clause are of: each row, which makes them conditions, or all the rows together."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from sar.checker.clauses.roles import Placed
from sar.checker.clauses.shape import Shape
from sar.checker.proof import claims
from sar.checker.proof.claims import Finding
from sar.checker.proof.conditions import Amount, of_amount
from sar.checker.proof.selection import Selection
from sar.checker.words.names import looks_like_a_firm
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import NotUnderstood, T, Token, first

OF_EACH, OF_ALL = "the amount is of each", "the amount is of them all"
ONE_PAYMENT = "the amount is of one transaction"


class Figures:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.choose = shape, shape.choose
        self.conditions: list[Placed] = []
        self.claims: list[Callable[[Selection], Finding]] = []
        self.totals, self.single = 0, shape.is_singular
        self.per = self._periods_counted() or shape.has(T.PER)
        self.gap = self._gap()
        if shape.count:
            self.claims.append(partial(claims.count, stated=shape.count.value))
        for money in shape.all(T.MONEY):
            self._amount(money)
        # The same rows cannot have two amounts each, or two totals.
        if (len(self.conditions) > 1 or self.totals > 1) and len(shape.amounts) > 1:
            raise NotUnderstood("It is not clear what each amount is of", *shape.amounts)
        self.claims += [partial(self._distinct, unit) for unit in shape.units]
        self.claims += [partial(claims.series, name=one.word) for one in shape.all(T.SERIES)]
        if not self.gap:
            self.claims += [partial(claims.lasts, stated=length.value) for length in shape.all(T.DURATION)]

    @property
    def summed(self) -> bool:
        return self.totals > 0

    def of(self, selection: Selection) -> list[Finding]:
        return [claim(selection) for claim in self.claims]

    def _periods_counted(self) -> Token | None:
        """ "Deposits exceeded $10,000 on two days" adds them up by the day."""
        shape, money = self.shape, self.shape.has(T.MONEY)
        bounds_them = money and shape.head and shape.in_predicate(money) and not money.value[0].is_point
        return first(shape.units, T.LENGTH) if bounds_them and not money.prep else None  # type: ignore[union-attr]

    def _gap(self) -> Token | None:
        """ "… and wired $500 within a day" measures from the event before, since one payment has no length."""
        shape, length = self.shape, self.shape.has(T.DURATION)
        follows = shape.setting.previous and not (shape.parent or shape.count or shape.has(T.MANY, T.PERIOD))
        return length.but(T.THEN, word="later") if length and follows else None

    def _distinct(self, unit: Token, selection: Selection) -> Finding:
        """With no number, as in "to different payees", there are as many as there are rows."""
        shape, column = self.shape, unit.word
        own_side = {
            "across": True,
            "in": True,
            "into": shape.has(T.IN),
            "to": shape.has(T.IN),
            "from": shape.has(T.DRAWN),
        }
        acts = unit.prep == "by" or (not unit.prep and shape.at(unit) < shape.at(shape.verb))
        may_be_in_person = column == "party" and acts and shape.has(T.CASH, T.CONDUCT, T.DEPOSIT, T.DRAWN)
        if may_be_in_person and (shape.has(T.CASH, T.CONDUCT) or self.choose("conductors are meant", True)):
            column = "conductor"
        elif column == "counterparty" and (own_side.get(unit.prep) or shape.has(T.CASH)):
            column = "account"
        stated = unit.value or Quantity(Decimal(len(selection.rows)))
        finding = claims.distinct(selection, column, stated, consecutive=unit.has(T.SPAN))
        if unit.has(T.LOOSE) and len(selection.rows) == 1:
            return finding.doubted("one transaction is neither the same nor different")
        if not unit.has(T.PERSON, T.FIRM):
            return finding
        firms = [looks_like_a_firm(row.party) for row in selection.rows if row.party and column == "party"]
        is_miscalled = (unit.has(T.PERSON) and any(firms)) or (unit.has(T.FIRM) and not any(firms))
        return finding.doubted("the names do not show who is a person and who a firm") if is_miscalled else finding

    def _amount(self, money: Token) -> None:
        measure, stated = self._measure_of(money), money.value[0]
        if measure and measure.has(T.RANGE):
            if stated.upper is None:
                raise NotUnderstood("A range needs its two ends", money)
            ends = zip(("smallest", "largest"), stated.ends(), strict=True)
            self.claims += [partial(claims.statistic, name=name, stated=end) for name, end in ends]
        elif measure and measure.has(T.AVERAGE, T.MEDIAN):
            name = "average" if measure.has(T.AVERAGE) else "median"
            self.claims.append(partial(claims.statistic, name=name, stated=stated))
        elif self._is_of_each_row(money, is_total=measure is not None) != self._is_misjudged(money, measure):
            self.conditions.append(Placed(money, of_amount(stated)))
        else:
            self.totals += 1
            self.claims.append(partial(claims.total, stated=money.value))

    def _is_misjudged(self, money: Token, measure: Token | None) -> bool:
        """Where no word says so, an exact amount may be a sum where it was taken for one row's, or the reverse."""
        is_said = measure or self.shape.has(T.EACH, T.PICK, T.PER, T.A, T.NO, T.NOT) or money.has(T.INNER)
        return not is_said and money.value[0].op == "eq" and self.choose("the amount is read otherwise", False)

    def _measure_of(self, money: Token) -> Token | None:
        tokens, at = self.shape.tokens, self.shape.at(money)
        before, after = first(reversed(tokens[:at]), T.MEASURE, T.MONEY), first(tokens[at + 1 :], T.MEASURE, T.MONEY)
        if before and not before.has(T.MONEY, T.COUNT):
            return before
        if after and not after.has(T.MONEY, T.COUNT, T.VERB):
            return after
        return next((one for one in tokens[:at] if one.has(T.VALUE) and one.has(T.THE)), None)

    def _is_of_each_row(self, money: Token, *, is_total: bool) -> bool:
        shape = self.shape
        if shape.names_a_leader:
            return False
        if self.per or self.single or shape.ranges_by(T.PICK):
            return True
        says_each = shape.has(T.EACH, T.SOME, T.EVERY) and not shape.is_distributed
        is_all_there_was = shape.ranges_by(T.ONLY) and shape.at(shape.quantifier) + 1 == shape.at(money)
        if is_total or is_all_there_was or (money.has(T.EXPECTED) and not shape.has(T.EACH)) or len(money.value) > 1:
            if says_each and shape.has(T.EACH) and len(shape.all(T.MONEY)) == 1:
                raise NotUnderstood("It is not clear whether the sum is of each or of all", money)
            return False
        # "Two $500 checks"
        describes = shape.count and shape.at(shape.count) + 1 == shape.at(money) == shape.at(shape.head) - 1
        if says_each or describes or (shape.head and money.has(T.INNER)):
            return True
        # "$500 in wires"
        precedes = shape.head is not None and bool(shape.head.prep) and shape.at(money) < shape.at(shape.head)
        if precedes and (shape.head_is(T.MANY) or shape.count) and not shape.has(T.TIMES):
            return False
        return self._by_the_grammar(money, precedes=precedes)

    def _by_the_grammar(self, money: Token, *, precedes: bool) -> bool:
        shape, stated = self.shape, money.value[0]
        if shape.ranges_by(T.NOT) and shape.head and shape.is_subject:
            if stated.op in ("lt", "le") and not shape.head_is(T.FLOW):
                return not self.choose(OF_ALL, False)
            # "Deposits did not exceed $500" is surely true only of their total, but "never" is said of each.
            return self.choose(OF_EACH, shape.ranges_by(T.EVER) and shape.head_is(T.MANY))
        if shape.ranges_by(T.NOT) and not shape.head_is(T.ONE, T.MANY) and stated.op in ("gt", "ge"):
            return self.choose(OF_EACH, shape.ranges_by(T.EVER))
        if shape.ranges_by(T.NO, T.NOT, T.MOST, T.ALL) and not shape.is_distributed:
            return True
        if shape.count:
            as_a_sum = stated.is_point and (money.prep != "of" or stated.op != "eq") and not shape.count.has(T.TIMES)
            return not self.choose(OF_ALL, as_a_sum or shape.count.prep == "across")
        if shape.is_remark and shape.parent and not stated.is_point and (stated.upper or not shape.parent.summed):
            return not self.choose(OF_ALL, False)
        if shape.head_is(T.MANY) and not shape.head_is(T.FLOW) and not precedes:
            return self._of_a_plural(money)
        if shape.is_remark:
            return False
        self.single = self._is_one_payment(stated)
        return self.single

    def _of_a_plural(self, money: Token) -> bool:
        shape, stated = self.shape, money.value[0]
        if stated.is_point:
            return self.choose(OF_EACH, not shape.clause.is_compared)
        if not shape.in_predicate(money):
            return not self.choose(OF_ALL, False)
        if money.word == "threshold":
            # A threshold is for one transaction, or for those of one day.
            return not self.choose(OF_ALL, bool(shape.has(T.DAY)))
        if not shape.verb_is(T.BE) and not shape.head_is(T.THE):
            return self.choose(OF_EACH, stated.op in ("lt", "le", "just_under"))
        # Nobody says that wires were over $50,000 and means each, where not one is.
        is_beyond_any = not any(Amount(stated).holds(row) for row in shape.subject.rows)
        return not self.choose(OF_ALL, is_beyond_any and not money.has(T.OF_ONE_ROW))

    def _is_one_payment(self, stated: Quantity) -> bool:
        """ "Wired $500" is one wire or the sum of all. Over a period it is surely true only as the sum."""
        shape, dated = self.shape, self.shape.has(T.PERIOD)
        if shape.is_part and stated.is_point:
            return not self.choose("the amount is of several", True)
        is_a_sum = shape.has(T.UNIT, T.EVER) or (shape.head_is(T.CASH) and shape.verb_is(T.BE))
        natural = stated.op == "eq" and (not dated or dated.has(T.DAY)) and not is_a_sum
        # "$500 on three days"
        of_each_day = any(one.has(T.LENGTH) and one.prep in ("", "on") for one in shape.units) and stated.is_point
        return self.choose(ONE_PAYMENT, natural or of_each_day)
