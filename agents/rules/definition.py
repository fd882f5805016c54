"""A rule as the policy stores it. It is data, and nothing in it is ever run."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum
from hashlib import sha256

import msgspec

PREFIX = "rule:"
# "Usual" is measured over this time before a window, and needs at least the shorter time of history.
PAST, LEAST_PAST = timedelta(days=90), timedelta(days=28)


class Comparison(StrEnum):
    ONE_OF = "one_of"
    NONE_OF = "none_of"
    CONTAINS = "contains"
    LACKS = "lacks"
    STARTS_WITH = "starts_with"
    IN_LIST = "in_list"
    NOT_IN_LIST = "not_in_list"
    CONTAINS_LISTED = "contains_listed"
    AT_LEAST = "at_least"
    OVER = "over"
    AT_MOST = "at_most"
    UNDER = "under"
    EXACTLY = "exactly"
    YES = "yes"
    NO = "no"
    KNOWN = "known"
    UNKNOWN = "unknown"


class Measure(StrEnum):
    COUNT = "count"
    TOTAL = "total"
    DISTINCT = "distinct"
    TIMES_USUAL_TOTAL = "times_usual_total"
    TIMES_USUAL_COUNT = "times_usual_count"
    TIMES_AVERAGE = "times_average"
    PERCENT_OF_PREVIOUS = "percent_of_previous"


AGAINST_THE_PAST = (Measure.TIMES_USUAL_TOTAL, Measure.TIMES_USUAL_COUNT, Measure.TIMES_AVERAGE)


class Direction(StrEnum):
    IN = "in"
    OUT = "out"
    EITHER = "either"


class Unit(StrEnum):
    MINUTES = "minutes"
    HOURS = "hours"
    DAYS = "days"


class Joiner(StrEnum):
    AND = "and"
    OR = "or"


class Effect(StrEnum):
    ALERT = "alert"
    ALERT_AND_REVIEW = "alert_and_review"
    WEIGHT = "weight"
    REVIEW = "review"


class State(StrEnum):
    SHADOW = "shadow"
    LIVE = "live"
    OFF = "off"


class Condition(msgspec.Struct, frozen=True, kw_only=True):
    field: str
    attribute: str = ""  # its name, where the field is one of the bank's own
    comparison: Comparison
    values: tuple[str, ...] = ()  # or one number, or the name of one list
    joiner: Joiner = Joiner.AND  # to the condition before it. "Or" binds more tightly.


class Threshold(msgspec.Struct, frozen=True, kw_only=True):
    measure: Measure
    at_least: Decimal
    field: str = ""  # whose different values are counted
    attribute: str = ""


class Step(msgspec.Struct, frozen=True, kw_only=True):
    """Some transactions. The first step's fall within its window, and a later step's within its window of that."""

    direction: Direction = Direction.EITHER
    where: tuple[Condition, ...] = ()
    thresholds: tuple[Threshold, ...] = ()
    within: int = 24
    unit: Unit = Unit.HOURS

    @property
    def window(self) -> timedelta:
        return timedelta(**{self.unit.value: self.within})

    @property
    def is_single(self) -> bool:
        """Whether one transaction by itself is all that it asks for."""
        return all(one.measure is Measure.TIMES_AVERAGE for one in self.thresholds)


class Rule(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    purpose: str = ""
    state: State = State.SHADOW
    effect: Effect = Effect.ALERT
    weight: int = 50  # the risk that it makes alone, from 0 to 100
    currency: str = "USD"  # of its amounts
    where: tuple[Condition, ...] = ()  # on the customer, the account and the alert
    steps: tuple[Step, ...] = ()
    # Each is looked for in its window before the first step began, and rules out the hit if it is met.
    unless: tuple[Step, ...] = ()

    @property
    def code(self) -> str:
        """It holds the name, so that old cases can tell it after the rule has left the policy."""
        return PREFIX + self.name

    @property
    def raises_alerts(self) -> bool:
        return self.effect in (Effect.ALERT, Effect.ALERT_AND_REVIEW)

    @property
    def forces_review(self) -> bool:
        return self.effect in (Effect.REVIEW, Effect.ALERT_AND_REVIEW)

    @property
    def span(self) -> timedelta:
        """The longest time from the first transaction of a hit to its last."""
        return sum((step.window for step in self.steps), timedelta())

    @property
    def reach(self) -> timedelta:
        """How far before a hit's last transaction the rule looks."""
        compares = any(one.measure in AGAINST_THE_PAST for step in self.steps for one in step.thresholds)
        return self.span + max([PAST if compares else timedelta(), *(one.window for one in self.unless)])

    @property
    def logic(self) -> str:
        """It changes with anything that changes the hits."""
        return digest([self.raises_alerts, self.currency, self.where, self.steps, self.unless])

    def conditions(self) -> Iterator[Condition]:
        yield from self.where
        for step in (*self.steps, *self.unless):
            yield from step.where


class NamedList(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    values: tuple[str, ...]


def alternatives(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """The conditions in groups. One of each group must hold."""
    groups: list[list[Condition]] = []
    for one in conditions:
        if groups and one.joiner is Joiner.OR:
            groups[-1].append(one)
        else:
            groups.append([one])
    return groups


def digest(value: object) -> str:
    return sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]
