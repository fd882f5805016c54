"""The cheap test of a row, before any evidence is read. It may pass what the SQL will refuse, and never the reverse."""

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from agents.evidence.activity import Payment
from agents.evidence.identity import Profile
from agents.rules.definition import Comparison, Condition, Direction, Rule, Step, alternatives

WORDS: dict[str, Callable[[Payment, Profile], str | None]] = {
    "transaction.channel": lambda row, profile: row.channel,
    "transaction.status": lambda row, profile: row.status,
    "transaction.mcc": lambda row, profile: row.mcc,
    "customer.kind": lambda row, profile: profile.kind,
    "customer.risk_rating": lambda row, profile: profile.risk_rating,
}
BOUNDS: dict[Comparison, Callable[[Any, Any], bool]] = {
    Comparison.AT_LEAST: operator.ge,
    Comparison.OVER: operator.gt,
    Comparison.AT_MOST: operator.le,
    Comparison.UNDER: operator.lt,
}


class Prefilter:
    """For one step of a rule."""

    def __init__(self, rule: Rule, step: Step) -> None:
        self.currency, self.direction = rule.currency, step.direction
        self.groups: Sequence[Sequence[Condition]] = [*alternatives(step.where), *alternatives(rule.where)]

    def passes(self, row: Payment, profile: Profile, *, outgoing: bool) -> bool:
        if self.direction is (Direction.IN if outgoing else Direction.OUT):
            return False
        return all(any(self._may_hold(one, row, profile) for one in group) for group in self.groups)

    def _may_hold(self, condition: Condition, row: Payment, profile: Profile) -> bool:
        field, comparison = condition.field, condition.comparison
        if field in WORDS and comparison in (Comparison.ONE_OF, Comparison.NONE_OF):
            return (WORDS[field](row, profile) in condition.values) == (comparison is Comparison.ONE_OF)
        if not (within := BOUNDS.get(comparison)):
            return True
        bound = Decimal(condition.values[0])
        if field == "transaction.amount" and row.currency == self.currency:
            return within(row.amount, bound)
        if field == "customer.age":
            # The age counts at the hit's last row, and a birthday may come before that.
            age = profile.age_on(row.occurred_at)
            return age is not None and (within(age - 1, bound) or within(age + 1, bound))
        return True
