from django.contrib.postgres.fields import ArrayField
from django.db import models


class KnowledgeDocument(models.Model):
    """Guidance for whoever writes a report. A projection: change it with `sar.knowledge.documents.save_document`."""

    id = models.UUIDField(primary_key=True, editable=False)
    revision = models.IntegerField(default=0, editable=False)
    title = models.CharField(max_length=200)
    body = models.TextField(max_length=20_000)
    source = models.TextField(max_length=1000, help_text="Where a reader can check this.")
    typologies = ArrayField(models.TextField(), blank=True, default=list)
    country = models.CharField(
        max_length=2, blank=True, help_text="Shown only to an institution in this country. Leave empty for all."
    )
    retired = models.BooleanField(default=False, help_text="A retired document is offered to no new report.")

    class Meta:
        ordering = ["title"]

    def __str__(self) -> str:
        return self.title
