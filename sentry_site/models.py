from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.db import models

from sentry_site.accounts.roles import GRANTS, Permission, Role


class User(AbstractUser):
    roles = ArrayField(models.CharField(max_length=20, choices=Role), default=list, blank=True)

    @property
    def actor(self) -> str:
        """How the log names this user. A username therefore never changes and is never reused."""
        return f"user:{self.username}"

    @property
    def granted(self) -> frozenset[Permission]:
        """For templates: {% if "view_reports" in user.granted %}."""
        if not self.is_active:
            return frozenset()
        return frozenset({Permission.SIGNED_IN}).union(*(GRANTS[role] for role in self.roles))

    def can(self, permission: Permission) -> bool:
        return permission in self.granted


class KeyFingerprint(models.Model):
    """One row, by which a process knows that it holds the same checkpoint key as all the others."""

    digest = models.TextField()

    def __str__(self) -> str:
        return self.digest
