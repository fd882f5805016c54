from django.conf import settings
from django.db import models
from django.db.models import Q

from sentry_site.accounts.roles import Permission


class Topic(models.TextChoices):
    """A label is all that an email says of a notice."""

    ASSIGNED = "assigned", "Work assigned to you"
    RETURNED = "returned", "Work returned to you"
    ASKED = "asked", "Requests for information to you"
    ANSWERED = "answered", "Answers to your requests"
    DEADLINE = "deadline", "Deadlines that are near or past"


class EmailState(models.TextChoices):
    NONE = "none"
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"


class Notice(models.Model):
    """Tells one user of work that needs them. It is no record: the log holds what happened."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="notices")
    key = models.TextField(help_text="What it is about, so that nobody is told the same thing twice")
    topic = models.TextField(choices=Topic)
    text = models.TextField()
    url = models.TextField()
    permission = models.TextField(default=Permission.VIEW_CASES.value, help_text="Needed, at the time, to read it")
    at = models.DateTimeField()
    read = models.BooleanField(default=False)
    email = models.TextField(choices=EmailState, default=EmailState.NONE)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_notice_for_a_cause")]
        indexes = [
            models.Index(fields=["user", "id"], name="notice_user"),
            models.Index(fields=["user"], condition=Q(read=False), name="notice_unread"),
            models.Index(fields=["email", "at"], condition=Q(email__in=["waiting", "failed"]), name="notice_unsent"),
        ]

    def __str__(self) -> str:
        return self.text
