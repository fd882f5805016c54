"""Some of one party's transactions, and the evidence query that shows them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from cases.evidence.query import EvidenceRecord
from sar.checker.proof.conditions import Condition, Together
from sar.checker.proof.rows import ANY_STATUS, Row, Rows, Where
from sar.checker.proof.sieve import Sieve
from sar.checker.subject import Subject

ADJECTIVES = ("status", "direction", "channel")


@dataclass(frozen=True)
class Selection:
    subject: Subject
    conditions: tuple[Condition, ...] = ()
    # With "day" or "month", the rows of each are added up into one before their amount is tested.
    per: str | None = None

    def where(self, *conditions: Condition) -> "Selection":
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def without(self, *columns: str) -> "Selection":
        return replace(self, conditions=tuple(one for one in self.conditions if one.column not in columns))

    def each_option(self, but: Sequence[Condition] = ()) -> Iterator["Selection"]:
        """The selection again for each item of each list in its conditions."""
        for listed in (one for one in self.conditions if len(one.options) > 1 and not one.negated and one not in but):
            others = [one for one in self.conditions if one is not listed]
            for number, option in enumerate(listed.options, 1):
                item = replace(listed, options=(option,), label=f"{listed.label} (no. {number})")
                yield replace(self, conditions=(*others, item))

    @property
    def rows(self) -> list[Row]:
        """Those that surely fit, in order of time."""
        return self._sifted[0]

    @property
    def unsure(self) -> list[Row]:
        """Those that may fit, for all that the ledger says."""
        return self._sifted[1]

    @cached_property
    def _sifted(self) -> tuple[list[Row], list[Row]]:
        if self.per:
            parts = replace(self.without("amount"), per=None)
            amounts = [one for one in self.conditions if one.column == "amount"]
            sure, unsure = Sieve(_added_up(parts.rows, self.per)).sift(amounts)
            return sure, unsure + parts.unsure
        sure, unsure = self.subject.sieve.sift(self.conditions)
        # A move between two of the party's accounts is one transaction.
        return list({row.id: row for row in sure}.values()), unsure

    @property
    def transactions(self) -> list[Row]:
        """The same as `rows`, but with each daily or monthly total taken apart again."""
        if not (per := self.per):
            return self.rows
        periods = {_period_of(row, per) for row in self.rows}
        return [row for row in replace(self.without("amount"), per=None).rows if _period_of(row, per) in periods]

    def evidence(self, cited: Sequence[Row], shown: Iterable[str] = ()) -> tuple[EvidenceRecord, ...]:
        """A query that returns just these rows, and another for any cited rows that are not among them."""
        books, wanted = self.subject.books, {row.id for row in self.transactions}
        columns = {*shown, *(column for one in self.conditions for column in columns_of(one))}
        accounts, direction, where = self._query(columns)
        found = {row.id for row in books.select(accounts, direction, where)}
        # What no condition can say, such as the order of events or a day's total, is said by ids.
        if wanted - found:
            where = books.where(columns)
        if wanted - found or 0 < len(wanted) < len(found - wanted):
            where.conditions.append(where.among("id", sorted(wanted)))
        elif found - wanted:
            where.conditions.append(f"NOT ({where.among('id', sorted(found - wanted))})")
        books.take_citations()
        books.select(accounts, direction, where)
        if others := tuple(row.id for row in cited if row.id not in wanted):
            books.rows(Rows(accounts=self.subject.accounts, status=ANY_STATUS, ids=others), columns)
        return books.take_citations()

    def _query(self, columns: set[str]) -> tuple[tuple[str, ...], str | None, Where]:
        """The accounts and the direction choose the sides of the query, and the other conditions filter it."""
        accounts, direction, where = self.subject.accounts, None, self.subject.books.where(columns)
        for one in self.without("amount").conditions if self.per else self.conditions:
            if one.accepted and one.column == "account":
                accounts = tuple(account for account in accounts if account in one.accepted)
            elif one.accepted and one.column == "direction":
                direction = min(one.accepted) if len(one.accepted) == 1 else direction
            else:
                where.conditions += one.sql(where)
        return accounts, direction, where

    def __str__(self) -> str:
        labels = {column: [one.label for one in self.conditions if one.column == column] for column in ADJECTIVES}
        rest = sorted((one.column, one.label) for one in self.conditions if one.column not in ADJECTIVES)
        noun = {"day": "daily totals of transactions", "month": "monthly totals of transactions"}.get(self.per or "")
        whose = "" if self.subject.accounts == self.subject.books.main_accounts else f"of {self.subject.name}"
        words = [*(label for column in ADJECTIVES for label in labels[column]), noun or "transactions", whose]
        return " ".join(filter(None, [*words, *(label for _, label in rest)]))


def columns_of(condition: Condition) -> set[str]:
    nested = (test.column for one in condition.options if isinstance(one, Together) for test in one.tests)
    return {condition.column, *nested}


def _period_of(row: Row, per: str) -> object:
    day = row.occurred_at.date()
    return day if per == "day" else day.replace(day=1), row.currency


def _added_up(rows: list[Row], per: str) -> list[Row]:
    sums: dict[object, Row] = {}
    for row in rows:
        key = _period_of(row, per)
        sums[key] = structs.replace(sums[key], amount=sums[key].amount + row.amount) if key in sums else row
    return list(sums.values())
