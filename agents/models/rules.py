"""Work on the bank's rules. The rules themselves are in the policy, and no verdict depends on these tables."""

from uuid import uuid4

from django.db import models
from django.db.models import Q


class RuleDraft(models.Model):
    """What one admin has typed into the builder, finished or not."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    author = models.TextField()
    content = models.JSONField(help_text="Shaped like a rule, with every value as it was typed.")
    replaces = models.JSONField(null=True, help_text="The rule in force that it was opened from, as it then stood.")
    changed_at = models.DateTimeField(auto_now=True)
    proposed_as = models.IntegerField(null=True, help_text="The policy version.")

    class Meta:
        verbose_name = "rule"

    def __str__(self) -> str:
        return self.content["name"].strip()[:60] or "Unnamed rule"


class RuleTest(models.Model):
    """A draft's latest test on history. It is running until it has a result or a refusal."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    draft = models.OneToOneField(RuleDraft, models.CASCADE, related_name="test")
    rule = models.JSONField()
    days = models.IntegerField()
    started_at = models.DateTimeField(auto_now_add=True)
    result = models.JSONField(null=True)
    refusal = models.TextField(default="")

    def __str__(self) -> str:
        return f"Test of {self.rule['name']}"

    @property
    def is_running(self) -> bool:
        return self.result is None and not self.refusal


class RuleHit(models.Model):
    """A hit of a rule in shadow, or a sample from a test."""

    test = models.ForeignKey(RuleTest, models.CASCADE, null=True, related_name="samples")
    rule = models.TextField()
    logic = models.TextField()
    subject = models.TextField(help_text="The customer, or the account where it has none.")
    account = models.TextField()
    name = models.TextField()
    at = models.DateTimeField()
    text = models.TextField()
    rows = models.JSONField()
    evidence = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["rule", "logic", "at", "subject"], condition=Q(test=None), name="shadow_hit_once"
            )
        ]

    def __str__(self) -> str:
        return self.text
