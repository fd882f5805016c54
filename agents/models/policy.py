from django.db import models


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
