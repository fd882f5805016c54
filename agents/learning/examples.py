"""The training data: alerts with outcomes, from periods that have matured, weighted for how they were chosen."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import quantiles
from typing import NamedTuple
from zlib import crc32

import msgspec
from django.db.models import Count

from agents.learning.bounds import Trial
from agents.learning.inputs import inputs_of
from agents.learning.model import Period, Signals
from agents.models import Example
from agents.policy.policy import Policy
from cases.lifecycle.findings import Specialist
from cases.models import Case, Decision
from sentry_site.db import sql

MOST_EXAMPLES = 300_000
READ_AT_ONCE = 5_000
LEAST_OF_EACH_LABEL = 20
AUTOMATIC = (Decision.AUTO_APPROVE, Decision.AUTO_DECLINE)

EXAMPLES = """
    SELECT e.alert, e.raised_at, latest.known_at, latest.fraud, latest.source, c.decision, c.decided_at,
        e.rules_decision, e.rules_risk, label.account, label.counterparty
    FROM agents_example e
    CROSS JOIN LATERAL (
        SELECT * FROM agents_precedent WHERE alert = e.alert AND known_at < %(time)s
        ORDER BY known_at DESC, fraud DESC LIMIT 1
    ) latest
    LEFT JOIN LATERAL (SELECT * FROM cases_label WHERE id = latest.outcome LIMIT 1) label ON true
    LEFT JOIN cases_case c ON c.alert = e.alert
    WHERE e.raised_at > coalesce(%(after)s::timestamptz, '-infinity') AND e.raised_at < %(time)s
      AND e.inputs = coalesce(%(inputs)s::text, e.inputs)
    ORDER BY e.raised_at DESC, e.alert DESC LIMIT %(limit)s
"""

_decoder = msgspec.json.Decoder(dict[Specialist, dict[str, float]])


class TooFewOutcomesError(Exception):
    pass


class Labelled(NamedTuple):
    alert: str
    raised_at: datetime
    known_at: datetime
    fraud: bool
    source: str
    decision: str | None  # the live verdict; None for imported history
    decided_at: datetime | None
    rules_decision: str
    rules_risk: float
    account: str | None
    party: str | None


class Share(NamedTuple):
    share: float
    seen: int
    of: int


@dataclass(frozen=True)
class Sample:
    """Labelled cases, oldest first, each standing for `weight` cases."""

    cases: list[Labelled]
    weights: list[float]
    # The least share of an automatic verdict's cases that have an outcome. Live cases are worth only that share.
    coverage: float

    @property
    def period(self) -> Period:
        frauds = sum(case.fraud for case in self.cases)
        return Period(self.cases[0].raised_at, self.cases[-1].raised_at, len(self.cases), frauds)

    def after(self, time: datetime) -> "Sample":
        first = bisect_right(self.cases, time, key=lambda case: case.raised_at)
        return Sample(self.cases[first:], self.weights[first:], self.coverage)

    def share_decided(self, decision: str, *, fraud: bool, decisions: Iterable[str | None]) -> Share:
        """Of the cases with this label, those that got the decision. `decisions` has one for each case."""
        cases = zip(self.cases, self.weights, decisions, strict=True)
        own = [(weight, made) for case, weight, made in cases if case.fraud == fraud]
        hits = [weight for weight, made in own if made == decision]
        return Share(sum(hits) / sum(weight for weight, _ in own) if own else 0.0, len(hits), len(own))

    def trials(self, risks: Iterable[float], *, fraud: bool) -> list[Trial]:
        """The cases with this label, for a bound. No verdict of ours chose imported history, so it keeps its worth."""
        # The margin keeps a tie with the threshold from being decided by rounding.
        margin = 1 - 1e-9 if fraud else 1 + 1e-9
        return [
            Trial(
                risk * margin,
                weight * self.coverage if case.decision else 1.0,
                cluster_key(case.account or case.alert),
                cluster_key(case.party) if case.party else None,
            )
            for case, weight, risk in zip(self.cases, self.weights, risks, strict=True)
            if case.fraud == fraud
        ]


def cluster_key(account: str) -> int:
    """Tells accounts apart in a logged model, without naming them there."""
    return crc32(account.encode())


def labelled_before(
    time: datetime, limit: int = MOST_EXAMPLES, *, after: datetime | None = None, inputs: str | None = None
) -> list[Labelled]:
    """The latest examples whose outcome was known before the time, oldest first."""
    wanted = {"time": time, "limit": limit, "after": after, "inputs": inputs}
    return [Labelled(*row) for row in sql.execute(EXAMPLES, wanted, prepare=False).fetchall()][::-1]


def signals_of_examples(cases: Sequence[Labelled]) -> Iterator[Signals]:
    for first in range(0, len(cases), READ_AT_ONCE):
        alerts = [case.alert for case in cases[first : first + READ_AT_ONCE]]
        stored = dict(Example.objects.filter(alert__in=alerts).values_list("alert", "signals"))
        yield from (_decoder.decode(stored[alert]) for alert in alerts)


def training_cases(now: datetime, policy: Policy) -> list[Labelled]:
    if waiting := Example.objects.exclude(inputs=inputs_of(policy)).count():
        raise TooFewOutcomesError(
            f"The signals have changed, and {waiting:,} past alerts are still to be measured again. "
            "A challenger is trained once that is done."
        )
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
    if not (live := [case for case in cases if case.decision]):
        return Sample(cases, [1.0] * len(cases), 1)
    period = Case.objects.filter(raised_at__range=(cases[0].raised_at, cases[-1].raised_at), decision__in=AUTOMATIC)
    decided = dict(period.values_list("decision").annotate(Count("id")))
    seen = Counter(case.decision for case in live)
    sampled = Counter(case.decision for case in live if case.source == "sample")
    weights = [
        1 + max(decided.get(case.decision, 0) - seen[case.decision], 0) / sampled[case.decision]
        if case.decision and case.source == "sample"
        else 1.0
        for case in cases
    ]
    return Sample(cases, weights, min([1.0, *(seen[decision] / count for decision, count in decided.items())]))
