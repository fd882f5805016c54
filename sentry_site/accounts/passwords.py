from contextlib import suppress

from allauth.core.internal import ratelimit
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from redis import RedisError

from sentry_site.models import User


class NewPasswordValidator:
    """Otherwise a temporary password, which an admin has seen, could be "changed" to itself."""

    def validate(self, password: str, user: User | None = None) -> None:
        if user and user.check_password(password):
            raise ValidationError("This is your current password.", code="password_unchanged")

    def get_help_text(self) -> str:
        return "Your password must differ from your current one."


def lift_lockout(user: User) -> None:
    """Forgets the wrong passwords and codes given for the user. allauth has no public call that spares other limits."""
    for key in (f"login:{user.username.lower()}", f"mfa-auth-user-{user.pk}"):
        # Without Redis nobody signs in, and the count is lost with it.
        with suppress(RedisError):
            ratelimit.clear(HttpRequest(), app="allauth.account", action="login_failed", per="key", key=key)
