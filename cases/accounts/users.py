"""Every change that an admin or an operator makes to a user."""

import secrets
from collections.abc import Sequence

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F

from cases.accounts import events
from cases.accounts.api_keys import ACCESS_STREAM, revoke_key
from cases.accounts.events import Change, Credential, CredentialsChanged, note
from cases.accounts.second_person import people_behind
from cases.log.writing import lock_streams
from sentry_site.accounts.passwords import lift_lockout
from sentry_site.accounts.roles import Role
from sentry_site.models import User


@transaction.atomic
def create_user(
    *,
    username: str,
    roles: Sequence[str],
    actor: str,
    name: str = "",
    email: str = "",
    mfa_required: bool = False,
    single_sign_on_only: bool = False,
    temporary: bool = True,
) -> tuple[User, str | None]:
    """The new user and their generated password, which they must replace if it is `temporary`."""
    if single_sign_on_only and not settings.SOCIALACCOUNT_PROVIDERS:
        raise ValidationError("No single sign-on provider is set up, so this user could never sign in.")
    if single_sign_on_only and not email:
        raise ValidationError("Single sign-on finds a user by their email address, so give one.")
    _lock()
    password = None if single_sign_on_only else _new_password()
    user = User(username=username, name=name, email=email, roles=_in_order(roles), mfa_required=mfa_required)
    user.password_is_temporary = temporary and password is not None
    user.set_password(password)
    user.full_clean()
    user.save()
    _make_known(user, actor)
    created = events.UserCreated(user=username, roles=user.roles, name=name, email=email, mfa_required=mfa_required)
    note(user, created, actor=actor)
    return user, password


@transaction.atomic
def change_user(
    *,
    user: User,
    actor: str,
    name: str | None = None,
    email: str | None = None,
    roles: Sequence[str] | None = None,
    mfa_required: bool | None = None,
) -> None:
    """Changes what is given, and leaves the rest."""
    user = _locked(user)
    if roles is not None and Role.COMPLIANCE_ADMIN not in roles:
        _refuse_last_admin(user)
    before = _profile(user)
    roles = None if roles is None else _in_order(roles)
    given = {"name": name, "email": email, "roles": roles, "mfa_required": mfa_required}
    for field, value in given.items():
        if value is not None:
            setattr(user, field, value)
    user.full_clean()
    user.save(update_fields=list(given))
    # Single sign-on lets in whoever has the address.
    if settings.SOCIALACCOUNT_PROVIDERS and user.email not in ("", before["email"]):
        _make_known(user, actor)
    if changes := [Change(field, before[field], now) for field, now in _profile(user).items() if now != before[field]]:
        note(user, events.UserChanged(user=user.username, changes=changes), actor=actor)


@transaction.atomic
def deactivate_user(*, user: User, reason: str, actor: str) -> None:
    """Ends the user's sessions, WebSockets and keys for good: reactivating brings none of them back."""
    user = _locked(user)
    if user.is_active:
        _refuse_last_admin(user)
        User.objects.filter(pk=user.pk).update(is_active=False)
        expire_sessions(user)
        for key in user.api_keys.filter(revoked_at=None):
            revoke_key(key=key, actor=actor)
        note(user, events.UserDeactivated(user=user.username, reason=reason), actor=actor)


@transaction.atomic
def reactivate_user(*, user: User, reason: str, actor: str) -> None:
    _lock()
    if User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
        note(user, events.UserReactivated(user=user.username, reason=reason), actor=actor)


@transaction.atomic
def reset_password(*, user: User, actor: str) -> str:
    """A temporary password, which the user must replace on signing in."""
    user, password = _locked(user), _new_password()
    user.set_password(password)
    user.password_is_temporary = True
    user.save(update_fields=["password", "password_is_temporary"])
    _make_known(user, actor)
    _credentials_changed(user, Credential.PASSWORD_RESET, actor)
    lift_lockout(user)
    return password


@transaction.atomic
def vouch_for(*, user: User, actor: str) -> None:
    """Records that the user alone holds the account. See `cases.accounts.second_person`."""
    user = _locked(user)
    if why := why_not_vouch(user, actor):
        raise ValidationError(why)
    User.objects.filter(pk=user.pk).update(known_to=[])
    _credentials_changed(user, Credential.VOUCHED_FOR, actor)


def why_not_vouch(user: User, actor: str) -> str | None:
    if shared := people_behind(actor) & people_behind(user.actor):
        return (
            f"{min(shared)} has had the means to act as both you and {user}. Another admin must vouch, or the "
            "server's operator."
        )
    if user.password_is_temporary and user.has_usable_password():
        return f"{user} must first replace the temporary password, which somebody else has seen."
    return None


def why_indispensable(user: User) -> str | None:
    admins = User.objects.filter(is_active=True, roles__contains=[Role.COMPLIANCE_ADMIN])
    return "This is the last active compliance admin. Make another one first." if list(admins[:2]) == [user] else None


@transaction.atomic
def remove_password(*, user: User, actor: str) -> None:
    user = _locked(user)
    if not SocialAccount.objects.filter(user=user).exists():
        raise ValidationError(f"{user} has never used single sign-on, and could be left with no way in.")
    user.set_unusable_password()
    user.save(update_fields=["password"])
    _credentials_changed(user, Credential.PASSWORD_REMOVED, actor)


@transaction.atomic
def reset_mfa(*, user: User, actor: str) -> None:
    Authenticator.objects.filter(user=_locked(user)).delete()
    _credentials_changed(user, Credential.MFA_RESET, actor)
    lift_lockout(user)


@transaction.atomic
def unlink_single_sign_on(*, user: User, actor: str) -> None:
    SocialAccount.objects.filter(user=_locked(user)).delete()
    _credentials_changed(user, Credential.SSO_UNLINKED, actor)


@transaction.atomic
def end_sessions(*, user: User, actor: str) -> None:
    _credentials_changed(_locked(user), Credential.SESSIONS_ENDED, actor)


def expire_sessions(user: User) -> None:
    User.objects.filter(pk=user.pk).update(session_epoch=F("session_epoch") + 1)
    user.refresh_from_db(fields=["session_epoch"])


def _credentials_changed(user: User, change: Credential, actor: str) -> None:
    expire_sessions(user)
    note(user, CredentialsChanged(user=user.username, change=change), actor=actor)


def _make_known(user: User, actor: str) -> None:
    user.known_to = sorted({*user.known_to, *people_behind(actor)} - {user.username})
    user.save(update_fields=["known_to"])


def _refuse_last_admin(user: User) -> None:
    if why := why_indispensable(user):
        raise ValidationError(why)


def _lock() -> None:
    """One change at a time, so that two admins cannot each remove the other."""
    lock_streams({ACCESS_STREAM: "access"})


def _locked(user: User) -> User:
    _lock()
    return User.objects.get(pk=user.pk)


def _profile(user: User) -> dict[str, str]:
    two_factor = "required" if user.mfa_required else "optional"
    return {"name": user.name, "email": user.email, "roles": user.role_names, "two-factor": two_factor}


def _in_order(roles: Sequence[str]) -> list[str]:
    return sorted({Role(role).value for role in roles}, key=Role.values.index)


def _new_password() -> str:
    return secrets.token_urlsafe(12)
