"""The figures that a clause gives for its rows: how many, how much, and over how long."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from sar.checker.meaning.amounts import EACH, TOTAL
from sar.checker.meaning.conditions import condition, members_of
from sar.checker.meaning.statement import AT_LEAST_ONE, SEVERAL, Statement, amounts_of, unit_of
from sar.checker.proof import claims, proportions
from sar.checker.proof.claims import Claim
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import Quantity, Span
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind


class Figures(Statement):
    def claims(self) -> Iterator[Claim]:
        for rows in self._shares() or [self.rows]:
            self.rows = rows
            yield from (*self._counts(), *self._distinct(), *self._figures(), *self._extent())

    def _shares(self) -> list[Selection]:
        """The rows of each member of a list, where the figures are of each: "over $500 on Monday and Friday"."""
        floor = any(role == TOTAL and money.value.op in ("gt", "ge") for money, role in self.roles.items())
        for token in self.tokens:
            of_each = token.has("severally") or (floor and token.isa(K.PERIOD, "list"))
            if of_each and not self.choices.doubt("taken together"):
                subject = self.selector.subject
                parts = (condition(member, subject) for member in members_of(token, subject))
                return [replace(self.rows & part, names=part.names or self.rows.names) for part in parts]
        return []

    def _counts(self) -> Iterator[Claim]:
        numbers, clause = of_kind(self.tokens, K.NUMBER), self.clause
        if self.has(K.MEASURE, "count") and not (numbers or self.has(K.PERCENT) or clause.silent):
            raise NotUnderstood("No figure is given for this", *self.tokens)
        if numbers and not self.roles and any(noun.tags == {"mod", "each"} for noun in of_kind(self.tokens, K.NOUN)):
            raise NotUnderstood("It is not clear what this is said of each of", *numbers)
        uncounted = next((unit for unit in of_kind(self.tokens, K.UNIT, "many") if not unit.has("counted")), None)
        for number in numbers:
            unit = None if number.has("counts") else uncounted
            introduced = self.has(K.MEASURE, "count", "total") or (unit and self.has(K.VERB, "be"))
            if not (number.has("counts") or clause.parent or introduced):
                raise NotUnderstood("It is not clear what this counts", number)
            one, priced = number.value == Quantity(Decimal(1)), any(money.value.is_point for money in self.roles)
            if one and number is clause.quantifier and not number.has("exactly"):
                yield claims.Exists(self.rows)
                continue
            yield claims.Count(self.rows, number.value, unit_of(unit) if unit else None)
            if one and priced and not clause.parent and number.has("exactly"):
                # "Only one wire of $500" denies any other wire, whatever its amount.
                yield claims.Count(self.rows.without("amount"), number.value)

    def _distinct(self) -> Iterator[Claim]:
        """Counts of counterparties, days and countries, and lists that name them all."""
        places = [token for token in self.tokens if token.kind in (K.PARTY, K.COUNTRY, K.BANK)]
        loose_number = any(not number.has("counts") for number in of_kind(self.tokens, K.NUMBER))
        for unit in of_kind(self.tokens, K.UNIT):
            # In "two senders, Acme and Zenith", the names must not narrow what is counted.
            named = [place for place in places if place.start > unit.start and not place.prep]
            among = (
                self.rows.without("countries" if named[0].kind is K.COUNTRY else "counterparties")
                if named
                else self.rows
            )
            if unit.has("counted"):
                if unit is not self._periods():
                    yield claims.Count(among, unit.value, unit_of(unit), unit.has("consecutive"))
            elif unit.has("time", "occasion") and not loose_number:
                if unit.has("consecutive", "distinct") and unit.has("day") and unit.has("many"):
                    yield claims.Count(self.rows, self._different(unit), "day", unit.has("consecutive"))
                elif (
                    not unit.word.endswith(("date", "dates", "day")) or unit.has("distinct") or not self._is_dated(unit)
                ):
                    raise NotUnderstood("No figure is given for this", unit)
            elif unit.has("distinct") and not loose_number:
                if unit.has("one"):
                    raise NotUnderstood("It is not clear who this differs from", unit)
                yield claims.Count(self.rows, self._different(unit), unit_of(unit))
            definite = any(noun.det in ("the", "these") for noun in of_kind(self.tokens, K.NOUN, "many", "mass"))
            one_payment = self.has(K.NOUN, "one") or self.has(K.PERIOD, "day") or self.clause in self.selector.referred
            plural = unit.has("many") or (
                (definite or self.has(K.NOUN, "many") or not one_payment) and not self.has(K.NUMBER)
            )
            if definite and unit.has("counted") and self.rows.outside and not places:
                # "The credits came from one sender" leaves no room for cash.
                yield proportions.Every(self.rows.without("outside"), self.rows)
            all_named = unit.has("counted") or (unit.det == "the" and plural and not self.roles)
            if places and all_named and (named or not unit.prep) and not (self.clause.quantifier or self.clause.silent):
                yield proportions.Every(
                    among.without("outside", *(() if named else ("counterparties", "countries"))), self.rows
                )

    def _different(self, unit: Token) -> Quantity:
        """ "Four deposits on different days" are on four days."""
        count = first(self.tokens, K.NUMBER, "counts")
        return (
            count.value
            if count and not unit.has("loosely") and not self.choices.doubt("not all different")
            else SEVERAL
        )

    def _is_dated(self, unit: Token) -> bool:
        """Whether the sentence says which day it is. "Four deposits a day" is a rate."""
        return bool(unit.det != "a" or unit.prep) and any(
            first(clause.tokens, K.PERIOD) for clause in (self.clause, *self.selector.parts_of(self.clause))
        )

    def _periods(self) -> Token | None:
        """The days in "deposits exceeded $10,000 on four days", each of which has a total of its own."""
        bounded = any(role == TOTAL and not money.value.is_point for money, role in self.roles.items())
        return next((unit for unit in of_kind(self.tokens, K.UNIT, "counted") if bounded and unit.has("time")), None)

    def _figures(self) -> Iterator[Claim]:
        rate, periods = first(self.tokens, K.MEASURE, "daily", "monthly"), self._periods()
        per = None if rate is None else "day" if rate.has("daily") else "month"
        figures = {money: role for money, role in self.roles.items() if role != EACH}
        if rate and not figures:
            raise NotUnderstood("No figure is given for this", rate)
        for money, role in figures.items():
            stated = money.value
            if (
                role != TOTAL
                and self.clause.after
                and any(other.value.is_point for other in self.roles.keys() - figures.keys())
            ):
                raise NotUnderstood("It is not clear what this is said of", money)
            if role == "range":
                if stated.op != "between":
                    raise NotUnderstood("A range needs both of its ends", money)
                low, high = stated.ends()
                yield from (claims.Statistic(self.rows, "min", low, per), claims.Statistic(self.rows, "max", high, per))
            elif role != TOTAL:
                yield claims.Statistic(self.rows, role, stated, per)
            elif periods and not stated.is_point:
                yield claims.PeriodsOver(self.rows, stated, periods.value, unit_of(periods))
            elif rate is None:
                yield claims.Total(self.rows, amounts_of(money))
            elif rate.has("some_day") and not self.has(K.NUMBER):
                yield claims.PeriodsOver(self.rows, stated, AT_LEAST_ONE)
            else:
                raise NotUnderstood("It is not clear which days or months are meant", money)

    def _extent(self) -> Iterator[Claim]:
        """How the rows lie in time: "within three days", "spanned March 1 to March 9"."""
        for length in of_kind(self.tokens, K.DURATION):
            stated = length.value
            days = stated.unit == "day"
            if days and length.has("consecutive"):
                yield claims.Count(self.rows, replace(stated, unit=""), "day", consecutive=True)
            elif days and not length.has("within", "window") and self.choices.doubt("on that many days"):
                yield claims.Count(self.rows, replace(stated, unit=""), "day")
            elif length.has("within", "window") and stated.op == "eq" and self.choices.equally("in no more than"):
                yield claims.Lasts(self.rows, replace(stated, op="lt" if stated.unit == "day" else "le"))
            else:
                yield claims.Lasts(self.rows, stated)
        spanning = first(self.tokens, K.VERB, "span") or (not self.roles and first(self.tokens, K.MEASURE, "range"))
        for period in of_kind(self.tokens[self.tokens.index(spanning) :], K.PERIOD, "range")[-1:] if spanning else []:
            for day in (period.value[0].first_day, period.value[0].last_day) if period.has("days") else ():
                yield claims.Exists(self.rows & Selection(spans=(Span.of_days(day, day),)))
            if not self.clause.quantifier and (not self.has(K.NUMBER) or len(of_kind(self.tokens, K.PERIOD)) > 1):
                yield proportions.Every(self.selector.apart_from(self.clause, [period]), self.rows)
