"""Logs what users do to their own accounts. Those views are allauth's, and its signals are the only word of them."""

from typing import Any

from allauth.account import signals as account
from allauth.account.adapter import get_adapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.contrib.auth import signals as auth
from django.contrib.auth import update_session_auth_hash
from django.dispatch import receiver
from django.http import HttpRequest

from cases.accounts.events import Credential, CredentialsChanged, SignedIn, SignedOut, SignInFailed, note
from cases.accounts.users import expire_sessions
from sentry_site.models import User

METHODS = {"socialaccount": "single sign-on", "totp": "authenticator app", "recovery_codes": "recovery code"}
ANONYMOUS = "anonymous"


@receiver(account.user_logged_in)
def signed_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    proofs = [proof.get("type", proof["method"]) for proof in get_authentication_records(request, user)]
    methods = [METHODS.get(proof, proof) for proof in dict.fromkeys(proofs)]
    note(user, SignedIn(user=user.username, methods=methods, address=get_adapter().get_client_ip(request)))
    request.session.clear_expired()


@receiver(auth.user_logged_out)
def signed_out(user: User | None, **kwargs: Any) -> None:
    if user:
        note(user, SignedOut(user=user.username))


@receiver(auth.user_login_failed)
def password_refused(request: HttpRequest | None, credentials: dict[str, str], **kwargs: Any) -> None:
    # A name that is nobody's is not logged: it is often a password, typed in the wrong field.
    if request and (user := User.objects.filter(username__iexact=credentials.get("username", "")).first()):
        _refused(request, user, "password")


@receiver(mfa.authentication_failed)
def code_refused(request: HttpRequest, user: User, **kwargs: Any) -> None:
    _refused(request, user, "two-factor code")


@receiver(account.password_changed)
def password_changed(user: User, **kwargs: Any) -> None:
    _changed(user, Credential.PASSWORD_CHANGED)


@receiver(mfa.authenticator_added)
def authenticator_added(request: HttpRequest, user: User, authenticator: Authenticator, **kwargs: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        # The user's other sessions were opened without a code.
        expire_sessions(user)
        update_session_auth_hash(request, user)
        _changed(user, Credential.MFA_SET_UP)


@receiver(mfa.authenticator_removed)
def authenticator_removed(user: User, authenticator: Authenticator, **kwargs: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        _changed(user, Credential.MFA_REMOVED)


@receiver(mfa.authenticator_reset)
def codes_generated(user: User, **kwargs: Any) -> None:
    _changed(user, Credential.CODES_GENERATED)


def _changed(user: User, change: Credential) -> None:
    note(user, CredentialsChanged(user=user.username, change=change))


def _refused(request: HttpRequest, user: User, method: str) -> None:
    address = get_adapter().get_client_ip(request)
    note(user, SignInFailed(user=user.username, method=method, address=address), actor=ANONYMOUS)
