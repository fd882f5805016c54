"""Files on their way in from the upload page. They wait in PostgreSQL, so that any machine can import them."""

from uuid import uuid4

from django.db import models
from django.db.models.functions import Now


class UploadState(models.TextChoices):
    DRAFT = "draft", "Not imported yet"
    IMPORTING = "importing", "Importing"
    REFUSED = "refused", "Refused"
    IMPORTED = "imported", "Imported"


class Upload(models.Model):
    """Working state, and no projection: the record of an import is its event."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.TextField()
    size = models.BigIntegerField()
    actor = models.TextField()
    uploaded_at = models.DateTimeField(db_default=Now())
    state = models.TextField(choices=UploadState, default=UploadState.DRAFT)
    options = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    cases_opened = models.IntegerField(default=0)
    refusal = models.TextField(default="")
    rejections = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/imports/{self.id}"


class UploadPart(models.Model):
    """A piece of the file, encrypted, since it may hold card numbers. It is deleted once the file is imported."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    sealed = models.BinaryField()

    def __str__(self) -> str:
        return f"Part {self.id}"


class ImportLine(models.Model):
    """A line of an imported file that was rejected, or left out as no data. The import's event has the counts."""

    load = models.BigIntegerField(db_index=True)
    is_rejected = models.BooleanField()
    file = models.TextField()
    line = models.IntegerField()
    column = models.TextField()
    cause = models.TextField()
    text = models.TextField()

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class SavedMapping(models.Model):
    """The options that suit one bank's export, under a name."""

    name = models.TextField(unique=True)
    headers = models.JSONField()
    options = models.JSONField()

    def __str__(self) -> str:
        return self.name
