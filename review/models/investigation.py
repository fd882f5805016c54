from collections.abc import Iterable

import msgspec
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from cases.models import Case
from review.events import Action
from review.investigations.events import Party


class Stage(models.TextChoices):
    OPEN = "open", "Open"
    PROPOSED = "proposed", "Awaiting a second person"
    CLOSED = "closed", "Closed"
    MERGED = "merged", "Merged"


class Investigation(models.Model):
    """A projection of the stream with the same id. Its cases are those with a Membership of it."""

    id = models.UUIDField(primary_key=True)
    title = models.TextField()
    stage = models.TextField(choices=Stage, default=Stage.OPEN)
    owner = models.TextField()
    opened_at = models.DateTimeField()
    revision = models.IntegerField(help_text="The last event that changed what a decision would be about")
    stored_parties = models.JSONField(default=list)
    party_keys = ArrayField(models.TextField(), default=list)
    transactions = ArrayField(models.TextField(), default=list)
    typology = models.TextField(null=True, help_text="The catalogue's proposal, until a person decides")
    action = models.TextField(null=True)
    reason = models.TextField(default="")
    closed_at = models.DateTimeField(null=True)
    merged_into = models.UUIDField(null=True)
    absorbed = ArrayField(models.UUIDField(), default=list, help_text="The investigations merged into this one")

    class Meta:
        indexes = [
            models.Index(fields=["opened_at", "id"], name="investigation_opened"),
            models.Index(fields=["stage", "opened_at", "id"], name="investigation_stage"),
            GinIndex(fields=["party_keys"], name="investigation_parties"),
        ]

    def __str__(self) -> str:
        return f"Investigation {self.reference}"

    def get_absolute_url(self) -> str:
        return f"/investigations/{self.id}"

    @property
    def reference(self) -> str:
        return self.id.hex[:8].upper()

    @property
    def is_suspicious(self) -> bool:
        return self.stage == Stage.CLOSED and self.action == Action.DECLINE

    @property
    def parties(self) -> list[Party]:
        return msgspec.convert(self.stored_parties, list[Party])

    def set_parties(self, parties: Iterable[Party]) -> None:
        """Of two with one key, the later replaces the earlier."""
        by_key = {party.key: party for party in parties}
        self.stored_parties, self.party_keys = msgspec.to_builtins(list(by_key.values())), list(by_key)


class Membership(models.Model):
    """A projection of a case's stream, so that the case's lock keeps it from being in two investigations."""

    case = models.OneToOneField(
        Case, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="membership"
    )
    investigation = models.ForeignKey(Investigation, models.DO_NOTHING, db_constraint=False, related_name="memberships")

    def __str__(self) -> str:
        return f"{self.case_id} in {self.investigation_id}"
