from django.db import models
from django.db.models import Q
from django.utils import timezone


class RequestState(models.TextChoices):
    OPEN = "open", "Waiting"
    ANSWERED = "answered", "Answered"
    WITHDRAWN = "withdrawn", "Withdrawn"


class InformationRequest(models.Model):
    """Follows the events of a case's or an investigation's stream, which may hold many. See `review.requests`."""

    id = models.UUIDField(primary_key=True)
    subject = models.UUIDField(db_index=True)
    subject_kind = models.TextField(help_text="The kind of its stream: case or investigation")
    asked_by = models.TextField()
    asked_of = models.TextField(help_text="A colleague's username, or anyone else in words")
    question = models.TextField()
    asked_at = models.DateTimeField()
    due_on = models.DateField()
    state = models.TextField(choices=RequestState, default=RequestState.OPEN)
    answer = models.TextField(default="", help_text="Or why it was withdrawn")
    closed_by = models.TextField(default="")
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["due_on", "id"], condition=Q(state="open"), name="request_due"),
            models.Index(fields=["asked_at", "id"], name="request_asked"),
        ]

    def __str__(self) -> str:
        return f"Request to {self.asked_of}"

    def get_absolute_url(self) -> str:
        return f"/{self.subject_kind}s/{self.subject}#panel-requests-for-information"

    @property
    def subject_name(self) -> str:
        return f"{self.subject_kind} {self.subject.hex[:8].upper()}"

    @property
    def overdue(self) -> bool:
        return self.state == RequestState.OPEN and self.due_on < timezone.localdate()
