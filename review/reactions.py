"""What people decide goes to the webhooks too, since it changes what a payment system should do."""

from functools import partial
from typing import Any

from cases.accounts.events import UserChanged, UserDeactivated
from cases.log.payloads import Recorded
from cases.log.writing import Entry, append, reacts
from cases.models import Topic
from cases.webhooks.outbox import publish
from review.actions.guards import lock_cases
from review.events import CaseDecided, CaseReleased, CaseReopened
from review.models import QueueItem
from review.queue.selectors import claimed
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

reacts(CaseDecided)(partial(publish, Topic.DECIDED))
reacts(CaseReopened)(partial(publish, Topic.REOPENED))


@reacts(UserChanged)
@reacts(UserDeactivated)
def release_for_leavers(events: list[Recorded[Any]]) -> None:
    """An assignment lasts until its case is due, which is too long to wait for somebody who can no longer decide."""
    for event in events:
        user = User.objects.get(username=event.payload.user)
        held = QueueItem.objects.filter(claimed(), claimed_by=user.username).values_list("pk", flat=True)
        if not user.can(Permission.DECIDE_CASES) and (ids := list(held)):
            lock_cases(ids)
            append([Entry(case, CaseReleased(reviewer=user.username), event.actor) for case in held.filter(pk__in=ids)])
