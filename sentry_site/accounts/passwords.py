from django.core.exceptions import ValidationError

from sentry_site.models import User


class NewPasswordValidator:
    """Otherwise a temporary password, which an admin has seen, could be "changed" to itself."""

    def validate(self, password: str, user: User | None = None) -> None:
        if user and user.check_password(password):
            raise ValidationError("This is your current password.", code="password_unchanged")

    def get_help_text(self) -> str:
        return "Your password must differ from your current one."
