from django.db import models

from cases.models.fields import IdentifierField, append_only


class Attachment(models.Model):
    """The bytes of an attached file. The event that attached it holds its name and this hash."""

    sha256 = IdentifierField(primary_key=True)
    content = models.BinaryField()

    class Meta:
        triggers = append_only()

    def __str__(self) -> str:
        return self.sha256
