from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector, SearchVectorField
from django.db import models
from pgvector.django import HalfVectorField, HnswIndex

from agents.llm.embeddings import DIMENSIONS
from cases.models import Case
from sar.models.report import Report

LANGUAGE = "english"


class Excerpt(models.Model):
    """A searchable piece of one event's text: a knowledge document, a note, a decision's reason or a narrative."""

    stream = models.UUIDField(db_index=True)
    sequence = models.IntegerField()
    case = models.ForeignKey(Case, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+")
    report = models.ForeignKey(
        Report, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    title = models.TextField(default="")
    text = models.TextField()
    actor = models.TextField()
    at = models.DateTimeField()
    words = models.GeneratedField(
        expression=SearchVector("title", weight="A", config=LANGUAGE) + SearchVector("text", config=LANGUAGE),
        output_field=SearchVectorField(),
        db_persist=True,
    )
    meaning = HalfVectorField(dimensions=DIMENSIONS, null=True)
    # Vectors of different models cannot be compared.
    embedded_by = models.TextField(default="", db_index=True)

    class Meta:
        indexes = [
            GinIndex(fields=["words"], name="excerpt_words"),
            HnswIndex(fields=["meaning"], opclasses=["halfvec_cosine_ops"], name="excerpt_meaning"),
        ]

    def __str__(self) -> str:
        return self.title or self.text[:60]
