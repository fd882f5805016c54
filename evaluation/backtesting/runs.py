"""Stored evaluations: keeping them, finding them, and asking a worker for a new one."""

from collections.abc import Iterable

import msgspec
from django.core.cache import cache
from django.db import transaction
from django.db.models import Q, QuerySet

from cases import jobs
from cases.models import Decision, Job
from evaluation.models import Run, RunCase
from evaluation.report.figures import Report
from evaluation.report.results import FRAUD, LEGITIMATE

EVALUATE = "evaluate_bank"
KEPT_RUNS = 20
_FAILED = "evaluation:failed"

WRONG = Q(label=FRAUD, decision=Decision.AUTO_APPROVE) | Q(label=LEGITIMATE, decision=Decision.AUTO_DECLINE)


@transaction.atomic
def store_run(*, report: Report, cases: Iterable[RunCase]) -> Run:
    """Every run keeps its report. Traces are large, so only the latest runs keep their cases."""
    run, rows = Run.objects.create(figures=msgspec.to_builtins(report)), list(cases)
    for case in rows:
        case.run = run
    RunCase.objects.bulk_create(rows, batch_size=500)
    RunCase.objects.filter(run__in=Run.objects.order_by("-id")[KEPT_RUNS:]).delete()
    return run


def cases_of(run: Run, *, wrong: bool = False, **exact: str) -> QuerySet[RunCase]:
    cases = run.cases.defer("trace").filter(**{name: value for name, value in exact.items() if value})
    return cases.filter(WRONG) if wrong else cases


def request_run(*, seed: int, cases: int) -> None:
    cache.delete(_FAILED)
    if not run_is_waiting():
        jobs.enqueue(EVALUATE, [{"seed": seed, "cases": cases}])


def run_is_waiting() -> bool:
    return Job.objects.filter(kind=EVALUATE).exists()


def run_has_failed() -> bool:
    return bool(cache.get(_FAILED))
