"""The lists of reports, and the cards that other pages show to those who may know of them."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cases.models import Case
from cases.models import Status as CaseStatus
from sar.filing.institution import current_institution
from sar.models import Report, Status
from sar.models.report import OPEN, SENT, WARNING_DAYS
from sar.oversight.exports import export_reports
from sar.reports.deadlines import open_reports, undecided_cases
from sar.search.finding import reports_with
from sar.views.access import report_view
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.charts import Columns, column_chart

PAGE = 50
ON_A_CARD = 6
WEEKS = ("Overdue", "This week", "Week 2", "Week 3", "Week 4", "Later")
TABS = {"open": "Open", "undecided": "To decide", "filed": "Filed", "not-filed": "Not filed"}


@report_view(Permission.VIEW_REPORTS, "GET", "HEAD", "POST")
def reports(request: UserRequest) -> HttpResponse:
    closed, institution = Report.objects.order_by("-opened_at", "id"), current_institution()
    lists: dict[str, QuerySet[Any]] = {
        "open": open_reports(),
        "undecided": undecided_cases(),
        "filed": closed.filter(status__in=SENT),
        "not-filed": closed.filter(status=Status.NOT_FILED),
    }
    shown = request.GET["show"] if request.GET.get("show") in lists else "open"
    if words := request.GET.get("q", "").replace("\0", "").strip()[:200]:
        for name, rows in lists.items():
            if rows.model is Report:
                quoted = Q(id__istartswith=words.removeprefix("R-")) | Q(bsa_id=words)
                named = Q(name__icontains=words) | Q(accounts__contains=[words])
                lists[name] = rows.filter(quoted | named | Q(id__in=reports_with(words)))
            else:
                lists[name] = rows.filter(Q(customer_name__icontains=words) | Q(account=words) | Q(alert=words))
    pages = {name: Paginator(rows, PAGE) for name, rows in lists.items()}
    if words and not pages[shown].count and "show" not in request.GET:
        shown = next((name for name in TABS if pages[name].count), shown)
    if request.method == "POST":
        return export_reports(request, TABS[shown], lists[shown])
    page = pages[shown].get_page(request.GET.get("page"))
    context = {
        "tabs": [(name, label, pages[name].count) for name, label in TABS.items()],
        "shown": shown,
        "page": page,
        "words": words,
        "institution": institution,
        "approved": open_reports().filter(status=Status.APPROVED).count(),
    }
    if shown == "undecided":
        days = timedelta(institution.filing_days)
        due = ((case, Report(status=Status.DRAFT, due_on=timezone.localdate(case.closed_at) + days)) for case in page)
        context["cases"] = list(due)
    return render(request, "sar/reports.html", context)


def case_card(request: UserRequest, case: Case) -> dict[str, Any]:
    found = list(Report.objects.filter(Q(case=case.id) | Q(accounts__contains=[case.account])).order_by("-opened_at"))
    own = [report for report in found if report.case == case.id]
    return {
        "case": case,
        "reports": own,
        "others": [report for report in found if report.case != case.id][:ON_A_CARD],
        "can_start": not any(report.status in (*OPEN, *SENT) for report in own),
        "needs_decision": case.status == CaseStatus.DECLINED and undecided_cases().filter(id=case.id).exists(),
    }


def customer_card(request: UserRequest, customer: str) -> dict[str, Any] | None:
    cases = Case.objects.filter(customer=customer).values("id")
    found = Report.objects.filter(case__in=cases).order_by("-opened_at")[:PAGE]
    return {"reports": found} if found else None


def due_card(request: UserRequest, subject: None) -> dict[str, Any]:
    due, today = open_reports(), timezone.localdate()
    weeks = Counter(
        min(max((day - today).days // 7 + 1, 0), len(WEEKS) - 1) for day in due.values_list("due_on", flat=True)
    )
    counts = Columns("Open reports", [weeks[week] for week in range(len(WEEKS))])
    return {
        "chart": weeks
        and column_chart(title="Open reports by deadline", labels=WEEKS, series=[counts], size=(620, 150)),
        "reports": due[:ON_A_CARD],
        "open": due.count(),
        "overdue": due.filter(due_on__lt=today).count(),
        "soon": due.filter(due_on__range=(today, today + timedelta(WARNING_DAYS))).count(),
        "undecided": undecided_cases().count(),
    }
