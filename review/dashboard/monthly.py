"""The figures of the monthly report that the dashboard does not hold: ageing, yield, errors and policy changes."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from agents.admin.policy_layout import Difference, differences
from agents.catalogue.signal import title_of
from agents.models import PolicyVersion
from agents.policy.policy import Policy
from agents.policy.versions import policy_of
from cases.ledger.loading import current_position
from cases.lifecycle.events import FindingMade
from cases.log.payloads import Recorded, known_kinds, stream_kind
from cases.log.reading import read_kind, recorded
from cases.models import Case, Decision, Event, Status
from review.dashboard.figures import Figures, share_of
from review.dashboard.periods import Period
from review.events import Action
from review.investigations.events import Decided, Opened
from review.models import OPEN_NEEDS, Act, ActKind, QueueItem
from review.templatetags.catalogue import rule_title
from sentry_site.db import sql

AGES = {"Under 2 days": 2, "2 to 7 days": 7, "7 to 30 days": 30, "30 to 60 days": 60, "Over 60 days": 36_500}
RULES_LISTED = 25
CASES_AT_ONCE = 2_000

OUTCOMES = """
SELECT c.decision, known.fraud, known.source = 'sample', count(*)
FROM cases_case c LEFT JOIN LATERAL (
    SELECT fraud, source FROM labels_at(%(position)s)
    WHERE about IN ('alert ' || c.alert, 'transaction ' || c.transaction) ORDER BY known_at DESC, fraud DESC LIMIT 1
) known ON true
WHERE c.decided_at >= %(start)s AND c.decided_at < %(end)s GROUP BY 1, 2, 3
"""


class Yield(NamedTuple):
    title: str
    decided: int
    suspicious: int
    cases: int = 0
    escalated: int = 0

    @property
    def share(self) -> float | None:
        return share_of(self.suspicious, self.decided)


class Age(NamedTuple):
    span: str
    cases: int
    overdue: int


@dataclass(frozen=True)
class BudgetUse:
    name: str
    errors: int
    known: int
    estimate: float | None  # None where no verdict of the kind has been checked
    budget: float

    @property
    def is_over(self) -> bool:
        return self.estimate is not None and self.estimate > self.budget

    @property
    def is_thin(self) -> bool:
        """So few outcomes that a rate at the budget would not be expected to show one error."""
        return self.known * self.budget < 1


class MonthlyReport:
    def __init__(self, period: Period) -> None:
        self.period, self.made_at = period, timezone.now()
        self.as_of = min(period.end, self.made_at)
        last_before = period.first - timedelta(1)
        self.before = Figures(
            Period.month_of(last_before)
            if period.is_month
            else Period(period.first - timedelta(period.days), last_before)
        )
        self.figures = Figures(period)
        self._bounds = {"start": period.start, "end": period.end}

    @property
    def both(self) -> tuple[Figures, Figures]:
        return self.figures, self.before

    @property
    def is_partial(self) -> bool:
        return self.as_of < self.period.end

    def synthetic(self) -> int:
        return Case.objects.filter(synthetic=True, **self.period.lookups("decided_at")).count()

    def investigations(self) -> dict[str, int]:
        closed = [event.payload.action for event in recorded(self._events(Q(kind=Decided.kind)))]
        opened = self._events(Q(kind=Opened.kind)).count()
        return {"opened": opened, "closed": len(closed), "suspicious": closed.count(Action.DECLINE)}

    @cached_property
    def ages(self) -> list[Age]:
        """The backlog as it stood when the period ended: what still waits, and what has been decided since."""
        waiting = QueueItem.objects.filter(need__in=OPEN_NEEDS, queued_at__lt=self.as_of)
        since_decided = Act.objects.filter(kind=ActKind.DECISION, queued_at__lt=self.as_of, at__gte=self.as_of)
        waits: Any = waiting.values_list("queued_at", "due_at")
        counts = Counter(
            (self._age_of(queued_at), due_at < self.as_of)
            for queued_at, due_at in waits.union(since_decided.values_list("queued_at", "due_at"), all=True)
        )
        return [Age(span, counts[span, False] + counts[span, True], counts[span, True]) for span in AGES]

    def backlog(self) -> Age:
        return Age("All", sum(age.cases for age in self.ages), sum(age.overdue for age in self.ages))

    def signals(self) -> list[Yield]:
        """For the cases that people decided in the period, by each signal that gave concern."""
        decisions = Act.objects.filter(kind=ActKind.DECISION, **self.period.lookups("at")).order_by("sequence")
        last_action = dict(decisions.values_list("case_id", "action"))
        cases, decided, suspicious = list(last_action), Counter[str](), Counter[str]()
        for first in range(0, len(cases), CASES_AT_ONCE):
            concerns = {
                (event.stream, reason.code)
                for event in read_kind(FindingMade, cases[first : first + CASES_AT_ONCE])
                for reason in event.payload.finding.reasons
                if reason.weight > 0 or reason.hard_stop
            }
            decided.update(code for _, code in concerns)
            suspicious.update(code for case, code in concerns if last_action[case] == Action.DECLINE)
        commonest_first = sorted(decided, key=lambda code: (-decided[code], code))
        return [Yield(title_of(code), decided[code], suspicious[code]) for code in commonest_first]

    def rules(self) -> list[Yield]:
        """For the period's cases as they stand today, by the rule that raised the alert."""
        escalated = Q(decision=Decision.ESCALATE)
        by_rule = Case.objects.filter(**self.period.lookups("decided_at")).values_list("rule")
        rows = by_rule.annotate(
            decided=Count("id", filter=escalated & Q(closed_at__isnull=False)),
            suspicious=Count("id", filter=escalated & Q(status=Status.DECLINED)),
            cases=Count("id"),
            escalated=Count("id", filter=escalated),
        ).order_by("-cases", "rule")
        rules = [Yield(rule_title(rule) or "None named", *counts) for rule, *counts in rows]
        if rest := rules[RULES_LISTED:]:
            sums = [sum(column) for column in zip(*(rule[1:] for rule in rest), strict=True)]
            return [*rules[:RULES_LISTED], Yield("All other rules", *sums)]
        return rules

    def budgets(self) -> list[BudgetUse]:
        """The period's verdicts against today's outcomes. A blind review stands for like verdicts with none."""
        rows = sql.execute(OUTCOMES, self._bounds | {"position": current_position()}, prepare=False).fetchall()
        unknown = Counter({decision: count for decision, fraud, _, count in rows if fraud is None})
        sampled: Counter[str] = Counter()
        known: Counter[tuple[str, bool]] = Counter()
        for decision, fraud, is_sample, count in rows:
            sampled[decision] += count if is_sample else 0
            known[decision, fraud] += count
        weighted = dict.fromkeys(known, 0.0)
        for decision, fraud, is_sample, count in rows:
            weighted[decision, fraud] += count * (1 + unknown[decision] / sampled[decision] if is_sample else 1)

        def use(name: str, wrong: Decision, budget: float, *, fraud: bool) -> BudgetUse:
            whole = sum(weighted.get((decision, fraud), 0) for decision in Decision)
            unchecked = unknown[wrong] and not known[wrong, True] + known[wrong, False]
            estimate = weighted.get((wrong, fraud), 0) / whole if whole and not unchecked else None
            outcomes = sum(known[decision, fraud] for decision in Decision)
            return BudgetUse(name, known[wrong, fraud], outcomes, estimate, budget)

        budgets = self._policy().budgets
        return [
            use("Fraud found not suspicious", Decision.AUTO_APPROVE, budgets.missed_fraud, fraud=True),
            use("Legitimate found suspicious", Decision.AUTO_DECLINE, budgets.wrongly_declined, fraud=False),
        ]

    def policy_changes(self) -> list[tuple[PolicyVersion, list[Difference]]]:
        """Each version that came into force, with how it differs from the one that it replaced."""
        versions = list(PolicyVersion.objects.filter(activated_at__lt=self.period.end).order_by("version"))
        return [
            (new, differences(policy_of(old.version), policy_of(new.version)) if old else [])
            for old, new in zip([None, *versions], versions, strict=False)
            if new.activated_at and new.activated_at >= self.period.start
        ]

    def scoring_changes(self) -> list[Recorded[Any]]:
        """Models promoted and retired, and automatic verdicts suspended."""
        return recorded(self._events(Q(kind__in=[kind for kind in known_kinds() if stream_kind(kind) == "scoring"])))

    def _policy(self) -> Policy:
        """The one in force when the period ended."""
        earlier = PolicyVersion.objects.filter(activated_at__lt=self.period.end).order_by("version").last()
        return policy_of(earlier.version) if earlier else Policy()

    def _events(self, which: Q) -> QuerySet[Event]:
        return Event.objects.filter(which, **self.period.lookups("at")).order_by("id")

    def _age_of(self, queued_at: datetime) -> str:
        return next(span for span, days in AGES.items() if self.as_of - queued_at < timedelta(days))
