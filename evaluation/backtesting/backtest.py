"""Replaying a dataset's alerts through the production panel, in a scratch database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from pathlib import Path

import msgspec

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
from evaluation.backtesting.learning import Timeline, learn, learn_to_monitor
from evaluation.backtesting.monitoring import monitored_alerts
from evaluation.backtesting.parallel import BATCH, in_parallel
from evaluation.backtesting.policies import NamedPolicy, policy_in_force
from sentry_site.db import sql
from sentry_site.runtime.scratch import scratch_database

BEGINNING = datetime(1900, 1, 1, tzinfo=UTC)
MODEL_BATCH = 40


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
    monitor: bool = False,
) -> Iterator[Backtest]:
    """Under the policy in force, or the one given. Read the results inside the block, while the database is there.

    With `monitor`, the alerts are those that monitoring raises on the ledger, and not the dataset's own.
    """
    chosen = policy or policy_in_force()
    if llm:
        chosen = replace(chosen, policy=msgspec.structs.replace(chosen.policy, language_model=llm))
    with scratch_database():
        chosen.install()
        import_paths([dataset], actor="system:backtest", open_cases=False, history=True)
        alerts = [] if monitor else _alerts_from(start)
        last_alert = alerts[-1].raised_at if alerts else None
        _make_precedents(known_by=last_alert or start)
        timeline, scoring = learn(start, last_alert, chosen.policy.budgets)
        if monitor and start:
            scoring += f" {learn_to_monitor(start, chosen.policy)}"
        if monitor:
            alerts = monitored_alerts(Versioned(chosen.version, chosen.policy, timeline.at(start or BEGINNING)), start)
        replay = partial(
            _replay, policy=chosen, timeline=timeline, position=current_position(), traces=traces, llm=bool(llm)
        )
        # The limit on calls to a model is each process's own.
        results = in_parallel(replay, alerts, "Replaying alerts", size=MODEL_BATCH if llm else BATCH, alone=bool(llm))
        yield Backtest(chosen, timeline, scoring, results)


def _make_precedents(known_by: datetime | None) -> None:
    """Each alert's evidence then sees those of them that were known in its time."""
    useful = {*Label.objects.filter(known_at__lte=known_by).values_list("id", flat=True)} if known_by else ()
    waiting = Job.objects.filter(kind=STUDY).values_list("id", "argument")
    jobs = [Claimed(pk, outcome, 1) for pk, outcome in waiting if outcome in useful]
    for _ in in_parallel(_study, jobs, "Studying outcomes"):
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
    results, closings, dossiers = [], [], run.investigate(alerts, policy.policy, position, replay=True)
    for learned, alike in groupby(dossiers, lambda dossier: timeline.at(dossier.alert.raised_at)):
        active = Versioned(policy.version, policy.policy, learned)
        closings += supervisor.closings(list(alike), active, replaying.replay if llm else None)
    for dossier, closing in zip(dossiers, closings, strict=True):
        [verdict] = (event for event in closing if isinstance(event, VerdictReached))
        trace = [entry.payload for entry in supervisor.entries_of(dossier, *closing)] if traces else []
        results.append(Replayed(dossier.alert, list(dossier.findings.values()), verdict, trace))
    return results
