from django.db import models


class Job(models.Model):
    """Work that is waiting or running. It is no projection: see `cases.jobs`."""

    kind = models.TextField()
    argument = models.JSONField()
    due_at = models.DateTimeField(help_text="When it may be claimed; while it runs, when its lease ends")
    attempts = models.SmallIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["kind", "due_at"], name="job_due")]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"
