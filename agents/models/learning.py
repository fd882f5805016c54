from django.db import models

from cases.models.fields import IdentifierField


class Example(models.Model):
    """What the specialists measured on an alert that has an outcome. Its labels are the alert's precedents."""

    alert = IdentifierField(primary_key=True)
    raised_at = models.DateTimeField(db_index=True)
    signals = models.TextField(help_text="JSON: each specialist's signals")
    rules_decision = models.TextField(help_text="What the starting rules make of it, whoever decided")
    rules_risk = models.FloatField()

    def __str__(self) -> str:
        return self.alert


class ModelVersion(models.Model):
    """A projection of one model's stream. The model itself is in the first event."""

    id = models.UUIDField(primary_key=True)
    version = models.IntegerField(unique=True)
    trained_at = models.DateTimeField()
    trained_by = models.TextField()

    class Meta:
        verbose_name = "scoring model"

    def __str__(self) -> str:
        return f"Model {self.version}"


class Scoring(models.Model):
    """A projection with one row: what scores cases now."""

    id = models.UUIDField(primary_key=True)
    model = models.UUIDField(null=True)
    since = models.DateTimeField(null=True)
    suspended = models.JSONField(default=dict, help_text="Why the starting rules may not make a decision, by decision")

    def __str__(self) -> str:
        return "Scoring"
