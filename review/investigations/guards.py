"""What every action on an investigation checks first. Investigations are locked before their cases."""

from collections.abc import Sequence
from uuid import UUID

from cases.log.writing import lock_streams
from cases.models import Case
from review.actions.guards import ReviewError, is_waiting, lock_cases, require_free, waiting_item
from review.models import Investigation, Stage
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


def lock_investigations(ids: Sequence[UUID], investigator: User, *stages: Stage) -> list[Investigation]:
    """The investigations as they stand once nobody else can change them. They must be at one of these stages."""
    require(investigator, Permission.DECIDE_CASES)
    if Investigation.objects.filter(id__in=ids).count() < len(set(ids)):
        raise ReviewError("There is no such investigation.")
    lock_streams(dict.fromkeys(ids, "investigation"))
    found = Investigation.objects.in_bulk(ids)
    for investigation in found.values():
        if investigation.stage not in stages:
            raise ReviewError(f"{investigation} is {investigation.get_stage_display().lower()}.")
    return [found[one] for one in ids]


def lock_open(investigation_id: UUID, investigator: User) -> Investigation:
    return lock_investigations([investigation_id], investigator, Stage.OPEN)[0]


def lock_members(investigation: Investigation) -> list[Case]:
    ids = list(investigation.memberships.values_list("case_id", flat=True))
    return lock_cases(ids) if ids else []


def require_unchanged(investigation: Investigation, revision: int | None) -> None:
    """`revision` is the one that the person read, so that they never vouch for what they have not seen."""
    if revision not in (None, investigation.revision):
        raise ReviewError(f"{investigation} has changed since you read it. Read it again.")


def require_unclaimed(cases: Sequence[Case], user: User) -> None:
    for case in filter(is_waiting, cases):
        require_free(waiting_item(case), user)
