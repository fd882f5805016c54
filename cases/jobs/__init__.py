"""Durable work. PostgreSQL holds each job until it is done; Redis only wakes a worker, and a sweep makes up for it."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from threading import Event, Semaphore, Thread
from typing import Any, Literal, NamedTuple

from django.db import DatabaseError, connection, transaction
from kombu.exceptions import OperationalError
from redis import RedisError

from sentry_site.broker import redis
from sentry_site.celery import app
from sentry_site.db import sql, storage

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=10)
TURN_SECONDS = 2.0
GATHERING_SECONDS = 0.15
DUE, NOT_YET_DUE = "due_at <= statement_timestamp()", "due_at > statement_timestamp() AND attempts = 0"


class Claimed(NamedTuple):
    id: int
    argument: Any
    attempt: int


Handler = Callable[[list[Claimed]], None]


@dataclass(frozen=True)
class JobKind:
    handler: Handler
    queue: Literal["quick", "slow"]
    batch: int
    atomic: bool
    attempts: int
    give_up: Handler
    backoff: Callable[[int], timedelta]
    places: Semaphore
    rehearse: Callable[[], None]


_kinds: dict[str, JobKind] = {}


def handles(
    kind: str,
    *,
    give_up: Handler,
    queue: Literal["quick", "slow"] = "slow",
    batch: int = 1,
    atomic: bool = True,
    attempts: int = 4,
    backoff: Callable[[int], timedelta] = lambda attempt: timedelta(seconds=attempt - 1),
    at_once: int = sys.maxsize,
    rehearse: Callable[[], None] = lambda: None,
) -> Callable[[Handler], Handler]:
    """Registers the handler of a kind of job.

    An `atomic` handler runs in the transaction that removes its jobs, so its writes happen exactly once. Any other
    commits as it likes, under a lease that is kept alive, and must bear being run again. A handler that raises, or
    whose process dies, is tried again with each job alone. After `attempts`, `give_up` records the failure.
    A kind that may wait long on another service takes no more than `at_once` of a worker's threads.
    `rehearse` loads into the process whatever the handler would otherwise load during its first job.
    """

    def register(handler: Handler) -> Handler:
        _kinds[kind] = JobKind(handler, queue, batch, atomic, attempts, give_up, backoff, Semaphore(at_once), rehearse)
        return handler

    return register


def enqueue(kind: str, arguments: Sequence[object], *, delay: timedelta = timedelta()) -> None:
    """Adds a job for each JSON argument, in the caller's transaction."""
    if arguments:
        sql.execute(
            """INSERT INTO cases_job (kind, argument, due_at, attempts)
            SELECT %s, argument, now() + %s, 0 FROM jsonb_array_elements(%s::jsonb) argument""",
            [kind, delay, sql.as_json(arguments)],
        )
        if not delay:
            transaction.on_commit(partial(wake, kind))


def wake(kind: str, *, another_worker: bool = False) -> None:
    """Wakes a worker, unless one that works in batches is already at this kind of job and will find it."""
    job_kind = _kinds[kind]
    with suppress(RedisError, OperationalError):
        if another_worker or job_kind.batch == 1 or redis().set(_awake_flag(kind), 1, nx=True, ex=LEASE):
            app.send_task("cases.work", [kind], queue=job_kind.queue, retry=False, ignore_result=True)


def sweep() -> None:
    for kind in _kinds:
        if _any_due(kind):
            wake(kind, another_worker=True)


def work(kind: str) -> None:
    """One worker's turn at a kind of job. It is bounded, so that other kinds get theirs."""
    job_kind, end, shared = _kinds[kind], time.monotonic() + TURN_SECONDS, False
    if not job_kind.places.acquire(blocking=False):
        return
    try:
        while time.monotonic() < end and not storage.is_still_out() and (jobs := _claim(kind, job_kind.batch)):
            if len(jobs) == job_kind.batch and not shared and _any_due(kind):
                wake(kind, another_worker=True)
                shared = True
            _run(job_kind, jobs)
            if 1 < len(jobs) < job_kind.batch / 2:
                # Jobs are trickling in, and a small batch costs nearly what a larger one does.
                time.sleep(GATHERING_SECONDS)
    finally:
        job_kind.places.release()
    with suppress(RedisError):
        redis().delete(_awake_flag(kind))
    # A job that has outrun its lease is due but locked. Waking for it would spin until it ends.
    if _any_due(kind, untried=True) and not storage.is_still_out():
        wake(kind)


