from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from cases.models import Case
from cases.models.fields import IdentifierField, MoneyField


class Need(models.TextChoices):
    DECISION = "decision", "Needs a decision"
    CONFIRMATION = "confirmation", "Needs confirmation"
    BLIND_REVIEW = "blind_review", "Needs a blind review"
    QUALITY_CHECK = "quality_check", "Needs a quality check"


# The other needs are checks on a case that is closed.
OPEN_NEEDS = (Need.DECISION, Need.CONFIRMATION)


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
    investigation = models.ForeignKey(
        "review.Investigation", models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    matter = IdentifierField(
        default="", help_text="The investigation, or else the party. The queue lists each matter once."
    )
    team = models.TextField(default="")
    claimed_by = models.TextField(null=True)
    claimed_until = models.DateTimeField(null=True)
    barred = ArrayField(
        models.TextField(), default=list, help_text="Who made the decision, or saw the verdict of the sample"
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["need", "-risk", "-size", "due_at", "case"], include=["matter", "team"], name="queue_risk"
            ),
            models.Index(fields=["need", "-size", "case"], include=["matter", "team"], name="queue_size"),
            models.Index(fields=["need", "due_at", "case"], include=["queued_at", "matter", "team"], name="queue_due"),
            models.Index(fields=["matter", "need", "-risk", "-size", "due_at", "case"], name="queue_matter"),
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
