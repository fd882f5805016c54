from django.db import models

from cases.models.fields import IdentifierField


class Example(models.Model):
    """What the specialists measured on an alert that has an outcome. Its labels are the alert's precedents."""

    alert = IdentifierField(primary_key=True)
    raised_at = models.DateTimeField(db_index=True)
    signals = models.TextField(help_text="JSON: each specialist's signals")
    rules_decision = models.TextField(help_text="What the starting rules make of it, whoever decided")
    rules_risk = models.FloatField()
    # What it was measured and decided under. See `agents.learning.inputs`.
    inputs = models.TextField(default="")
    rules = models.TextField(default="")
    product_version = models.TextField(default="0.1.0")

    def __str__(self) -> str:
        return self.alert


class ModelVersion(models.Model):
    """A projection of one model's stream. The model itself is in the first event."""

    id = models.UUIDField(primary_key=True)
    version = models.IntegerField(unique=True)
    purpose = models.TextField(default="verdicts")
    inputs = models.TextField(default="")
    trained_at = models.DateTimeField()
    trained_by = models.TextField()

    class Meta:
        verbose_name = "scoring model"

    def __str__(self) -> str:
        return f"Model {self.version}"


class Scoring(models.Model):
    """A projection with a row for each purpose: the model in use, and the one proposed."""

    id = models.UUIDField(primary_key=True)
    model = models.UUIDField(null=True)
    since = models.DateTimeField(null=True)
    suspended = models.JSONField(default=dict, help_text="Why the starting rules may not make a decision, by decision")
    limits = models.JSONField(default=dict, help_text="How far the guard has tightened the model, by decision")
    notice = models.TextField(default="", help_text="Why the last model was retired")
    proposed = models.UUIDField(null=True)
    proposed_by = models.TextField(default="")
    proposed_for = models.TextField(default="")

    def __str__(self) -> str:
        return "Scoring"
