"""The lists of reports, and the cards that other pages show to those who may know of them."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from cases.models import Account, Case
from cases.models import Status as CaseStatus
from review.investigations.selectors import cases_in
from review.models import Investigation
from sar.filing.institution import current_institution
from sar.models import Report, Status
from sar.models.report import SENT, WARNING_DAYS
from sar.oversight.exports import export_reports
from sar.reports.deadlines import open_reports, undecided_cases
from sar.reports.matters import cases_with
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
    return _card([case, *Case.objects.filter(id__in=cases_with(case.id))])


def investigation_card(request: UserRequest, investigation: Investigation) -> dict[str, Any] | None:
    cases = list(cases_in(investigation))
    return _card(cases) if cases else None


def _card(cases: list[Case]) -> dict[str, Any]:
    """A report is opened on the first of the cases, and covers them all."""
    ids, newest_first = [case.id for case in cases], Report.objects.order_by("-opened_at")
    own = list(newest_first.covering(ids))
    on_accounts = newest_first.filter(accounts__overlap=[case.account for case in cases])
    covered = {one for report in own if report.status in SENT for one in (report.case, *report.other_cases)}
    uncovered = [case for case in cases if case.id not in covered]
    declined = any(case.status == CaseStatus.DECLINED for case in cases)
    return {
        "case": (uncovered or cases)[0],
        "matter": "investigation" if cases[1:] else "case",
        "reports": own,
        "others": on_accounts.exclude(id__in=[report.id for report in own])[:ON_A_CARD],
        "can_start": bool(uncovered) and not any(report.is_open for report in own),
        "needs_decision": declined and undecided_cases().filter(id__in=ids).exists(),
    }


def customer_card(request: UserRequest, customer: str) -> dict[str, Any] | None:
    cases = Case.objects.filter(customer=customer).values("id")
    accounts = list(Account.objects.filter(customer=customer).values_list("id", flat=True))
    found = Report.objects.filter(Q(case__in=cases) | Q(accounts__overlap=accounts)).order_by("-opened_at")[:PAGE]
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
