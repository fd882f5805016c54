"""Users as management commands see them."""

import getpass

from django.core.management.base import CommandError

from sentry_site.models import User


def command_actor() -> str:
    """How the log names whoever runs a management command."""
    return f"shell:{getpass.getuser()}"


def user_named(username: str) -> User:
    if (user := User.objects.filter(username__iexact=username).first()) is None:
        raise CommandError(f"There is no user named {username}.")
    return user
