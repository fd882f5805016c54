"""The event log. Only `cases.log.writing.append` writes events."""

from django.db import models
from django.db.models import F, Q

from cases.log.compression import PayloadField
from cases.models.fields import append_only

# The admin finds the rarer events through partial indexes, which cost the panel's many events nothing.
ROUTINE = Q(kind__in=["case.opened", "case.evidence_read", "case.finding_made", "case.verdict_reached"])
BY_A_USER = Q(actor__startswith="user:")


class Stream(models.Model):
    """The head of one hash chain: a case, a report, the policy. Its row is the lock for appending."""

    id = models.UUIDField(primary_key=True)
    kind = models.TextField()
    length = models.IntegerField()
    head = models.BinaryField()
    sealed = models.IntegerField(help_text="The length that the latest checkpoint of this stream covers")

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(sealed__lt=F("length")), name="stream_unsealed")]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


class Event(models.Model):
    stream = models.ForeignKey(Stream, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="events")
    at = models.DateTimeField()
    sequence = models.IntegerField()
    version = models.SmallIntegerField()
    kind = models.TextField()
    actor = models.TextField()
    payload = PayloadField(help_text="JSON, byte for byte as it was hashed")
    previous_hash = models.BinaryField()
    hash = models.BinaryField()

    class Meta:
        triggers = append_only()
        constraints = [models.UniqueConstraint(fields=["stream", "sequence"], name="event_sequence")]
        indexes = [
            models.Index(fields=["kind", "id"], condition=~ROUTINE, name="event_kind"),
            models.Index(fields=["actor", "id"], condition=BY_A_USER, name="event_user"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} #{self.sequence}"


class LoggedFinding(Event):
    """Gives the events that hold findings a list of their own in the admin."""

    class Meta:
        proxy = True
        verbose_name = "finding"


class Checkpoint(models.Model):
    """The signed heads of the streams that grew since the checkpoint before."""

    number = models.IntegerField(primary_key=True)
    at = models.DateTimeField()
    heads = models.BinaryField()
    signature = models.BinaryField()

    class Meta:
        triggers = append_only()

    def __str__(self) -> str:
        return f"Checkpoint {self.number}"


class EvidenceQuery(models.Model):
    """The SQL behind evidence, stored once, so that old evidence reruns after the code has changed."""

    hash = models.TextField(primary_key=True)
    name = models.TextField()
    title = models.TextField()
    sql = models.TextField()
    parameter_types = models.JSONField()

    class Meta:
        triggers = append_only()

    def __str__(self) -> str:
        return self.title
