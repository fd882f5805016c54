"""What the log says about users. Each user has a stream."""

from enum import StrEnum
from uuid import UUID, uuid5

import msgspec

from cases.accounts.api_keys import ACCESS_STREAM
from cases.log.payloads import Payload, event_kind
from cases.log.writing import record
from sentry_site.models import User


def stream_of(user: User) -> UUID:
    return uuid5(ACCESS_STREAM, user.username)


def note(user: User, payload: Payload, *, actor: str | None = None) -> None:
    record(stream_of(user), payload, actor=actor or user.actor)


class Change(msgspec.Struct, frozen=True):
    field: str
    before: str
    after: str


class Credential(StrEnum):
    PASSWORD_CHANGED = "password_changed"
    PASSWORD_RESET = "password_reset"
    PASSWORD_REMOVED = "password_removed"
    MFA_SET_UP = "mfa_set_up"
    MFA_REMOVED = "mfa_removed"
    MFA_RESET = "mfa_reset"
    CODES_GENERATED = "codes_generated"
    SSO_LINKED = "sso_linked"
    SSO_UNLINKED = "sso_unlinked"
    SESSIONS_ENDED = "sessions_ended"
    VOUCHED_FOR = "vouched_for"


SENTENCES = {
    Credential.PASSWORD_CHANGED: "{} changed their password.",
    Credential.PASSWORD_RESET: "{} was given a temporary password.",
    Credential.PASSWORD_REMOVED: "{} can now sign in by single sign-on alone.",
    Credential.MFA_SET_UP: "{} set up an authenticator app.",
    Credential.MFA_REMOVED: "{} removed their authenticator app.",
    Credential.MFA_RESET: "The authenticator app and recovery codes of {} were removed.",
    Credential.CODES_GENERATED: "{} made new recovery codes.",
    Credential.SSO_LINKED: "{} was linked to an identity at the single sign-on provider.",
    Credential.SSO_UNLINKED: "{} was unlinked from the single sign-on provider.",
    Credential.SESSIONS_ENDED: "{} was signed out everywhere.",
    Credential.VOUCHED_FOR: "{} was vouched for, as the only one who holds the account.",
}


@event_kind("access.user_created")
class UserCreated(Payload, frozen=True, kw_only=True):
    user: str
    roles: list[str]
    name: str
    email: str
    mfa_required: bool

    def describe(self) -> str:
        return f"The user {self.user} was created, as {' and '.join(self.roles).replace('_', ' ') or 'nothing yet'}."


@event_kind("access.user_changed")
class UserChanged(Payload, frozen=True, kw_only=True):
    user: str
    changes: list[Change]

    def describe(self) -> str:
        changes = "; ".join(f"{c.field} from {c.before or 'none'} to {c.after or 'none'}" for c in self.changes)
        return f"The user {self.user} was changed: {changes}."


@event_kind("access.user_deactivated")
class UserDeactivated(Payload, frozen=True, kw_only=True):
    user: str
    reason: str

    def describe(self) -> str:
        return f"The user {self.user} was deactivated: {self.reason}"


@event_kind("access.user_reactivated")
class UserReactivated(Payload, frozen=True, kw_only=True):
    user: str
    reason: str

    def describe(self) -> str:
        return f"The user {self.user} was reactivated: {self.reason}"


@event_kind("access.credentials_changed")
class CredentialsChanged(Payload, frozen=True, kw_only=True):
    user: str
    change: Credential

    def describe(self) -> str:
        return SENTENCES[self.change].format(self.user)


@event_kind("access.signed_in")
class SignedIn(Payload, frozen=True, kw_only=True):
    user: str
    methods: list[str]
    address: str

    def describe(self) -> str:
        return f"{self.user} signed in from {self.address}, by {' and '.join(self.methods)}."


@event_kind("access.sign_in_failed")
class SignInFailed(Payload, frozen=True, kw_only=True):
    user: str
    method: str
    address: str

    def describe(self) -> str:
        return f"A {self.method} given for {self.user} from {self.address} was refused."


@event_kind("access.signed_out")
class SignedOut(Payload, frozen=True, kw_only=True):
    user: str

    def describe(self) -> str:
        return f"{self.user} signed out."
