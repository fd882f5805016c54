"""API keys: shown once, stored as a hash, scoped and revocable."""

import secrets
from collections.abc import Sequence
from hashlib import sha256
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from cases.accounts.second_person import people_behind
from cases.log.payloads import Payload, event_kind
from cases.log.writing import record
from cases.models import ApiKey, Scope
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.models import User

ACCESS_STREAM = UUID(int=1)
NEEDS = {
    Scope.SUBMIT: Permission.SUBMIT_ALERTS,
    Scope.READ: Permission.READ_VERDICTS,
    Scope.DECIDE: Permission.DECIDE_CASES,
}


class KeyRefusedError(ValueError):
    pass


@event_kind("access.key_created")
class KeyCreated(Payload, frozen=True, kw_only=True):
    key: str
    scopes: list[str]
    user: str | None = None

    def describe(self) -> str:
        bound = f", as {self.user}" if self.user else ""
        return f"The API key {self.key} was created, to {' and '.join(self.scopes)}{bound}."


@event_kind("access.key_revoked")
class KeyRevoked(Payload, frozen=True, kw_only=True):
    key: str

    def describe(self) -> str:
        return f"The API key {self.key} was revoked."


@transaction.atomic
def create_key(
    *, name: str, actor: str, scopes: Sequence[str] = (Scope.SUBMIT, Scope.READ), user: User | None = None
) -> tuple[ApiKey, str]:
    """The new key and its secret, which cannot be had again."""
    if not 0 < len(name.strip()) <= 100 or not name.isprintable():
        raise KeyRefusedError("A key's name must be 1 to 100 printable characters.")
    if not scopes:
        raise KeyRefusedError("A key needs at least one scope.")
    if Scope.DECIDE in scopes and user is None:
        raise KeyRefusedError("A key that decides must be bound to a reviewer.")
    if user and (beyond := [scope for scope in scopes if not user.can(NEEDS[Scope(scope)])]):
        raise KeyRefusedError(f"The roles of {user.username} do not allow a key to {' or '.join(beyond)}.")
    prefix = f"sd_{secrets.token_hex(4)}"
    secret = f"{prefix}_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        name=name.strip(),
        prefix=prefix,
        digest=_digest(secret),
        scopes=[*scopes],
        user=user,
        known_to=sorted(people_behind(actor)),
    )
    record(
        ACCESS_STREAM, KeyCreated(key=str(key), scopes=key.scopes, user=user.username if user else None), actor=actor
    )
    return key, secret


@transaction.atomic
def revoke_key(*, key: ApiKey, actor: str) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(ACCESS_STREAM, KeyRevoked(key=str(key)), actor=actor)


def find_key(authorization: str) -> ApiKey | None:
    """The live key in an Authorization header."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    # Every API call comes through here, and building this query in the ORM takes longer than running it.
    columns = [field.attname for field in ApiKey._meta.concrete_fields]
    live = f"SELECT {sql.column_list(columns)} FROM cases_apikey WHERE digest = %s AND revoked_at IS NULL"
    keys = (ApiKey.from_db("default", columns, row) for row in sql.execute(live, [_digest(secret)]).fetchall())
    return next((key for key in keys if key.user is None or key.user.is_active), None)


def allows(key: ApiKey, scope: Scope) -> bool:
    """A bound key can never do more than its user can today."""
    return scope in key.scopes and (key.user.can(NEEDS[scope]) if key.user else scope != Scope.DECIDE)


def _digest(secret: str) -> str:
    # A secret of 256 random bits needs no slow hash.
    return sha256(secret.strip().encode()).hexdigest()
