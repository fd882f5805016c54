"""Telling people of work that needs them: in the product, and by email where that is set up."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from cases import jobs
from review.models import EmailState, Notice, Topic
from review.notices.jobs import EMAIL
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.models import User

STORE = """
INSERT INTO review_notice (user_id, key, topic, text, url, permission, at, read, email)
SELECT user_id, key, topic, text, url, permission, at, false, email
FROM json_populate_recordset(NULL::review_notice, %s::json) ORDER BY user_id, key
ON CONFLICT DO NOTHING RETURNING user_id, email
"""


@dataclass(frozen=True, kw_only=True)
class Message:
    to: str
    topic: Topic
    text: str
    url: str
    key: str
    by: str = ""  # nobody is told of what they did themselves
    permission: Permission = Permission.VIEW_CASES


def notify(messages: Iterable[Message]) -> None:
    """Stores the notices that are new, in the caller's transaction. One to a name that is no user's is dropped."""
    messages = [message for message in messages if message.to != message.by]
    if not messages:
        return
    users = {user.username: user for user in User.objects.filter(username__in={message.to for message in messages})}
    now = timezone.now()
    notices = [
        {**vars(message), "user_id": user.pk, "at": now, "email": _email_state(user, message)}
        for message in messages
        if (user := users.get(message.to)) and user.can(message.permission)
    ]
    stored = sql.execute(STORE, [sql.as_json(notices)])
    jobs.enqueue(EMAIL, sorted({user for user, email in stored if email == EmailState.WAITING}))


def notices_of(user: User) -> QuerySet[Notice]:
    """Somebody who has lost a role no longer sees what it was told."""
    return user.notices.filter(permission__in=user.granted)


def _email_state(user: User, message: Message) -> EmailState:
    # Mail is read by more than its recipient. Even a bare one about a report would tell that there is a report.
    wanted = settings.SMTP and user.email and message.permission == Permission.VIEW_CASES
    return EmailState.WAITING if wanted else EmailState.NONE
