from django.db import models

from cases.models import Case
from review.events import Action


class ActKind(models.TextChoices):
    DECISION = "decision", "Decision"
    REOPENING = "reopening", "Reopening"
    BLIND_REVIEW = "blind_review", "Blind review"
    QUALITY_CHECK = "quality_check", "Quality check"


class Act(models.Model):
    """Something that a person did to a case. The dashboard counts these rows, and its figures open them."""

    case = models.ForeignKey(Case, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="acts")
    sequence = models.IntegerField()
    at = models.DateTimeField()
    kind = models.TextField(choices=ActKind)
    reviewer = models.TextField()
    action = models.TextField(default="", help_text="What the person found")
    reason = models.TextField()
    disagrees = models.BooleanField(default=False, help_text="With the verdict or decision that it reviewed")
    queued_at = models.DateTimeField(null=True, help_text="For a decision on a case that was in the queue")
    due_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "sequence"], name="one_act_for_an_event")]
        indexes = [
            models.Index(fields=["at", "id"], name="act_at"),
            models.Index(fields=["kind", "disagrees", "at", "id"], name="act_kind"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} by {self.reviewer}"

    @property
    def late(self) -> bool:
        return self.due_at is not None and self.at > self.due_at

    @property
    def conclusion(self) -> str:
        return self.action and Action(self.action).conclusion
