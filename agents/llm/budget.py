"""The daily token budgets. Each call reserves the most that it can use, so that calls at once cannot overspend.

Reports have a budget of their own: a flood of alerts cannot use it up, and no case shows what reports have spent.
"""

from decimal import Decimal
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Coalesce
from django.utils import timezone

from agents.llm.events import Call
from agents.llm.failures import Failure, ModelError
from agents.models import ModelUsage, Purpose
from agents.policy.policy import LanguageModel


class Reservation(NamedTuple):
    usage: int
    tokens: int


def budget_for(purpose: Purpose, rules: LanguageModel) -> int:
    return {
        Purpose.CASES: rules.daily_case_tokens,
        Purpose.REPORTS: rules.daily_report_tokens,
        Purpose.SEARCH: rules.daily_search_tokens,
    }[purpose]


def reserve(*, purpose: Purpose, tokens: int, rules: LanguageModel) -> Reservation:
    usage, _ = ModelUsage.objects.get_or_create(day=timezone.localdate(), purpose=purpose)
    budget = budget_for(purpose, rules)
    with_room = ModelUsage.objects.filter(
        pk=usage.pk, reserved_tokens__lte=budget - tokens - F("input_tokens") - F("output_tokens")
    )
    if not with_room.update(reserved_tokens=F("reserved_tokens") + tokens):
        raise ModelError(Failure.BUDGET, f"Today's budget of {budget:,} tokens for {purpose} has no room for the call.")
    return Reservation(usage.pk, tokens)


def settle(*, reservation: Reservation, call: Call) -> None:
    ModelUsage.objects.filter(pk=reservation.usage).update(
        reserved_tokens=F("reserved_tokens") - reservation.tokens,
        calls=F("calls") + 1,
        failed_calls=F("failed_calls") + int(call.failure is not None),
        input_tokens=F("input_tokens") + call.input_tokens,
        output_tokens=F("output_tokens") + call.output_tokens,
        cost=F("cost") if call.cost is None else Coalesce(F("cost"), Decimal()) + call.cost,
    )
