from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from cases.models import Case
from cases.models.fields import IdentifierField, MoneyField, append_only


class Need(models.TextChoices):
    DECISION = "decision", "Needs a decision"
    CONFIRMATION = "confirmation", "Needs confirmation"
    BLIND_REVIEW = "blind_review", "Needs a blind review"


class QueueItem(models.Model):
    """A projection of a case's stream, which exists only while the case needs a person."""

    case = models.OneToOneField(Case, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="item")
    need = models.TextField(choices=Need)
    queued_at = models.DateTimeField()
    due_at = models.DateTimeField()
    risk = models.FloatField(default=0)
    hard_stop = models.BooleanField(default=False)
    amount = MoneyField(null=True)
    size = models.FloatField(default=0, help_text="The amount on a scale that all currencies share")
    party = IdentifierField(default="", help_text="The customer, or else the account")
    claimed_by = models.TextField(null=True)
    claimed_until = models.DateTimeField(null=True)
    barred = ArrayField(
        models.TextField(), default=list, help_text="Who proposed the decision, or saw the verdict of the sample"
    )

    class Meta:
        indexes = [
            models.Index(fields=["need", "-risk", "-size", "due_at", "case"], name="queue_risk"),
            models.Index(fields=["need", "-size", "case"], name="queue_size"),
            models.Index(fields=["need", "due_at", "case"], include=["queued_at"], name="queue_due"),
            models.Index(fields=["party", "-risk", "-size", "due_at", "case"], name="queue_party"),
            models.Index(fields=["claimed_until"], condition=Q(claimed_until__isnull=False), name="queue_claimed"),
        ]

    def __str__(self) -> str:
        return str(self.case)

    @property
    def holder(self) -> str | None:
        """Whoever has a claim that has not expired."""
        return self.claimed_by if self.claimed_until and self.claimed_until > timezone.now() else None

    @property
    def overdue(self) -> bool:
        return self.due_at < timezone.now()


class Attachment(models.Model):
    """The bytes of an attached file. The event that attached it holds its name and this hash."""

    sha256 = IdentifierField(primary_key=True)
    content = models.BinaryField()

    class Meta:
        triggers = append_only()

    def __str__(self) -> str:
        return self.sha256


class DayTally(models.Model):
    """How often something happened on a day. See `review.dashboard.tallies`."""

    day = models.DateField(db_index=True)
    measure = models.TextField()
    detail = models.TextField()
    count = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.day} {self.measure} {self.detail} {self.count:+}"
