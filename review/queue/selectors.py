"""Reading the queue: who may take what, and in which order."""

from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from cases.models import ApiKey, Scope
from review.models import Need, QueueItem
from sentry_site.accounts.roles import GRANTS, Permission
from sentry_site.models import User

ORDERS = {
    "risk": ("-risk", "-size", "due_at", "case_id"),
    "amount": ("-size", "case_id"),
    "due": ("due_at", "case_id"),
}
COUNT_LIMIT = 1_000


def permission_for(need: Need) -> Permission:
    return Permission.SUPERVISE_REVIEW if need in (Need.CONFIRMATION, Need.QUALITY_CHECK) else Permission.DECIDE_CASES


def open_to(user: User, need: Need) -> QuerySet[QueueItem]:
    """The items that this user may act on, claims aside."""
    items = QueueItem.objects.filter(need=need).exclude(barred__contains=[user.username])
    if not user.can(permission_for(need)):
        return items.none()
    if need is not Need.BLIND_REVIEW:
        return items
    # Reports, the admin and the API all show verdicts, so whoever can read those cannot be blind.
    if user.can(Permission.VIEW_REPORTS) or user.can(Permission.VIEW_GOVERNANCE):
        return items.none()
    return items.filter(~Exists(ApiKey.objects.filter(user=user, revoked_at=None, scopes__contains=[Scope.READ])))


def blind_to(user: User, case: str = "pk") -> Exists:
    """For a query of cases: whether this user may yet review the case blind, and so must not see its verdict."""
    return Exists(open_to(user, Need.BLIND_REVIEW).filter(pk=OuterRef(case)))


def is_blind(user: User, case_id: UUID) -> bool:
    return open_to(user, Need.BLIND_REVIEW).filter(pk=case_id).exists()


def claimed() -> Q:
    return Q(claimed_until__gt=timezone.now())


def colleagues_with(permission: Permission) -> QuerySet[User, str]:
    roles = [role for role, granted in GRANTS.items() if permission in granted]
    users = User.objects.filter(is_active=True, roles__overlap=roles)
    return users.order_by("username").values_list("username", flat=True)


def bounded_count(rows: QuerySet[Any]) -> str:
    """A count that costs the same however long the queue is."""
    count = rows.order_by().values("pk")[: COUNT_LIMIT + 1].count()
    return f"{COUNT_LIMIT:,}+" if count > COUNT_LIMIT else f"{count:,}"
