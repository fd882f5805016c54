"""Asking somebody for information by a date, and recording what came of it."""

from datetime import date, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from cases.log.writing import lock_streams, record
from cases.models import Case, Status
from review.actions.guards import ReviewError, written
from review.models import InformationRequest, Investigation, RequestState, Stage
from review.requests.events import ASKED, CLOSED
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

LONGEST_WAIT = timedelta(days=365)
LONGEST_NAME = 150

Subject = Case | Investigation


def is_open(subject: Subject) -> bool:
    if isinstance(subject, Case):
        return subject.status == Status.IN_REVIEW
    return subject.stage in (Stage.OPEN, Stage.PROPOSED)


@transaction.atomic
def ask(*, subject: Subject, asked_of: str, question: str, due_on: date, reviewer: User) -> InformationRequest:
    """The same question to the same person, while it waits for its answer, is one request."""
    require(reviewer, Permission.DECIDE_CASES)
    kind = "case" if isinstance(subject, Case) else "investigation"
    lock_streams({subject.id: kind})
    subject.refresh_from_db()
    if not is_open(subject):
        raise ReviewError(f"{subject} is no longer open, so nothing was asked.")
    if not timezone.localdate() <= due_on <= timezone.localdate() + LONGEST_WAIT:
        raise ReviewError("The due date must be from today to a year ahead.")
    asked_of, question = _addressee(asked_of), written(question, "question")
    waiting = InformationRequest.objects.filter(subject=subject.id, state=RequestState.OPEN)
    if same := waiting.filter(asked_of=asked_of, question=question, due_on=due_on).first():
        return same
    asked = ASKED[kind](
        request=uuid4(), reviewer=reviewer.username, asked_of=asked_of, question=question, due_on=due_on
    )
    record(subject.id, asked, actor=reviewer.actor)
    return InformationRequest.objects.get(id=asked.request)


@transaction.atomic
def close_request(*, request_id: UUID, answer: str, reviewer: User, withdrawn: bool = False) -> None:
    """Records the answer, or why none is needed. An answer may come after the case was decided."""
    require(reviewer, Permission.DECIDE_CASES)
    request = InformationRequest.objects.get(id=request_id)
    lock_streams({request.subject: request.subject_kind})
    request.refresh_from_db()
    answer = written(answer, "reason" if withdrawn else "reply")
    if (request.closed_by, request.answer) == (reviewer.username, answer):
        return
    if request.state != RequestState.OPEN:
        raise ReviewError(f"{request.closed_by} has already {request.state} this request. Add your words as a note.")
    closed = CLOSED[request.subject_kind](
        request=request.id, reviewer=reviewer.username, asked_of=request.asked_of, answer=answer, withdrawn=withdrawn
    )
    record(request.subject, closed, actor=reviewer.actor)


def _addressee(typed: str) -> str:
    name = " ".join(written(typed, "person to ask").split())
    if len(name) > LONGEST_NAME:
        raise ReviewError(f"Name whom you ask in at most {LONGEST_NAME} characters.")
    if (colleague := User.objects.filter(username__iexact=name).first()) is None:
        return name
    if not colleague.can(Permission.DECIDE_CASES):
        raise ReviewError(f"{colleague.username} may not work on cases, and so cannot answer here. Name them in words.")
    return colleague.username
