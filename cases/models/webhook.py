from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models


class Topic(models.TextChoices):
    """All that can be sent. Each is about a case, and none is about a report."""

    VERDICT = "case.verdict_reached", "The panel approved, declined or escalated a case"
    DECIDED = "case.decided", "A person decided a case, or overrode its verdict"
    REOPENED = "case.reopened", "A closed case was reopened"


class Webhook(models.Model):
    """An endpoint. Change it through `cases.webhooks.endpoints`, which logs to the stream with the same id."""

    class State(models.TextChoices):
        ACTIVE = "active"
        PAUSED = "paused"
        RETIRED = "retired"

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.CharField(max_length=100)
    url = models.CharField("URL", max_length=2000)
    topics = ArrayField(models.TextField(choices=Topic))
    state = models.TextField(choices=State, default=State.ACTIVE)
    created_at = models.DateTimeField("created", auto_now_add=True)
    secret = models.TextField(help_text="Encrypted")
    former_secret = models.TextField(default="", help_text="Encrypted")
    former_secret_until = models.DateTimeField(null=True)
    unreachable_since = models.DateTimeField(null=True)
    rests_until = models.DateTimeField(null=True)
    failing_since = models.DateTimeField(null=True, help_text="Nothing tried since then was accepted")
    last_failure = models.TextField(default="")

    def __str__(self) -> str:
        return self.name


class Delivery(models.Model):
    """One message for one endpoint: a row of the outbox, and afterwards of the delivery log."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.PROTECT, db_index=False, db_constraint=False, related_name="deliveries")
    message = models.TextField("webhook-id")
    topic = models.TextField()
    case_id = models.UUIDField(null=True, db_index=True)
    body = models.TextField(help_text="JSON, byte for byte as it is signed")
    created_at = models.DateTimeField("created")
    state = models.TextField(choices=State, default=State.WAITING)
    due_at = models.DateTimeField(help_text="When it is next tried; once it is not waiting, when it was last tried")
    attempts = models.JSONField(default=list, help_text="`cases.webhooks.sending.Attempt`, oldest first")

    class Meta:
        verbose_name = "webhook delivery"
        verbose_name_plural = "webhook deliveries"
        indexes = [models.Index(fields=["webhook", "state", "due_at"], name="delivery_due")]

    def __str__(self) -> str:
        return f"Delivery {self.id}"
