from django.db import models
from pgvector.django import VectorField

from cases.models.fields import IdentifierField
from cases.models.ledger import LedgerRow

DIMENSIONS = 24


class Precedent(LedgerRow):
    """An alert's behaviour as it was when raised, beside one outcome of it. See `agents.precedents.jobs`."""

    alert = IdentifierField()
    outcome = IdentifierField()
    raised_at = models.DateTimeField()
    known_at = models.DateTimeField()
    fraud = models.BooleanField()
    source = models.TextField()
    shape = models.IntegerField()
    behaviour = VectorField(dimensions=DIMENSIONS)

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["shape", "known_at", "id"], name="precedent_shape"),
            models.Index(fields=["known_at", "id"], name="precedent_known"),
            models.Index(fields=["alert"], name="precedent_alert"),
        ]
