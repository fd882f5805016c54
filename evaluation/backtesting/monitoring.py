"""Replaying a dataset's ledger through monitoring, as if each row had just arrived."""

from datetime import datetime
from functools import partial

from django.db import transaction

from agents.monitoring.learned import monitor_in_force
from agents.monitoring.subjects import Span, spans_of
from agents.monitoring.triage import triage
from agents.monitoring.watching import Watch, find_alarms, in_batches
from agents.policy.versions import Versioned
from cases.evidence.query import plan_for_lookups
from cases.ledger.loading import current_position
from cases.ledger.rows import AlertRow
from cases.models import Load
from evaluation.backtesting.parallel import in_parallel


def monitored_alerts(active: Versioned, start: datetime | None) -> list[AlertRow]:
    """The alerts of live monitoring, in order, at a desk where nobody closes a case."""
    watch = Watch(active, current_position(), since=start, replay=True)
    if monitor := monitor_in_force(active.policy, watch.position):
        monitor.scorer.score_ahead(start)
    last_load = Load.objects.order_by("id").values_list("id", flat=True).last() or 0
    batches = list(in_batches(spans_of(0, last_load, watch.position, start)))
    found = in_parallel(partial(_alerts_on, watch), batches, "Monitoring", size=1)
    return sorted((alert for alerts in found for alert in alerts), key=lambda alert: (alert.raised_at, alert.id))


@transaction.atomic
def _alerts_on(watch: Watch, batches: list[list[Span]]) -> list[list[AlertRow]]:
    plan_for_lookups()
    found = [
        triage([(alarms, []) for alarms in find_alarms(spans, watch)], watch.active, watch.position, replay=True)
        for spans in batches
    ]
    return [[dossier.alert for dossier in one.raised] for one in found]
