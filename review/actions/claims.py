"""Claims keep two people from working one case. They expire, so that no case waits on somebody who has left."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.policy.versions import active_policy
from cases.log.writing import Entry, append, record
from cases.models import Case
from review.actions.guards import ReviewError, lock_cases, require_fit, require_free, waiting_item
from review.events import CaseClaimed, CaseReleased, CaseRouted
from review.models import Need, QueueItem
from review.queue.selectors import claimed
from review.queue.teams import team_names
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

DUE_SOON = timedelta(hours=4)
CANDIDATES = 20


@transaction.atomic
def claim_case(*, case_id: UUID, reviewer: User, need: Need | None = None) -> None:
    """Claims the case, or renews the reviewer's claim."""
    require(reviewer, Permission.DECIDE_CASES)
    item = waiting_item(lock_cases([case_id])[0], need=need)
    require_free(item, reviewer)
    require_fit(item, reviewer)
    until = timezone.now() + _claim_length()
    if item.claimed_until is None or item.claimed_until < until:
        record(case_id, CaseClaimed(reviewer=reviewer.username, until=until), actor=reviewer.actor)


@transaction.atomic
def release_case(*, case_id: UUID, reviewer: User) -> None:
    if holder := _own_or_supervised(case_id, reviewer).holder:
        record(case_id, CaseReleased(reviewer=holder), actor=reviewer.actor)


@transaction.atomic
def assign_case(*, case_id: UUID, assignee: User, reviewer: User) -> None:
    """Hands the case over until it is due, since the assignee may not be at their desk."""
    item = _own_or_supervised(case_id, reviewer)
    require_fit(item, assignee)
    until = max(item.due_at, timezone.now() + _claim_length())
    assigned = CaseClaimed(reviewer=assignee.username, until=until, assigned_by=reviewer.username)
    record(case_id, assigned, actor=reviewer.actor)


@transaction.atomic
def route_case(*, case_id: UUID, team: str, reviewer: User) -> None:
    """Moves the case to a team's queue, or with no team, to the general one."""
    if team and team not in team_names():
        raise ReviewError("There is no such team.")
    if _own_or_supervised(case_id, reviewer).team != team:
        record(case_id, CaseRouted(team=team, reviewer=reviewer.username), actor=reviewer.actor)


def hand_over(cases: Sequence[Case], *, to: str, actor: str) -> None:
    """Gives these locked, waiting cases to a user who can still decide them, for the policy's time to decide."""
    user = User.objects.filter(username=to).first()
    if user is None or not user.can(Permission.DECIDE_CASES):
        return
    until = timezone.now() + timedelta(hours=active_policy().policy.review.due_hours)
    append([Entry(case.id, CaseClaimed(reviewer=to, until=until), actor) for case in cases])


def take_next(*, among: QuerySet[QueueItem], reviewer: User) -> UUID | None:
    """Claims the first of these items: the reviewer's own, then those due soon, then the rest, each in their order."""
    others = QueueItem.objects.filter(claimed()).exclude(claimed_by=reviewer.username)
    free = among.exclude(claimed()).exclude(matter__in=others.values("matter"))
    own = among.filter(claimed(), claimed_by=reviewer.username)
    for items in (own, free.filter(due_at__lt=timezone.now() + DUE_SOON), free):
        for case_id, need in items.values_list("pk", "need")[:CANDIDATES]:
            try:
                claim_case(case_id=case_id, reviewer=reviewer, need=Need(need))
            except ReviewError:
                continue  # a colleague got there first
            return case_id
    return None


def _own_or_supervised(case_id: UUID, reviewer: User) -> QueueItem:
    require(reviewer, Permission.DECIDE_CASES)
    item = waiting_item(lock_cases([case_id])[0])
    if not reviewer.can(Permission.SUPERVISE_REVIEW):
        require_free(item, reviewer)
    return item


def _claim_length() -> timedelta:
    return timedelta(minutes=active_policy().policy.review.claim_minutes)