def work_ahead(kind: str) -> None:
    """Runs in this process a batch of the jobs that were enqueued with a delay, before they fall due."""
    if not storage.is_still_out():
        _run(_kinds[kind], _claim(kind, _kinds[kind].batch, among=NOT_YET_DUE))


def rehearse(kind: str) -> None:
    _kinds[kind].rehearse()


def run_due_jobs(*kinds: str) -> None:
    """Works in this process until nothing is due, for commands and tests that have no worker."""
    while due := [kind for kind in kinds or _kinds if _any_due(kind)]:
        for kind in due:
            _run(_kinds[kind], _claim(kind, _kinds[kind].batch))


def _awake_flag(kind: str) -> str:
    return f"awake:{connection.settings_dict['NAME']}:{kind}"


def _any_due(kind: str, *, untried: bool = False) -> bool:
    among = "kind = %s AND attempts = 0" if untried else "kind = %s"
    [(due,)] = sql.execute(f"SELECT min(due_at) <= statement_timestamp() FROM cases_job WHERE {among}", [kind])
    return bool(due)


def _claim(kind: str, limit: int, *, among: str = DUE) -> list[Claimed]:
    # The attempt is counted before the work starts, so that a job that kills its worker cannot do so for ever.
    rows = sql.execute(
        f"""UPDATE cases_job SET attempts = attempts + 1, due_at = statement_timestamp() + %s
        WHERE id = ANY(ARRAY(
            SELECT id FROM cases_job WHERE kind = %s AND {among}
            ORDER BY due_at LIMIT %s FOR UPDATE SKIP LOCKED))
        RETURNING id, argument, attempts""",
        [LEASE, kind, limit],
        prepare=False,
    )
    return sorted(Claimed(*row) for row in rows.fetchall())


def _run(job_kind: JobKind, jobs: list[Claimed]) -> None:
    first_tries = [job for job in jobs if job.attempt == 1]
    groups = [group for group in (first_tries, *([job] for job in jobs if job.attempt > 1)) if group]
    for done, group in enumerate(groups):
        try:
            _attempt(job_kind, group)
        except Exception:
            logger.exception("Job %s failed, on attempt %s", group[0].id, group[0].attempt)
            if storage.has_run_out():
                # That is no fault of the jobs', so they wait with their attempts uncounted.
                _postpone([job for group in groups[done:] for job in group], timedelta(), uncount=True)
                return
            _postpone(group, job_kind.backoff(min(group[0].attempt, job_kind.attempts)))


def _attempt(job_kind: JobKind, jobs: list[Claimed]) -> None:
    exhausted = jobs[0].attempt > job_kind.attempts
    if exhausted or job_kind.atomic:
        with transaction.atomic():
            if ours := _remove(jobs):
                (job_kind.give_up if exhausted else job_kind.handler)(ours)
    else:
        with _lease_kept_alive(jobs):
            job_kind.handler(jobs)
        _remove(jobs)


def _remove(jobs: list[Claimed]) -> list[Claimed]:
    """Removes the jobs that nobody has finished meanwhile, and returns them."""
    rows = sql.execute(
        "DELETE FROM cases_job WHERE id = ANY(%s) RETURNING id", [[job.id for job in jobs]], prepare=False
    )
    removed = {job_id for (job_id,) in rows.fetchall()}
    return [job for job in jobs if job.id in removed]


def _postpone(jobs: list[Claimed], delay: timedelta, *, uncount: bool = False) -> None:
    sql.execute(
        "UPDATE cases_job SET due_at = statement_timestamp() + %s, attempts = attempts - %s WHERE id = ANY(%s)",
        [delay, int(uncount), [job.id for job in jobs]],
        prepare=False,
    )


@contextmanager
def _lease_kept_alive(jobs: list[Claimed]) -> Iterator[None]:
    done = Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError):
                _postpone(jobs, LEASE)
            connection.close()

    thread = Thread(target=renew, name="lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
