"""Screening rows as they arrive, and everyone when a list changes.

A job's alerts are committed with its removal, so each is raised exactly once.
"""

import logging
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import chain

import msgspec

from agents.screening.alerts import SCREEN, TABLES, raise_alerts, screener_now
from agents.screening.slices import ROWS_AT_ONCE, Slice, Suspect, suspects_in
from cases import jobs
from cases.ledger.arrivals import Arrival, on_arrival
from cases.ledger.loading import POSITION_LOCK, current_position
from cases.models import Clearance, Load
from cases.watchlists.tables import CLEARANCES, WATCHLISTS
from sentry_site.db import sql

logger = logging.getLogger(__name__)

# A kind of its own, so that live payments never queue behind a large import or a rescreening.
SCREEN_IN_BULK = f"{SCREEN}.bulk"
LOADS_AT_ONCE = 10
AFTER_GIVING_UP = timedelta(minutes=10)


class Task(msgspec.Struct, omit_defaults=True):
    unmonitored: int = 0
    rows: Slice | None = None
    needs_splitting: bool = False
    everything_at_load: int | None = None
    suspects: list[Suspect] = []
    waiting_since: datetime | None = None


@on_arrival
def _enqueue(arrival: Arrival) -> None:
    if WATCHLISTS.name in arrival.rows or (CLEARANCES.name in arrival.rows and _withdraws_for_everyone(arrival.load)):
        jobs.enqueue(SCREEN_IN_BULK, [Task(everything_at_load=arrival.load)])
        return
    tables = [table for table in (*TABLES, CLEARANCES.name) if table in arrival.rows]
    if arrival.history:
        tables = [table for table in tables if table not in ("transactions", "counterparts")]
    if not tables or not _any_list():
        return
    tasks = [
        Task(
            unmonitored=arrival.rows[table] if table == "transactions" else 0,
            rows=Slice(table, (arrival.load,), arrival.history),
            needs_splitting=arrival.rows[table] > ROWS_AT_ONCE,
        )
        for table in tables
    ]
    jobs.enqueue(SCREEN, [task for task in tasks if not task.needs_splitting])
    jobs.enqueue(SCREEN_IN_BULK, [task for task in tasks if task.needs_splitting])


def _withdraws_for_everyone(load: int) -> bool:
    return Clearance.objects.filter(load_id=load, stands=False, customer=None).exists()


def _any_list() -> bool:
    """The first list may be committing now. Under the lock, it is seen here, or its rescreening sees this load."""

    def exists() -> bool:
        [(found,)] = sql.execute("SELECT EXISTS (SELECT FROM cases_watchlist)")
        return bool(found)

    if exists():
        return True
    sql.lock(POSITION_LOCK)
    return exists()


def _put_off(claimed: list[jobs.Claimed]) -> None:
    """Rows are never left unscreened. They stay in the count of those that wait, and are tried again."""
    logger.error("Screening keeps failing, and will be tried again in %s", AFTER_GIVING_UP)
    jobs.enqueue(SCREEN_IN_BULK, [job.argument for job in claimed], delay=AFTER_GIVING_UP)


@jobs.handles(SCREEN, give_up=_put_off, queue="quick", batch=LOADS_AT_ONCE)
@jobs.handles(SCREEN_IN_BULK, give_up=_put_off, queue="quick")
def _screen(claimed: list[jobs.Claimed]) -> None:
    tasks = [msgspec.convert(job.argument, Task) for job in claimed]
    # Loads that differ in nothing else are read together.
    loads: defaultdict[Slice, tuple[int, ...]] = defaultdict(tuple)
    for task in tasks:
        if task.everything_at_load:
            position = Load.objects.get(id=task.everything_at_load).position
            _split([Slice(table, position=position) for table in TABLES])
        elif task.rows and task.needs_splitting:
            _split([task.rows])
        elif task.rows:
            loads[msgspec.structs.replace(task.rows, loads=())] += task.rows.loads
    put_off = [suspect for task in tasks for suspect in task.suspects]
    if (loads or put_off) and (screener := screener_now()).lists:
        slices = [msgspec.structs.replace(rows, loads=ids) for rows, ids in loads.items()]
        suspects = chain(put_off, *(suspects_in(rows, screener) for rows in slices))
        # Fresh rows wait for every case that is with the panel now.
        waiting_since = None if loads else max(task.waiting_since for task in tasks if task.waiting_since)
        raise_alerts(suspects, screener, waiting_since=waiting_since)


def _split(slices: list[Slice]) -> None:
    parts = [part for rows in slices for part in rows.split(current_position())]
    tasks = [Task(unmonitored=count if rows.table == "transactions" else 0, rows=rows) for rows, count in parts]
    jobs.enqueue(SCREEN_IN_BULK, tasks)
