"""A person confirms each party's role."""

from uuid import UUID

import msgspec
from django.db import transaction

from cases.ledger.rows import Role
from cases.log.writing import record
from review.actions.guards import ReviewError
from review.investigations.events import RolesConfirmed
from review.investigations.guards import lock_open, require_unchanged
from sentry_site.models import User


@transaction.atomic
def set_role(
    *,
    investigation_id: UUID,
    party: str,
    role: Role,
    investigator: User,
    seen: str | None = None,
    actor: str | None = None,
) -> None:
    """`seen` is the role that the person saw, empty for none, so that they undo no colleague's change unawares."""
    investigation = lock_open(investigation_id, investigator)
    if (held := next((one for one in investigation.parties if one.key == party), None)) is None:
        raise ReviewError(f"{investigation} has no such party.")
    if held.confirmed and held.role == role:
        return
    if held.confirmed and seen not in (None, held.role):
        raise ReviewError(f"A colleague has just confirmed {held.name} as {held.role}. Look again.")
    confirmed = RolesConfirmed(parties=[msgspec.structs.replace(held, role=role, confirmed=True)])
    record(investigation_id, confirmed, actor=actor or investigator.actor)


@transaction.atomic
def set_missing_roles(*, investigation_id: UUID, role: Role, investigator: User, revision: int | None = None) -> None:
    """Gives one role to every party who has none, not even a proposed one."""
    investigation = lock_open(investigation_id, investigator)
    if missing := [party for party in investigation.parties if party.role is None]:
        require_unchanged(investigation, revision)
        parties = [msgspec.structs.replace(party, role=role, confirmed=True) for party in missing]
        record(investigation_id, RolesConfirmed(parties=parties), actor=investigator.actor)


@transaction.atomic
def confirm_roles(
    *, investigation_id: UUID, investigator: User, revision: int | None = None, actor: str | None = None
) -> None:
    """Confirms every role that is proposed."""
    investigation = lock_open(investigation_id, investigator)
    if proposed := [party for party in investigation.parties if party.role and not party.confirmed]:
        require_unchanged(investigation, revision)
        confirmed = RolesConfirmed(parties=[msgspec.structs.replace(party, confirmed=True) for party in proposed])
        record(investigation_id, confirmed, actor=actor or investigator.actor)
