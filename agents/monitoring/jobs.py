"""Monitoring's jobs. Each is stored with its load, and removed in the transaction that records what it found."""

import logging
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

import msgspec

from agents.monitoring.events import SCAN_STREAM, ScanFailed
from agents.monitoring.late_records import rows_before
from agents.monitoring.raising import monitor
from agents.monitoring.scanning import scan
from agents.monitoring.second_thoughts import NotYetError, bring_back
from agents.monitoring.subjects import Span, spans_of, spans_woken
from agents.monitoring.watching import Watch, in_batches
from agents.panel.supervisor import in_force
from agents.policy.versions import active_policy
from agents.rules import shadow
from cases import jobs
from cases.evidence.query import plan_for_lookups
from cases.jobs import progress
from cases.ledger.arrivals import Arrival, on_arrival
from cases.ledger.loading import current_position
from cases.ledger.tables import ACCOUNTS, CUSTOMERS, OUTCOMES, RELATIONS, TRANSACTIONS
from cases.log.writing import record
from cases.models import Load
from sentry_site.db import sql

logger = logging.getLogger(__name__)

ROWS, SPLIT, PART, RECORDS = "monitor", "monitor.split", "monitor.part", "monitor.records"
NEWS, SCAN = "second_thoughts", "scan"
SMALL_LOAD = 2_000
RETRY_AFTER = timedelta(minutes=10)


class Arrived(msgspec.Struct, omit_defaults=True):
    load: int
    unmonitored: int
    spans: list[Span] = []  # of a large load, one part
    earlier_loads: list[int] = []  # whose rows are looked at again, in place of this load's


class ScanRequest(msgspec.Struct):
    id: UUID
    actor: str
    since: datetime | None


@on_arrival
def _enqueue(arrival: Arrival) -> None:
    if (rows := arrival.rows.get(TRANSACTIONS.name)) and not arrival.history:
        jobs.enqueue(ROWS if rows <= SMALL_LOAD else SPLIT, [Arrived(arrival.load, rows)])
    if arrival.rows.keys() & {ACCOUNTS.name, CUSTOMERS.name, RELATIONS.name} and not arrival.history:
        jobs.enqueue(RECORDS, [Arrived(arrival.load, 1)])
    if CUSTOMERS.name in arrival.rows or OUTCOMES.name in arrival.rows:
        jobs.enqueue(NEWS, [arrival.load])


def _try_later(kind: str, claimed: list[jobs.Claimed]) -> None:
    """Rows that could not be looked at are never dropped. They go on counting as unmonitored."""
    logger.error("Monitoring has failed repeatedly, and will try again")
    jobs.enqueue(kind, [job.argument for job in claimed], delay=RETRY_AFTER)


def _arrived(claimed: list[jobs.Claimed]) -> list[Arrived]:
    return msgspec.convert([job.argument for job in claimed], list[Arrived])


def _watch(loads: list[int]) -> Watch:
    """Earlier loads that other workers still hold count as new too, so that nobody's rows are seen out of order."""
    position = current_position()
    found = sql.execute(
        "SELECT DISTINCT (argument ->> 'load')::bigint FROM cases_job WHERE kind = ANY (%s)", [[ROWS, SPLIT, PART]]
    )
    waiting = {load for (load,) in found}
    return Watch(in_force(), position, {*loads, *(load for load in waiting if load < max(loads))}, waiting)


@jobs.handles(ROWS, queue="quick", batch=8, give_up=partial(_try_later, ROWS))
def _monitor_rows(claimed: list[jobs.Claimed]) -> None:
    loads = [one.load for one in _arrived(claimed)]
    watch = _watch(loads)
    plan_for_lookups()
    monitor(spans_woken(loads, watch.active.policy, watch.position), watch)
    shadow.follow(watch.active.policy, shadow.Followed(loads=loads))


@jobs.handles(SPLIT, give_up=partial(_try_later, SPLIT))
def _split(claimed: list[jobs.Claimed]) -> None:
    [arrived] = _arrived(claimed)
    parts = in_batches(spans_of(arrived.load, arrived.load, current_position()))
    jobs.enqueue(PART, [Arrived(arrived.load, max(sum(one.rows for one in part), 1), part) for part in parts])


@jobs.handles(PART, queue="quick", give_up=partial(_try_later, PART))
def _monitor_part(claimed: list[jobs.Claimed]) -> None:
    [arrived] = _arrived(claimed)
    monitor(arrived.spans, watch := _watch(arrived.earlier_loads or [arrived.load]))
    shadow.follow(watch.active.policy, shadow.Followed(spans=arrived.spans))


@jobs.handles(RECORDS, batch=50, give_up=partial(_try_later, RECORDS))
def _look_again(claimed: list[jobs.Claimed]) -> None:
    """Whose an account is, and who they are, change what its rows mean. Files come in any order."""
    loads = [one.load for one in _arrived(claimed)]
    plan_for_lookups()
    found = rows_before(loads, current_position())
    earlier = {Span(one.account, one.first, one.last, one.rows): one.loads for one in found}
    for part in in_batches(earlier):
        again = sorted({load for span in part for load in earlier[span]})
        jobs.enqueue(PART, [Arrived(max(loads), sum(span.rows for span in part), part, again)])


@jobs.handles(NEWS, queue="quick", batch=50, give_up=partial(_try_later, NEWS))
def _bring_back(claimed: list[jobs.Claimed]) -> None:
    policy = active_policy().policy
    for load in Load.objects.filter(id__in=[job.argument for job in claimed]).order_by("position"):
        try:
            bring_back(load, policy)
        except NotYetError:
            jobs.enqueue(NEWS, [load.id], delay=timedelta(seconds=2))


def _give_up_on_scan(claimed: list[jobs.Claimed]) -> None:
    record(SCAN_STREAM, ScanFailed(), actor=claimed[0].argument["actor"])


@jobs.handles(SCAN, give_up=_give_up_on_scan, atomic=False)
def _scan(claimed: list[jobs.Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, ScanRequest)
    scan(actor=request.actor, since=request.since, progress=partial(progress.report, str(request.id), "Scanning"))
