"""Replaying a dataset's alerts through the production panel, in a scratch database."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from django.db import connection
from tqdm import tqdm

from agents.llm.panel import replaying
from agents.panel import run, supervisor
from agents.policy.policy import LanguageModel
from agents.policy.versions import Versioned
from agents.precedents.jobs import ALERT_COLUMNS, study
from cases.importing.importer import import_paths
from cases.jobs import Claimed
from cases.ledger.labels import STUDY
from cases.ledger.loading import current_position
from cases.ledger.rows import AlertRow
from cases.lifecycle.events import VerdictReached
from cases.lifecycle.findings import Finding
from cases.log.payloads import Payload
from cases.models import Job, Label
from evaluation.backtesting.learning import Timeline, learn
from evaluation.backtesting.policies import NamedPolicy, policy_in_force
from sentry_site.db import sql
from sentry_site.runtime.scratch import scratch_database

T = TypeVar("T")
BATCH, MODEL_BATCH = 200, 40


@dataclass(frozen=True)
class Replayed:
    alert: AlertRow
    findings: list[Finding]
    verdict: VerdictReached
    trace: list[Payload]  # empty unless asked for


@dataclass(frozen=True)
class Backtest:
    policy: NamedPolicy
    learned: Timeline
    scoring: str  # what scored the alerts, and what it was allowed to decide
    results: Iterator[Replayed]  # in the order in which the alerts were raised


@contextmanager
def backtest(
    dataset: Path,
    *,
    policy: NamedPolicy | None = None,
    start: datetime | None = None,
    traces: bool = False,
    llm: LanguageModel | None = None,
) -> Iterator[Backtest]:
    """Under the policy in force, or the one given. Read the results inside the block, while the database is there."""
    chosen = policy or policy_in_force()
    if llm:
        chosen = replace(chosen, policy=msgspec.structs.replace(chosen.policy, language_model=llm))
    with scratch_database():
        chosen.install()
        import_paths([dataset], actor="system:backtest", open_cases=False)
        alerts = _alerts_from(start)
        last_alert = alerts[-1].raised_at if alerts else None
        _make_precedents(known_by=last_alert or start)
        timeline, scoring = learn(start, last_alert, chosen.policy.budgets)
        replay = partial(
            _replay, policy=chosen, timeline=timeline, position=current_position(), traces=traces, llm=bool(llm)
        )
        yield Backtest(chosen, timeline, scoring, _in_parallel(replay, alerts, "Replaying alerts", llm=bool(llm)))


def _make_precedents(known_by: datetime | None) -> None:
    """Each alert's evidence then sees those of them that were known in its time."""
    useful = {*Label.objects.filter(known_at__lte=known_by).values_list("id", flat=True)} if known_by else ()
    waiting = Job.objects.filter(kind=STUDY).values_list("id", "argument")
    jobs = [Claimed(pk, outcome, 1) for pk, outcome in waiting if outcome in useful]
    for _ in _in_parallel(_study, jobs, "Studying outcomes"):
        pass
    sql.execute("ANALYZE agents_precedent, agents_example, cases_label, cases_load", prepare=False)


def _study(jobs: list[Claimed]) -> list[None]:
    study(jobs)
    return [None] * len(jobs)


def _alerts_from(start: datetime | None) -> list[AlertRow]:
    rows = sql.execute(
        f"""SELECT {sql.column_list(ALERT_COLUMNS)} FROM alerts_at(%s)
        WHERE raised_at >= coalesce(%s::timestamptz, '-infinity') ORDER BY raised_at, id""",
        [current_position(), start],
    )
    return [AlertRow.from_columns(row) for row in rows]


def _replay(
    alerts: list[AlertRow], *, policy: NamedPolicy, timeline: Timeline, position: int, traces: bool, llm: bool
) -> list[Replayed]:
    results, closings, dossiers = [], [], run.investigate(alerts, policy.policy, position)
    for learned, alike in groupby(dossiers, lambda dossier: timeline.at(dossier.alert.raised_at)):
        active = Versioned(policy.version, policy.policy, learned)
        closings += supervisor.closings(list(alike), active, replaying.replay if llm else None)
    for dossier, closing in zip(dossiers, closings, strict=True):
        [verdict] = (event for event in closing if isinstance(event, VerdictReached))
        trace = [entry.payload for entry in supervisor.entries_of(dossier, *closing)] if traces else []
        results.append(Replayed(dossier.alert, list(dossier.findings.values()), verdict, trace))
    return results


def _in_parallel(
    work: Callable[[list[Any]], list[T]], items: Sequence[Any], title: str, *, llm: bool = False
) -> Iterator[T]:
    """Does the work in batches on every core, and gives the results in order."""
    size = MODEL_BATCH if llm else BATCH
    batches = [list(items[first : first + size]) for first in range(0, len(items), size)]

    def counted(results: Iterable[list[T]]) -> Iterator[T]:
        with tqdm(total=len(items), desc=title, unit="", disable=None) as progress:
            for batch in results:
                progress.update(len(batch))
                yield from batch

    # The limit on calls to a model is each process's own.
    if llm or len(batches) < 10:
        yield from counted(map(work, batches))
        return
    # Forked children inherit the scratch database's settings, and must not inherit the open connection.
    connection.close()
    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, 8), mp_context=multiprocessing.get_context("fork"))
    try:
        yield from counted(pool.map(work, batches))
    finally:
        pool.shutdown(cancel_futures=True)
