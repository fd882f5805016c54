"""Some of one party's transactions, and the evidence query that shows them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from msgspec import structs

from cases.evidence.query import EvidenceRecord
from sar.checker.proof.conditions import Amount, Condition, Together
from sar.checker.proof.rows import ANY_STATUS, COLUMNS, Row, Rows
from sar.checker.subject import Subject

FILTERS = {
    "channel": "channels", "counterparty": "counterparties", "party": "parties", "bank": "banks", "memo": "memos",
    "country": "countries", "currency": "currencies", "branch": "branches", "conductor": "conductors",
    "reference": "references", "id": "ids",
}  # fmt: skip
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
            sure, unsure = _sift(_added_up(parts.rows, self.per), amounts)
            return sure, unsure + parts.unsure
        sure, unsure = _sift(self.subject.rows, self.conditions)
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
        books, rows, left_out = self.subject.books, self._filter(), self._left_out()
        columns = {*shown, *(column for one in self.conditions for column in columns_of(one))} & COLUMNS.keys()
        anywhere = Rows(accounts=self.subject.accounts, status=ANY_STATUS)
        wanted, found = {row.id for row in self.transactions}, {row.id for row in books.rows(rows, columns, **left_out)}
        # What the filter cannot say, such as the order of events, is said by ids.
        if wanted - found:
            rows, left_out = structs.replace(anywhere, direction=rows.direction, ids=tuple(sorted(wanted))), {}
        elif 0 < len(wanted) < len(found - wanted):
            rows = structs.replace(rows, ids=tuple(sorted(wanted)))
        elif found - wanted:
            left_out["not_ids"] = (*left_out.get("not_ids", ()), *sorted(found - wanted))
        books.take_citations()
        books.rows(rows, columns, **left_out)
        if others := tuple(row.id for row in cited if row.id not in wanted):
            books.rows(structs.replace(anywhere, ids=others), columns)
        return books.take_citations()

    def _left_out(self) -> dict[str, tuple[str, ...]]:
        left_out: dict[str, tuple[str, ...]] = {}
        for condition in self.conditions:
            if condition.negated and condition.column in FILTERS and condition.listed:
                name = f"not_{FILTERS[condition.column]}"
                left_out[name] = (*left_out.get(name, ()), *sorted(condition.listed))
        return left_out

    def _filter(self) -> Rows:
        given: dict[str, Any] = {"accounts": self.subject.accounts, "status": ANY_STATUS}
        for condition in self.conditions:
            accepted, option = condition.accepted, condition.options[0]
            if accepted and condition.column in FILTERS:
                given[FILTERS[condition.column]] = tuple(sorted(accepted))
            elif accepted and condition.column == "account":
                given["accounts"] = tuple(sorted(accepted))
            elif accepted and len(accepted) == 1:
                given[condition.column] = min(accepted)
            elif spans := condition.spans:
                days = min(span.first_day for span in spans), max(span.last_day for span in spans)
                before = given.get("days", days)
                given["days"] = max(days[0], before[0]), min(days[1], before[1])
            elif isinstance(option, Amount) and not (self.per or condition.negated):
                given |= asdict(option.interval) | {"currencies": (option.stated.unit,)}
        return Rows(**given)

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


def _sift(rows: list[Row], conditions: Sequence[Condition]) -> tuple[list[Row], list[Row]]:
    doubted: set[int] = set()
    # The order of events is the dearest to test, so it comes last.
    for condition in sorted(conditions, key=lambda one: (one.column == "order", one.column not in ("amount", "time"))):
        answers = [(row, answer) for row in rows if (answer := condition.holds(row)) is not False]
        doubted.update(id(row) for row, answer in answers if answer is None)
        rows = [row for row, _ in answers]
    return [row for row in rows if id(row) not in doubted], [row for row in rows if id(row) in doubted]


def _period_of(row: Row, per: str) -> object:
    day = row.occurred_at.date()
    return day if per == "day" else day.replace(day=1), row.currency


def _added_up(rows: list[Row], per: str) -> list[Row]:
    sums: dict[object, Row] = {}
    for row in rows:
        key = _period_of(row, per)
        sums[key] = structs.replace(sums[key], amount=sums[key].amount + row.amount) if key in sums else row
    return list(sums.values())
