from typing import Any, ClassVar

import pgtrigger
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import ASCIIUsernameValidator
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from sentry_site.accounts.roles import GRANTS, Permission, Role


class Users(BaseUserManager["User"]):
    def create_user(self, username: str, *, password: str | None = None, **fields: Any) -> "User":
        """Stores the row alone. `cases.accounts.users.create_user` also logs it."""
        user = self.model(username=username, **fields)
        user.set_password(password)
        user.save()
        return user


class User(AbstractBaseUser):
    """Roles alone say what a user may do. Change a user through `cases.accounts.users`, which logs it."""

    username = models.CharField(
        max_length=150,
        unique=True,
        validators=[ASCIIUsernameValidator()],
        help_text="Letters, digits and @.+-_ only. The log names the user by it, so it never changes.",
    )
    name = models.CharField("full name", max_length=150, blank=True)
    email = models.EmailField(blank=True, help_text="Single sign-on finds the user by this address.")
    roles = ArrayField(models.CharField(max_length=20, choices=Role), default=list, blank=True)
    is_active = models.BooleanField("active", default=True)
    mfa_required = models.BooleanField(
        "two-factor required", default=False, help_text="The user can do nothing until an authenticator app is set up."
    )
    password_is_temporary = models.BooleanField(default=False)
    known_to = ArrayField(
        models.TextField(), default=list, blank=True, help_text="The admins who could sign in as this user"
    )
    session_epoch = models.PositiveIntegerField(default=0, help_text="Raising it ends every session of the user")
    date_joined = models.DateTimeField("created", default=timezone.now)

    objects: ClassVar[Users] = Users()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="user_username", violation_error_message="This username is taken."
            ),
            models.UniqueConstraint(
                Lower("email"),
                condition=~models.Q(email=""),
                name="user_email",
                violation_error_message="Another user has this email address.",
            ),
        ]
        triggers = [
            pgtrigger.Protect(name="never_deleted", operation=pgtrigger.Delete),
            pgtrigger.ReadOnly(name="never_renamed", fields=["username"]),
        ]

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

    @property
    def role_names(self) -> str:
        return ", ".join(Role(role).label for role in self.roles)

    @property
    def needs_mfa(self) -> bool:
        return settings.REQUIRE_MFA or self.mfa_required

    def can(self, permission: Permission) -> bool:
        return permission in self.granted

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.session_epoch}"


class KeyFingerprint(models.Model):
    """One row, by which a process knows that it holds the same checkpoint key as all the others."""

    digest = models.TextField()

    def __str__(self) -> str:
        return self.digest


class FormReceipt(models.Model):
    """The answer to an admin's form that has been acted on. See `sentry_site.admin_site.receipts`."""

    id = models.TextField(primary_key=True)
    at = models.DateTimeField()
    sealed = models.TextField()

    def __str__(self) -> str:
        return self.id
