"""Which signals ordinary traffic often sets off. The model has then seen that pattern, and not merely never met it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.db import transaction

from agents.detectors.activity import between
from agents.learning.examples import LEAST_OF_EACH_LABEL
from agents.monitoring.subjects import Span, read_timelines
from agents.monitoring.watching import in_batches
from agents.panel.sweep import alarms, moments_of
from agents.policy.policy import Policy
from cases.evidence.query import plan_for_lookups

ACCOUNTS_REPLAYED = 1_000
PERIOD = timedelta(days=90)
MOST_IN_FRAUD = 0.25


@transaction.atomic
def noisy_signals(
    accounts: Sequence[str], in_fraud: Collection[str | None], end: datetime, policy: Policy, position: int
) -> list[str]:
    """Those that would have raised alerts on many of these accounts lately, few of which were in reported fraud."""
    plan_for_lookups()
    start = end - PERIOD
    alerted: dict[str, dict[str, bool]] = defaultdict(dict)
    for spans in in_batches(Span(account, start, end) for account in accounts[:ACCOUNTS_REPLAYED]):
        dossiers = read_timelines(spans, policy, position, replay=True)
        moments = (moment for one in dossiers for moment in moments_of(one, between(one.history, start, end)))
        for alarm in alarms(moments):
            own = alarm.moment.source.accounts
            for concern in alarm.concerns:
                alerted[concern.code][min(own)] = any(account in in_fraud for account in own)
    return sorted(
        code
        for code, customers in alerted.items()
        if len(customers) >= LEAST_OF_EACH_LABEL and sum(customers.values()) < MOST_IN_FRAUD * len(customers)
    )
