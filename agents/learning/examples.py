"""The training data: alerts with outcomes, from periods that have matured, weighted for how they were chosen."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import quantiles
from typing import NamedTuple

import msgspec
from django.db.models import Count

from agents.learning.model import Period, Signals
from cases.lifecycle.findings import Specialist
from cases.models import Case, Decision
from sentry_site.db import sql

MOST_EXAMPLES = 300_000
LEAST_OF_EACH_LABEL = 20
AUTOMATIC = (Decision.AUTO_APPROVE, Decision.AUTO_DECLINE)

EXAMPLES = """
    SELECT e.raised_at, latest.known_at, latest.fraud, latest.source, c.decision,
        e.rules_decision, e.rules_risk, e.signals
    FROM agents_example e
    CROSS JOIN LATERAL (
        SELECT * FROM agents_precedent WHERE alert = e.alert AND known_at < %s
        ORDER BY known_at DESC, fraud DESC LIMIT 1
    ) latest
    LEFT JOIN cases_case c ON c.alert = e.alert
    ORDER BY e.raised_at DESC, e.alert DESC LIMIT %s
"""

_decoder = msgspec.json.Decoder(dict[Specialist, dict[str, float]])


class TooFewOutcomesError(Exception):
    pass


class Labelled(NamedTuple):
    raised_at: datetime
    known_at: datetime
    fraud: bool
    source: str
    decision: str | None  # the live verdict; None for imported history
    rules_decision: str
    rules_risk: float
    encoded_signals: str

    @property
    def signals(self) -> Signals:
        return _decoder.decode(self.encoded_signals)


class Share(NamedTuple):
    share: float
    seen: int
    of: int


@dataclass(frozen=True)
class Sample:
    """Labelled cases, oldest first, each standing for `weight` cases."""

    cases: list[Labelled]
    weights: list[float]
    # The least share of an automatic verdict's cases that have an outcome. The sample is worth only that share.
    coverage: float

    @property
    def period(self) -> Period:
        frauds = sum(case.fraud for case in self.cases)
        return Period(self.cases[0].raised_at, self.cases[-1].raised_at, len(self.cases), frauds)

    def share_decided(self, decision: str, *, fraud: bool, by_rules: bool = False) -> Share:
        """Of the cases with this label, those that got the decision: live, or under the starting rules."""
        own = [(case, weight) for case, weight in zip(self.cases, self.weights, strict=True) if case.fraud == fraud]
        hits = [weight for case, weight in own if (case.rules_decision if by_rules else case.decision) == decision]
        return Share(sum(hits) / sum(weight for _, weight in own) if own else 0.0, len(hits), len(own))

    def trials(self, *, fraud: bool) -> int:
        """How many cases of this label, drawn at random, would tell as much. It errs low."""
        weight = sum(weight for case, weight in zip(self.cases, self.weights, strict=True) if case.fraud == fraud)
        return int(weight * self.coverage + 1e-6)


def labelled_before(time: datetime, limit: int = MOST_EXAMPLES) -> list[Labelled]:
    """The latest examples whose outcome was known before the time, oldest first."""
    return [Labelled(*row) for row in sql.execute(EXAMPLES, [time, limit], prepare=False).fetchall()][::-1]


def training_cases(now: datetime) -> list[Labelled]:
    cases = matured(labelled_before(now), now)
    frauds = sum(case.fraud for case in cases)
    if min(frauds, len(cases) - frauds) < LEAST_OF_EACH_LABEL:
        raise TooFewOutcomesError(
            f"Matured periods hold {frauds:,} fraudulent and {len(cases) - frauds:,} legitimate outcomes, "
            f"and a model needs {LEAST_OF_EACH_LABEL} of each."
        )
    return cases


def matured(cases: list[Labelled], now: datetime) -> list[Labelled]:
    """Leaves out the last stretch, where the quicker label is known and the slower is not yet."""
    wait = timedelta()
    for fraud in (True, False):
        lags = [
            (c.known_at - c.raised_at).total_seconds() for c in cases if c.fraud == fraud and c.source == "reported"
        ]
        if len(lags) >= 2:
            wait = max(wait, timedelta(seconds=quantiles(lags, n=10, method="inclusive")[-1]))
    return [case for case in cases if case.raised_at <= now - wait]


def weighted(cases: list[Labelled]) -> Sample:
    """People see only what was escalated or sampled, so a sampled case stands for those like it that nobody saw."""
    if not cases:
        return Sample([], [], 1)
    period = Case.objects.filter(raised_at__range=(cases[0].raised_at, cases[-1].raised_at), decision__in=AUTOMATIC)
    decided = dict(period.values_list("decision").annotate(Count("id")))
    seen = Counter(case.decision for case in cases)
    sampled = Counter(case.decision for case in cases if case.source == "sample")
    weights = [
        1 + max(decided.get(case.decision, 0) - seen[case.decision], 0) / sampled[case.decision]
        if case.source == "sample"
        else 1.0
        for case in cases
    ]
    return Sample(cases, weights, min([1.0, *(seen[decision] / count for decision, count in decided.items())]))
