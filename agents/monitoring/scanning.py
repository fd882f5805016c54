"""The look-back: monitoring run over rows that were stored as history, or under another policy."""

from collections.abc import Callable
from datetime import datetime

from django.db.models import Max, Min

from agents.monitoring.events import SCAN_STREAM, ScanFinished
from agents.monitoring.late_records import rows_before
from agents.monitoring.learned import monitor_in_force
from agents.monitoring.raising import monitor
from agents.monitoring.subjects import spans_of
from agents.monitoring.triage import SCANNED
from agents.monitoring.watching import Watch, in_batches
from agents.panel.supervisor import in_force
from agents.policy.versions import Versioned
from agents.screening.alerts import rescreen
from cases.ledger.loading import current_position
from cases.log.reading import read_kind
from cases.log.writing import record
from cases.models import Load
from sentry_site import VERSION


def scan(
    *, actor: str, since: datetime | None = None, progress: Callable[[int, int], None] = lambda done, total: None
) -> ScanFinished:
    """Each batch is committed by itself, and what an interrupted scan raised is not raised again."""
    active, position = in_force(), current_position()
    model = monitor_in_force(active.policy, position)
    model_number = model.number if model else None
    done = _scanned_up_to(active, model_number, since)
    if done and _has_late_records(done, position):
        done = 0
    loads = Load.objects.filter(position__gt=done, position__lte=position)
    ids = loads.aggregate(first=Min("id"), last=Max("id"))
    spans = spans_of(ids["first"], ids["last"], position, since) if ids["first"] else []
    watch = Watch(active, position, loads={*loads.values_list("id", flat=True)} if done else None, since=since)
    if model and spans:
        model.scorer.score_ahead(since, first_load=ids["first"])
    raised = looked_at = 0
    for batch in in_batches(spans):
        progress(looked_at, len(spans))
        raised += monitor(batch, watch, actor=actor, prefix=SCANNED)
        looked_at += len(batch)
    finished = ScanFinished(
        position=position,
        policy_version=active.version,
        since=since,
        customers=len(spans),
        alerts=raised + rescreen(actor=actor),
        product_version=VERSION,
        model_version=active.learned.model_version,
        monitoring_model_version=model_number,
    )
    return record(SCAN_STREAM, finished, actor=actor).payload


def _has_late_records(done: int, position: int) -> bool:
    loads = Load.objects.filter(position__gt=done, position__lte=position).values_list("id", flat=True)
    return bool(rows_before(list(loads), position, history_too=True))


def _scanned_up_to(active: Versioned, monitoring_model: int | None, since: datetime | None) -> int:
    """The ledger position up to which an earlier scan has looked in just the same way."""
    now = (active.version, VERSION, active.learned.model_version, monitoring_model)
    earlier = [event.payload for event in read_kind(ScanFinished, [SCAN_STREAM])]
    alike = [
        one
        for one in earlier
        if (one.policy_version, one.product_version, one.model_version, one.monitoring_model_version) == now
    ]
    return max((one.position for one in alike if one.since is None or (since and one.since <= since)), default=0)
