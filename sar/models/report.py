from collections.abc import Iterable
from typing import Self
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from cases.models.fields import IdentifierField

WARNING_DAYS = 7


class Status(models.TextChoices):
    DRAFTING = "drafting", "Being drafted"
    FAILED = "failed", "Drafting failed"
    DRAFT = "draft", "Draft"
    IN_REVIEW = "in_review", "In review"
    APPROVED = "approved", "Approved"
    FILED = "filed", "Filed"
    ACKNOWLEDGED = "acknowledged", "Acknowledged"
    NOT_FILED = "not_filed", "Decided not to file"


class Kind(models.TextChoices):
    INITIAL = "initial", "Initial report"
    AMENDMENT = "amendment", "Amendment"
    CONTINUING = "continuing", "Continuing report"


OPEN = (Status.DRAFTING, Status.FAILED, Status.DRAFT, Status.IN_REVIEW, Status.APPROVED)
SENT = (Status.FILED, Status.ACKNOWLEDGED)


def reference_of(report_id: UUID) -> str:
    return f"R-{report_id.hex[:8].upper()}"


class ReportQuerySet(models.QuerySet["Report"]):
    def covering(self, cases: Iterable[UUID]) -> Self:
        ids = list(cases)
        return self.filter(Q(case__in=ids) | Q(other_cases__overlap=ids))


class Report(models.Model):
    """A projection of the stream with the same id, for lists. The content is read from the stream itself."""

    id = models.UUIDField(primary_key=True)
    case = models.UUIDField(db_index=True)
    other_cases = ArrayField(models.UUIDField(), default=list, help_text="The rest of the case's investigation")
    account = IdentifierField(db_index=True)
    accounts = ArrayField(models.TextField(), default=list, help_text="All that were reviewed")
    name = models.TextField(help_text="The customer, or else the account")
    kind = models.TextField(choices=Kind)
    prior = models.UUIDField(null=True)
    status = models.TextField(choices=Status)
    synthetic = models.BooleanField()
    opened_at = models.DateTimeField()
    opened_by = models.TextField()
    due_on = models.DateField()
    filed_on = models.DateField(null=True)
    bsa_id = models.TextField("BSA ID", default="")

    objects = ReportQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status", "due_on"], name="report_due"),
            GinIndex(fields=["accounts"], name="report_accounts"),
            GinIndex(fields=["other_cases"], name="report_other_cases"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["case"], condition=Q(status__in=OPEN), name="one_open_report_for_a_case")
        ]

    def __str__(self) -> str:
        return f"Report {self.reference}"

    def get_absolute_url(self) -> str:
        return reverse("sar:report", args=[self.id])

    @property
    def reference(self) -> str:
        return reference_of(self.id)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def days_left(self) -> int:
        return (self.due_on - timezone.localdate()).days

    @property
    def urgent(self) -> bool:
        return self.is_open and self.days_left <= WARNING_DAYS
