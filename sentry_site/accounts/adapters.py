"""Where SentryDesk differs from allauth's defaults."""

import time
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.urls import reverse

from sentry_site import encryption
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.accounts.sessions import has_unsaved_codes
from sentry_site.models import User


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: UserRequest) -> bool:
        return False

    def get_login_redirect_url(self, request: UserRequest) -> str:
        if has_unsaved_codes(request.user):
            return reverse("mfa_view_recovery_codes")
        return "/" if request.user.can(Permission.VIEW_CASES) else reverse("account")

    def get_password_change_redirect_url(self, request: UserRequest) -> str:
        return reverse("account")

    def set_password(self, user: User, password: str) -> None:
        user.set_password(password)
        user.password_is_temporary = False
        # Saving every field could undo what an admin changed while the password was being hashed.
        user.save(update_fields=["password", "password_is_temporary"])

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Not straight after signing in, nor of a user of single sign-on who has no password or code to give."""
        user = self.request.user
        proofs = get_authentication_records(self.request, user)
        fresh = proofs and time.time() - proofs[-1]["at"] < app_settings.REAUTHENTICATION_TIMEOUT
        if fresh or not self.get_reauthentication_methods(user):
            return False
        return super().is_reauthentication_required(app=app, **kwargs)


class MfaAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not authenticator.user.needs_mfa
