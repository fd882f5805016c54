import pgtrigger
from django.db import models
from django.db.models import Q

from cases.models.fields import IdentifierField, MoneyField


class Decision(models.TextChoices):
    AUTO_APPROVE = "auto_approve", "Found not suspicious"
    AUTO_DECLINE = "auto_decline", "Found suspicious"
    ESCALATE = "escalate", "Escalated"


class Status(models.TextChoices):
    PENDING = "pending", "Being analysed"
    IN_REVIEW = "in_review", "In review"
    APPROVED = "approved", "Not suspicious"
    DECLINED = "declined", "Suspicious"


class Tally(models.Model):
    """A change in the number of cases with a decision, or with none yet. See `cases.lifecycle.tallies`."""

    decision = models.TextField()
    cases = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.decision} {self.cases:+}"


def tallying(operation: pgtrigger.Operation, **rows: str) -> pgtrigger.Trigger:
    signs = {"old": -1, "new": 1}
    changes = " UNION ALL ".join(f"SELECT decision, {signs[side]} AS sign FROM {name}" for side, name in rows.items())
    return pgtrigger.Trigger(
        name=f"tally_{str(operation).lower()}",
        level=pgtrigger.Statement,
        when=pgtrigger.After,
        operation=operation,
        referencing=pgtrigger.Referencing(**rows),
        func=f"""INSERT INTO cases_tally (decision, cases) SELECT coalesce(decision, ''), sum(sign)
            FROM ({changes}) changes GROUP BY 1 HAVING sum(sign) <> 0; RETURN NULL;""",
    )


class Case(models.Model):
    """A projection of the stream with the same id. Change it by appending an event, never by saving it."""

    id = models.UUIDField(primary_key=True)
    alert = IdentifierField()
    account = IdentifierField()
    transaction = IdentifierField(null=True)
    rule = models.TextField(null=True)
    raised_at = models.DateTimeField()
    opened_at = models.DateTimeField()
    submission_digest = models.TextField()
    synthetic = models.BooleanField(default=False)
    status = models.TextField(choices=Status, default=Status.PENDING)
    closed_at = models.DateTimeField(null=True)

    # From the panel's verdict, and unchanged by review. Activity that joins an open case can raise its amount.
    decision = models.TextField(choices=Decision, null=True)
    decided_at = models.DateTimeField(null=True)
    risk = models.FloatField(null=True)
    confidence = models.FloatField(null=True)
    hard_stop = models.BooleanField(default=False)
    headline = models.TextField(default="")
    customer = IdentifierField(null=True)
    customer_name = models.TextField(null=True)
    amount = MoneyField(null=True)
    currency = models.TextField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["opened_at", "id"], name="case_opened"),
            models.Index(fields=["opened_at", "id", "risk"], condition=Q(risk__gte=50), name="case_risky"),
            models.Index(fields=["status", "opened_at"], name="case_status"),
            models.Index(fields=["account"], name="case_account"),
            models.Index(fields=["customer"], condition=Q(customer__isnull=False), name="case_customer"),
            models.Index(fields=["transaction"], name="case_transaction"),
        ]
        constraints = [models.UniqueConstraint(fields=["alert"], name="one_case_for_an_alert")]
        triggers = [
            tallying(pgtrigger.Insert, new="added"),
            tallying(pgtrigger.Update, old="removed", new="added"),
            tallying(pgtrigger.Delete, old="removed"),
        ]

    def __str__(self) -> str:
        return f"Case {self.reference}"

    def get_absolute_url(self) -> str:
        return f"/cases/{self.id}"

    @property
    def reference(self) -> str:
        """The short form of the id that people quote."""
        return self.id.hex[:8].upper()
