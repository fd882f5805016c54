"""Reports in the monthly PDF and in search, for those who may know of them."""

from typing import Any

from django.db.models import Count, F, Q
from django.utils import timezone

from cases.models import Case
from review.dashboard.periods import Period
from review.search.cases import matching, with_id_in
from sar.models import Report, Status
from sar.models.report import OPEN
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.slots import Panel, Slot, add_panel

FOUND_SHOWN = 10


def filing_record(request: UserRequest, period: Period) -> dict[str, Any]:
    filed = Q(filed_on__range=(period.first, period.last))
    # A report is overdue from the day after its deadline.
    day_after = min(timezone.localdate(period.end), timezone.localdate())
    unfiled = Q(status__in=OPEN) | Q(filed_on__gte=day_after, filed_on__gt=period.last)
    return Report.objects.aggregate(
        opened=Count("id", filter=Q(**period.lookups("opened_at"))),
        not_filed=Count("id", filter=Q(status=Status.NOT_FILED, **period.lookups("opened_at"))),
        filed=Count("id", filter=filed),
        on_time=Count("id", filter=filed & Q(filed_on__lte=F("due_on"))),
        late=Count("id", filter=filed & Q(filed_on__gt=F("due_on"))),
        overdue=Count("id", filter=unfiled & Q(due_on__lt=day_after, opened_at__lt=period.end)),
    )


def reports_found(request: UserRequest, text: str) -> dict[str, Any] | None:
    cases = Case.objects.filter(matching(text)).values("id")
    found = Report.objects.filter(with_id_in(text) | Q(bsa_id=text) | Q(case__in=cases)).order_by("-opened_at")
    return {"reports": reports, "named": True} if (reports := found[:FOUND_SHOWN]) else None


for slot, title, template, context in (
    (Slot.MONTHLY_REPORT, "Suspicious activity reports", "sar/oversight/filing_record.html", filing_record),
    (Slot.SEARCH, "Latest reports", "sar/brief_list.html", reports_found),
):
    add_panel(Panel(slot=slot, title=title, template=template, permission=Permission.VIEW_REPORTS, context=context))
