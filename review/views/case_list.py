"""The list of all cases, open or closed."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cases.exports.lists import Columns, export_list
from cases.models import Case, Decision, Status
from review.models import OPEN_NEEDS, Act, ActKind, Need
from review.queue.filters import CaseSearch, DayField, choice
from review.queue.selectors import blind_to, bounded_count
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.db.paging import page_of
from sentry_site.models import User

ORDER = ("-opened_at", "-id")
AUTOMATIC = [Decision.AUTO_APPROVE, Decision.AUTO_DECLINE]
DISAGREEMENTS = {"override": ActKind.DECISION, "sample": ActKind.BLIND_REVIEW, "check": ActKind.QUALITY_CHECK}


class CaseFilter(CaseSearch):
    status = choice("Status", Status.choices)
    decision = choice("Verdict", [*Decision.choices, ("automatic", "Automatic"), ("any", "Has one")])
    waiting = choice("Waiting", [("any", "In the queue"), ("overdue", "Overdue"), ("confirm", "To confirm")])
    dissent = choice(
        "Disagreed",
        [
            ("override", "Overridden"),
            ("sample", "QA disagreed with the panel"),
            ("check", "QA disagreed with a person"),
        ],
    )
    since = DayField("Analysed from")
    until = DayField("Analysed to", end=True)

    def cases(self, user: User) -> QuerySet[Case]:
        cases = Case.objects.filter(self.search(), self._days(), self._waiting()).annotate(blind=blind_to(user))
        by_verdict = self.given(status="status", min_risk="risk__gte", min_amount="amount__gte")
        if self.value("decision") in Decision.values:
            by_verdict["decision"] = self.value("decision")
        elif self.value("decision"):
            cases = cases.filter(decision__in=AUTOMATIC if self.value("decision") == "automatic" else Decision.values)
        if by_verdict:
            # Whether a case passes such a filter would give its verdict away.
            cases = cases.filter(~blind_to(user), **by_verdict)
        if kind := DISAGREEMENTS.get(self.value("dissent")):
            cases = cases.filter(id__in=Act.objects.filter(kind=kind, disagrees=True).values("case"))
        return cases.order_by(*ORDER)

    def _days(self) -> Q:
        """A case belongs to the day of its verdict, as on the dashboard, and until it has one to the day it opened."""
        decided = Q(**self.given(since="decided_at__gte", until="decided_at__lt"))
        pending = Q(decided_at=None, **self.given(since="opened_at__gte"))
        return (decided | pending) & Q(**self.given(until="opened_at__lt")) if decided else Q()

    def _waiting(self) -> Q:
        match self.value("waiting"):
            case "any":
                return Q(item__need__in=OPEN_NEEDS)
            case "overdue":
                return Q(item__need__in=OPEN_NEEDS, item__due_at__lt=timezone.now())
            case "confirm":
                return Q(item__need=Need.CONFIRMATION)
        return Q()


def _unless_blind(read: Callable[[Any], object]) -> Callable[[Any], object]:
    return lambda case: None if case.blind else read(case)


COLUMNS: Columns = {
    "case": "id",
    **{name: name for name in ("alert", "rule", "customer", "customer_name", "account", "transaction")},
    **{name: name for name in ("raised_at", "opened_at")},
    "status": lambda case: "In blind review" if case.blind else case.get_status_display(),
    "verdict": _unless_blind(lambda case: case.get_decision_display()),
    "mandatory_review": _unless_blind(attrgetter("hard_stop")),
    **{name: _unless_blind(attrgetter(name)) for name in ("risk", "amount", "currency", "headline", "closed_at")},
}


@requires(Permission.VIEW_CASES)
def cases(request: UserRequest) -> HttpResponse:
    filters = CaseFilter(request.GET)
    found = filters.cases(request.user)
    if request.method == "POST":
        return export_list(request, "cases", found, COLUMNS, filters=filters)
    page = page_of(found, ORDER, request.GET.get("cursor"))
    count = bounded_count(found) if page.next or "cursor" in request.GET else len(page.rows)
    return render(request, "review/list.html", {"filters": filters, "page": page, "count": count})
