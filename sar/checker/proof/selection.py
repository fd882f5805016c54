"""A set of the subject's transactions, as the words of a clause narrow it down."""

from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from typing import Any

from sar.checker.words.quantities import Interval, Quantity, Span, figure
from sar.checker.words.tokens import NotUnderstood
from sentry_site.presentation.wording import country_name

CHANNEL_NAMES = {"ach": "ACH", "p2p": "P2P"}
ANY_STATUS = "any"
CONFLICTS = {"spans": "dates", "direction": "directions", "status": "outcomes", "amount_currency": "currencies"}


@dataclass(frozen=True, slots=True)
class Relation:
    """Holds of a row that comes later (or earlier) than some row of `anchor`, by `gap` where one is stated."""

    anchor: "Selection"
    # None where only the gap matters, as in "on the same day".
    later: bool | None
    gap: Quantity | None = None
    # Whether it must be so of every row of `anchor`.
    every: bool = False

    def __str__(self) -> str:
        side = {True: "after", False: "before", None: "on the same day as"}[self.later]
        return (
            f"{f'{self.gap} ' if self.gap and self.later is not None else ''}{side} {'all ' * self.every}{self.anchor}"
        )


@dataclass(frozen=True, slots=True)
class Selection:
    """Each field is one condition, and None sets none."""

    accounts: frozenset[str] | None = None
    direction: str | None = None
    status: str | None = None
    channels: frozenset[str] | None = None
    spans: tuple[Span, ...] | None = None
    counterparties: frozenset[str] | None = None
    excluded: frozenset[str] | None = None
    countries: frozenset[str] | None = None
    currencies: frozenset[str] | None = None
    amount: Interval | None = None
    amount_currency: str | None = None
    multiple_of: Decimal | None = None
    memo: str | None = None
    # Whether somebody must be at the other end, as nobody is of a cash deposit.
    outside: bool | None = None
    relations: tuple[Relation, ...] = ()
    # How the sentence named the counterparties: ("holder", "Acme Inc"), ("institution", ...) or ("id", ...).
    names: tuple[tuple[str, str], ...] = field(default=(), compare=False)

    def __and__(self, other: "Selection") -> "Selection":
        return Selection(*(_both(f.name, getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))

    def without(self, *conditions: str) -> "Selection":
        blank = {name: getattr(EVERYTHING, name) for name in conditions}
        blank |= {"names": ()} if "counterparties" in blank else {}
        blank |= {"amount_currency": None} if "amount" in blank else {}
        return replace(self, **blank)

    def __str__(self) -> str:
        toward = {"in": "from", "out": "to", None: "with"}[self.direction]
        words = [
            {"declined": "declined", ANY_STATUS: "attempted"}.get(self.status or ""),
            {"in": "incoming", "out": "outgoing"}.get(self.direction or ""),
            self.channels and " or ".join(CHANNEL_NAMES.get(channel, channel) for channel in sorted(self.channels)),
            "transactions",
            self.accounts and f"on account {' or '.join(sorted(self.accounts))}",
            self._amount_words(),
            self.multiple_of and f"in multiples of {self.multiple_of}",
            self.names and f"{toward} {', '.join(name for _, name in self.names)}",
            self.countries is not None
            and f"{toward} {' or '.join(map(country_name, sorted(self.countries))) or 'such a country'}",
            self.outside and not self.names and self.countries is None and f"{toward} a counterparty",
            self.excluded and f"but not {toward} account {' or '.join(sorted(self.excluded))}",
            self.memo and f'with the memo "{self.memo}"',
            self.spans and " or ".join(map(str, self.spans)),
            *(f"({relation})" for relation in self.relations),
        ]
        return " ".join(word for word in words if isinstance(word, str) and word)

    def _amount_words(self) -> str:
        unit = self.amount_currency or " or ".join(sorted(self.currencies or ()))
        if self.amount is None:
            return unit and f"in {unit}"
        if self.amount.at_least is not None and self.amount.at_least == self.amount.at_most:
            return f"of {figure(self.amount.at_least, unit)}"
        bounds = ((f.name.replace("_", " "), getattr(self.amount, f.name)) for f in fields(self.amount))
        return "of " + " and ".join(f"{name} {figure(value, unit)}" for name, value in bounds if value is not None)


EVERYTHING = Selection()


def _both(name: str, left: Any, right: Any) -> Any:
    if left is None or right is None or left == right:
        return right if left is None else left
    if name in ("relations", "names"):
        return tuple(dict.fromkeys(left + right))
    if name == "status" and ANY_STATUS in (left, right):
        return right if left == ANY_STATUS else left
    if name == "excluded":
        return left | right
    if name in ("counterparties", "countries", "amount"):
        return left & right
    common: Any
    if name == "spans":
        common = tuple(sorted(span for one in left for other in right if (span := one & other)))
    else:
        common = left & right if isinstance(left, frozenset) else None
    # Conditions that exclude each other would make a denial true of nothing at all.
    if not common:
        raise NotUnderstood(f"The words give conflicting {CONFLICTS.get(name, name)}")
    return common
