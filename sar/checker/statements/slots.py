"""The slots of a statement, and how the ledger fills each."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from sar.checker.proof.books import Books
from sar.checker.proof.queries import PROFILE, RELATIONS
from sar.checker.proof.rows import COLUMNS, Row, Rows, totals
from sar.checker.statements import wording
from sentry_site.presentation.wording import duration, listed, money

CENT = Decimal("0.01")
RECORD = "record"
OTHERS = {"parties": "party", "accounts": "counterparty", "banks": "bank", "countries": "country"}
DISTINCT = OTHERS | {"branches": "branch", "conductors": "conductor", "days": "date", "names": "named"}
ITEM_WORDS = {
    "date": "on", "time": "at", "party": "{toward}", "counterparty": "{toward} account", "bank": "at", "country": "in",
    "account": "{own} account", "memo": "with the memo", "branch": "at branch", "conductor": "by",
    "reference": "numbered",
}  # fmt: skip


class NotOnRecord(LookupError):
    """The ledger does not hold what a slot asks for."""


class Holder(Struct, frozen=True, tag=True):
    """An account's record, with its customer's profile."""

    account: str


Source = Rows | Holder


class Filled(NamedTuple):
    text: str
    rows: Sequence[Row] = ()


class Slot(NamedTuple):
    """`{source.name:option}` in a template."""

    source: str
    name: str
    option: str

    def describe(self, sources: Mapping[str, Source]) -> str:
        title = self.name.replace("counted", "number").replace("_", " ").capitalize()
        source, other = map(sources.get, (self.source, self.option))
        if isinstance(source, Rows):
            against = f", against {wording.describe(other)}" if isinstance(other, Rows) else ""
            return f"{title} of {wording.describe(source)}{against}"
        return f"{title}, on the record of account {source.account}" if source else f"{title}, on the report's record"


def fill(slot: Slot, sources: Mapping[str, Source], books: Books) -> Filled:
    if slot.source == RECORD:
        return Filled(_known(books.scope.facts.get(slot.name), slot.name))
    source = sources[slot.source]
    if isinstance(source, Holder):
        return Filled(_of_holder(source.account, slot.name, books))
    shown = {slot.name, *slot.option.split(), DISTINCT.get(slot.option, "")} & COLUMNS.keys()
    group = Group(source, books.rows(source, shown), books, slot.option)
    if slot.name == "no":
        return Filled(_given(not group.rows, "no", wording.sums(group.rows)), group.rows)
    _given(group.rows or slot.name in ("noun", "nouns", "period", "conditions"), "", "no such transactions")
    if slot.name in COMPARISONS:
        other = sources[slot.option]
        return Filled(
            COMPARISONS[slot.name](group, books.rows(other) if isinstance(other, Rows) else other), group.rows
        )
    return Filled(MEASURES[slot.name](group) if slot.name in MEASURES else group.values(slot.name), group.rows)


def _given(condition: object, text: str, found: str) -> str:
    if not condition:
        raise NotOnRecord(found)
    return text


def _known(value: Any, name: str) -> Any:
    _given(value not in (None, ""), "", f"no {name.replace('_', ' ')} is on record")
    return value


@dataclass
class Group:
    filter: Rows
    rows: list[Row]
    books: Books
    option: str

    @cached_property
    def currency(self) -> str:
        return _given(len(totals(self.rows)) == 1, self.rows[0].currency, "the rows are in several currencies")

    @property
    def total(self) -> Decimal:
        return totals(self.rows)[self.currency]

    def cell(self, row: Row, name: str) -> str:
        if name == "date":
            day_first = self.books.scope.day_first
            return wording.day(self.books.day(row.occurred_at), day_first=day_first, year="short" not in self.option)
        if name == "time":
            return f"{row.occurred_at.astimezone(self.books.zone):%H:%M %Z}"
        if name == "amount":
            return money(row.amount, row.currency)
        value = _known(getattr(row, name), name)
        return wording.country(value) if name == "country" else f"“{value}”" if name == "memo" else str(value)

    def values(self, name: str) -> str:
        return wording.series(list(dict.fromkeys(self.cell(row, name) for row in self.rows)))

    def counted(self) -> str:
        noun = wording.noun(self.filter, many=len(self.rows) > 1)
        article = "an" if noun[0] in "aeiouA" else "a"
        return f"{wording.number(len(self.rows)) if len(self.rows) > 1 else article} {noun}"

    def items(self) -> str:
        """Each row's amount, with those of the option's fields that are on record."""
        return wording.series([" ".join([self.cell(row, "amount"), *self._details(row)]) for row in self.rows])

    def _details(self, row: Row) -> list[str]:
        names = [name for name in self.option.split() if name != "short" and getattr(row, name, True) is not None]
        if "party" in names and "counterparty" in names:
            names.remove("counterparty")
        toward, own = ("from", "to") if row.direction == "in" else ("to", "from")
        return [f"{ITEM_WORDS[name].format(toward=toward, own=own)} {self.cell(row, name)}" for name in names]

    def span(self, days: Sequence[date], *words: str) -> str:
        return wording.span(days[0], days[-1], (words[0], words[1]), day_first=self.books.scope.day_first)

    def extreme(self, pick: Callable[..., Decimal]) -> str:
        return money(pick(row.amount for row in self.rows), self.currency)


MEASURES: dict[str, Callable[[Group], str]] = {
    "count": lambda group: wording.number(len(group.rows)),
    "counted": Group.counted,
    "noun": lambda group: wording.noun(group.filter, many=False),
    "nouns": lambda group: wording.noun(group.filter),
    "conditions": lambda group: "".join(f" {words}" for words in wording.conditions(group.filter)),
    "total": lambda group: wording.sums(group.rows),
    "average": lambda group: money((group.total / len(group.rows)).quantize(CENT), group.currency),
    "largest": lambda group: group.extreme(max),
    "smallest": lambda group: group.extreme(min),
    "first": lambda group: group.cell(group.rows[0], "date"),
    "last": lambda group: group.cell(group.rows[-1], "date"),
    "during": lambda group: group.span([group.books.day(row.occurred_at) for row in group.rows], "between", "and"),
    "period": lambda group: group.span(_known(group.filter.days, "period"), "from", "through"),
    "within": lambda group: duration(group.rows[-1].occurred_at - group.rows[0].occurred_at),
    "distinct": lambda group: wording.number(len({group.cell(row, DISTINCT[group.option]) for row in group.rows})),
    "list": Group.items,
}


def _share(part: Group, whole: list[Row]) -> str:
    _given(totals(whole).keys() == {part.currency} and totals(whole)[part.currency], "", "the currencies differ")
    share = 100 * part.total / totals(whole)[part.currency]
    # 99.6% is not all, and 0.4% is not nothing.
    return f"{share:.0f}%" if 1 <= share <= 99 or share >= 100 else f"{share.quantize(CENT, 'ROUND_DOWN')}%"


def _all(part: Group, whole: list[Row]) -> str:
    missed = {row.id for row in whole} - {row.id for row in part.rows}
    return _given(whole and not missed, "all", f"{len(missed):,} of {len(whole):,} are not")


def _after(later: Group, earlier: list[Row]) -> str:
    """From the last of the earlier rows to the last of the later ones, none of which may come before it."""
    _given(earlier and earlier[-1].occurred_at <= later.rows[0].occurred_at, "", "they do not follow")
    return duration(later.rows[-1].occurred_at - earlier[-1].occurred_at)


def _wait(later: Group, earlier: list[Row]) -> str:
    """The longest that any of the later rows came after the nearest of the earlier ones."""
    times = [row.occurred_at for row in earlier]
    _given(times and times[0] <= later.rows[0].occurred_at, "", "they do not follow")
    return duration(max(row.occurred_at - times[bisect_right(times, row.occurred_at) - 1] for row in later.rows))


def _times(group: Group, holder: Holder) -> str:
    (profile,) = group.books.run(PROFILE, accounts=(holder.account,))
    expected = _known(profile.expected_monthly_volume or None, "expected_monthly_volume")
    _given(profile.volume_currency in (None, group.currency), "", "the expected volume is in another currency")
    times, rest = divmod(group.total, expected)
    return _given(times > 1, f"{'more than ' if rest else ''}{wording.number(int(times))} times", "less than twice")


COMPARISONS: dict[str, Callable[[Group, Any], str]] = {
    "share": _share,
    "all": _all,
    "after": _after,
    "wait": _wait,
    "times": _times,
}


def _of_holder(account: str, name: str, books: Books) -> str:
    (profile,) = books.run(PROFILE, accounts=(account,))
    if name in ("owner", "joint_holder", "signer", "attorney", "relative"):
        related = books.run(RELATIONS, accounts=(account,))
        return _known(listed(list(dict.fromkeys(one.name for one in related if one.kind == name))), name)
    if name == "full_address":
        region = " ".join(filter(None, [profile.region, profile.postcode]))
        return _known(", ".join(filter(None, [profile.address, profile.city, region])), "address")
    if name == "age":
        born, period = _known(profile.born_on, "date_of_birth"), books.scope.period
        today = period[1] if period else books.day(_known(books.scope.as_of, "date"))
        return str(today.year - born.year - ((today.month, today.day) < (born.month, born.day)))
    value = _known(getattr(profile, name), name)
    if name == "expected_monthly_volume":
        return money(value, profile.volume_currency or "").strip()
    if isinstance(value, date):
        return wording.day(books.day(value) if isinstance(value, datetime) else value, day_first=books.scope.day_first)
    if name in ("kyc_flags", "account_kind"):
        return listed(value.replace("_", " ").split("|"))
    return wording.country(value) if name.endswith("country") else str(value)
