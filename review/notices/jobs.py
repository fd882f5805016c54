"""Emailing a user's new notices. An email is made of fixed words and counts, so it can hold nothing of a customer."""

import logging
from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db import transaction
from django.utils import timezone

from cases import jobs
from review.models import EmailState, Notice, Topic
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.models import User
from sentry_site.observability.readings import reading
from sentry_site.presentation.wording import plural

logger = logging.getLogger(__name__)

EMAIL = "email_notices"
USER_LOCKS = 7_302
RETRY_AFTER = [timedelta(seconds=seconds) for seconds in (5, 60, 300, 1800, 2 * 3600, 6 * 3600)]
STUCK_AFTER = timedelta(minutes=5)


def give_up(claimed: list[jobs.Claimed]) -> None:
    logger.error("The notices of user %s could not be emailed", claimed[0].argument)
    tried = timezone.now() - sum(RETRY_AFTER, timedelta())
    # Later notices have jobs of their own, with attempts left.
    Notice.objects.filter(user=claimed[0].argument, email=EmailState.WAITING, at__lte=tried).update(
        email=EmailState.FAILED
    )


@jobs.handles(
    EMAIL,
    atomic=False,
    give_up=give_up,
    attempts=len(RETRY_AFTER),
    backoff=lambda attempt: RETRY_AFTER[attempt - 1],
    at_once=1,
)
@transaction.atomic
def email_notices(claimed: list[jobs.Claimed]) -> None:
    """One email for all that waits. No row is locked while the server answers, so one that hangs holds up no page."""
    user = User.objects.get(pk=claimed[0].argument)
    sql.execute("SELECT pg_advisory_xact_lock(%s, %s::int)::text", [USER_LOCKS, user.pk])
    waiting = list(user.notices.filter(email=EmailState.WAITING))
    reachable = settings.SMTP and user.email and user.can(Permission.VIEW_CASES)
    unread = [notice for notice in waiting if reachable and not notice.read]
    if unread:
        EmailBackend(**settings.SMTP).send_messages([email_about(unread, user)])
    Notice.objects.filter(id__in=[notice.id for notice in waiting]).update(email=EmailState.NONE)
    Notice.objects.filter(id__in=[notice.id for notice in unread]).update(email=EmailState.SENT)


def email_about(notices: list[Notice], user: User) -> EmailMessage:
    counts = Counter(Topic(notice.topic).label for notice in notices)
    where = f"at {settings.PUBLIC_URL}/notices" if settings.PUBLIC_URL else "under Notices in SentryDesk"
    lines = [*(f"{label}: {count}" for label, count in counts.items()), "", f"The details are {where}."]
    return EmailMessage(
        f"SentryDesk: {plural(len(notices), 'new notice')}",
        "\n".join(lines),
        settings.EMAIL_FROM,
        [user.email],
        headers={"Auto-Submitted": "auto-generated"},
    )


@reading("email_failing", "Whether an email about a notice has waited for more than five minutes")
def email_is_failing() -> bool:
    stuck = Notice.objects.filter(email=EmailState.WAITING, at__lt=timezone.now() - STUCK_AFTER)
    return bool(settings.SMTP) and stuck.exists()
