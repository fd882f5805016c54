from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from agents.panel.reanalysis import request_detail
from cases.lifecycle.findings import Specialist
from review.actions.guards import ReviewError, is_waiting, lock_cases, written
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


@transaction.atomic
def ask_specialists(
    *, case_id: UUID, specialists: Iterable[Specialist], question: str, reviewer: User, actor: str | None = None
) -> None:
    """Has each specialist look at a case in review again, on today's ledger."""
    require(reviewer, Permission.DECIDE_CASES)
    [case] = lock_cases([case_id])
    if not is_waiting(case):
        raise ReviewError(f"{case} is not in review.")
    question = written(question, "question") if question.strip() else ""
    for specialist in specialists:
        request_detail(case=case, specialist=specialist, question=question, actor=actor or reviewer.actor)
