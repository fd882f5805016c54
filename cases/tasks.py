from celery import shared_task

from cases import jobs
from cases.ledger.loading import loading
from cases.lifecycle import tallies
from cases.log import checkpoints
from cases.models import UntracedOutcome
from cases.watchlists.jobs import schedule_refreshes


@shared_task(name="cases.work")
def work(kind: str) -> None:
    jobs.work(kind)


@shared_task(name="cases.sweep")
def sweep() -> None:
    jobs.sweep()
    tallies.compact()


@shared_task(name="cases.checkpoint")
def checkpoint() -> None:
    checkpoints.seal()


@shared_task(name="cases.trace_outcomes")
def trace_outcomes() -> None:
    if UntracedOutcome.objects.exists():
        with loading(source="outcomes that came before their rows", actor="system:ledger") as load:
            load.trace_outcomes()


@shared_task(name="cases.watchlists")
def refresh_watchlists() -> None:
    schedule_refreshes()
