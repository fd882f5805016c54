"""The job that drafts a report."""

from uuid import UUID

from cases import jobs
from sar.drafting.pipeline import (
    AT_ONCE,
    draft,
    fail,
)
from sar.reports.actions import DRAFT_JOB


def _give_up(claimed: list[jobs.Claimed]) -> None:
    for job in claimed:
        fail(UUID(job.argument), "A stage failed several times. The server's log has the cause.")


@jobs.handles(DRAFT_JOB, give_up=_give_up, atomic=False, at_once=AT_ONCE)
def draft_reports(claimed: list[jobs.Claimed]) -> None:
    for job in claimed:
        draft(UUID(job.argument), first_attempt=job.attempt == 1)
