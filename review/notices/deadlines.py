"""Reminders of what is nearly due or overdue. Each has a key, so however often this runs, it is given once."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from agents.policy.versions import active_policy
from review.actions.claims import DUE_SOON
from review.models import OPEN_NEEDS, InformationRequest, Notice, QueueItem, RequestState, Topic
from review.notices.sending import Message, notify
from review.queue.selectors import colleagues_with
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.wording import moment, plural

KEPT = timedelta(days=180)

Reminders = Callable[[], Iterable[Message]]
_sources: list[Reminders] = []


def reminders(source: Reminders) -> Reminders:
    """Registers what yields the reminders that hold now."""
    _sources.append(source)
    return source


def remind() -> None:
    for source in _sources:
        with transaction.atomic():
            notify(source())
    Notice.objects.filter(at__lt=timezone.now() - KEPT).delete()


@reminders
def cases_due() -> Iterator[Message]:
    """To whoever has a case as its time runs out. Somebody who takes an overdue case can see that it is."""
    now, claim = timezone.now(), timedelta(minutes=active_policy().policy.review.claim_minutes)
    nearly_due = Q(due_at__range=(now, now + DUE_SOON), claimed_until__gte=F("due_at"))
    overdue = Q(due_at__lt=now, claimed_until__lte=F("due_at") + claim)
    items = QueueItem.objects.filter(nearly_due | overdue, need__in=OPEN_NEEDS).order_by("due_at", "pk")
    told = set()
    for item in items:
        kind, subject = ("investigation", item.investigation_id) if item.investigation_id else ("case", item.pk)
        if (subject, item.claimed_by) in told:
            continue
        told.add((subject, item.claimed_by))
        tense = "was" if item.due_at < now else "is"
        yield Message(
            to=str(item.claimed_by),
            topic=Topic.DEADLINE,
            text=f"{kind.capitalize()} {subject.hex[:8].upper()} {tense} due {moment(item.due_at)}.",
            url=f"/{kind}s/{subject}",
            key=f"{subject} {tense} due {item.due_at.isoformat()}",
        )


@reminders
def backlog_overdue() -> Iterator[Message]:
    """To supervisors, once a day, since an overdue case may be with nobody."""
    if overdue := QueueItem.objects.filter(need__in=OPEN_NEEDS, due_at__lt=timezone.now()).count():
        for supervisor in colleagues_with(Permission.SUPERVISE_REVIEW):
            yield Message(
                to=supervisor,
                topic=Topic.DEADLINE,
                text=f"The queue has {plural(overdue, 'overdue case')}.",
                url="/cases?waiting=overdue",
                key=f"overdue on {timezone.localdate()}",
            )


@reminders
def requests_due() -> Iterator[Message]:
    today = timezone.localdate()
    for request in InformationRequest.objects.filter(state=RequestState.OPEN, due_on__lte=today):
        state = "is overdue" if request.overdue else "is due today"
        for name in (request.asked_by, request.asked_of):
            yield Message(
                to=name,
                topic=Topic.DEADLINE,
                text=f"A request for information on {request.subject_name} {state}.",
                url=request.get_absolute_url(),
                key=f"{request.id} {state}",
            )
