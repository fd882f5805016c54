from django.db import models


class SignalPage(models.Model):
    """A signal of the catalogue, as the admin needs it. It has no table."""

    code = models.TextField(primary_key=True)
    title = models.TextField()

    class Meta:
        managed = False
        verbose_name = "signal"

    def __str__(self) -> str:
        return self.title


class PolicyVersion(models.Model):
    """A projection of one policy stream. Its content is in the first event: see `agents.policy.versions`."""

    id = models.UUIDField(primary_key=True)
    version = models.IntegerField(unique=True)
    note = models.TextField()
    proposed_by = models.TextField()
    proposed_at = models.DateTimeField()
    activated_by = models.TextField(null=True)
    activated_at = models.DateTimeField(null=True)
    withdrawn_by = models.TextField(null=True)

    def __str__(self) -> str:
        return f"Policy version {self.version}"
