"""The dashboard, the list of what people did behind its figures, and the monthly report."""

from django import forms
from django.db.models import F, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from cases.exports.lists import Columns, export_list, log_export, refuse_download
from review.dashboard.figures import Figures
from review.dashboard.monthly import MonthlyReport
from review.dashboard.periods import RECENT_DAYS, Period, PeriodFilter, recent_months
from review.events import Action
from review.models import Act, ActKind
from review.queue.filters import DayField, Filter, choice
from review.queue.selectors import bounded_count
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.db.paging import page_of
from sentry_site.presentation.responses import download, errors_in_words
from sentry_site.presentation.slots import Slot, panels_for, render_panels
from sentry_site.runtime.typesetting import typeset

ORDER = ("-at", "-id")
SELECTIONS = {
    "decisions": ("Decisions", Q(kind=ActKind.DECISION)),
    "queued": ("Decisions from the queue", Q(kind=ActKind.DECISION, queued_at__isnull=False)),
    "late": ("Late decisions", Q(kind=ActKind.DECISION, at__gt=F("due_at"))),
    "overrides": ("Overrides", Q(kind=ActKind.DECISION, disagrees=True)),
    "reopenings": ("Reopenings", Q(kind=ActKind.REOPENING)),
    "samples": ("Blind reviews", Q(kind=ActKind.BLIND_REVIEW)),
    "sample_errors": ("Blind reviews that disagreed", Q(kind=ActKind.BLIND_REVIEW, disagrees=True)),
    "checks": ("Quality checks", Q(kind=ActKind.QUALITY_CHECK)),
    "check_errors": ("Quality checks that disagreed", Q(kind=ActKind.QUALITY_CHECK, disagrees=True)),
}
COLUMNS: Columns = {
    "at": "at",
    "what": lambda act: act.get_kind_display(),
    "reviewer": "reviewer",
    "found": "conclusion",
    "disagreed": "disagrees",
    "reason": "reason",
    "case": "case_id",
    "customer": "case.customer",
    "name": "case.customer_name",
    "account": "case.account",
    "queued_at": "queued_at",
    "due_at": "due_at",
    "late": "late",
}


class ActFilter(Filter):
    show = choice("Show", [(name, label) for name, (label, _) in SELECTIONS.items()], "Everything")
    found = choice("Found", [(action, action.conclusion.capitalize()) for action in Action])
    reviewer = forms.CharField(max_length=150, required=False, widget=forms.TextInput({"size": 12, "data-key": "f"}))
    since = DayField("From")
    until = DayField("To", end=True)

    def acts(self) -> QuerySet[Act]:
        given = self.given(found="action", reviewer="reviewer", since="at__gte", until="at__lt")
        selected = SELECTIONS[self.value("show")][1] if self.value("show") else Q()
        return Act.objects.filter(selected, **given).select_related("case").order_by(*ORDER)


@requires(Permission.VIEW_CASES)
def dashboard(request: UserRequest) -> HttpResponse:
    filters = PeriodFilter(request.GET)
    period, months = filters.period, recent_months()
    usual_month = period if period.is_month else months[1]
    context = {
        "figures": Figures(period),
        "period": period,
        "problem": errors_in_words(filters),
        "recent": [(days, Period.recent(days)) for days in RECENT_DAYS],
        "months": months if usual_month in months else [*months, usual_month],
        "usual_month": usual_month,
        "panels": render_panels(request, Slot.DASHBOARD),
    }
    return render(request, "review/dashboard.html", context)


@requires(Permission.VIEW_CASES)
def decisions(request: UserRequest) -> HttpResponse:
    filters = ActFilter(request.GET)
    acts = filters.acts()
    if request.method == "POST":
        return export_list(request, "decisions", acts, COLUMNS, filters=filters)
    page = page_of(acts, ORDER, request.GET.get("cursor"))
    return render(request, "review/decisions.html", {"filters": filters, "page": page, "count": bounded_count(acts)})


@requires(Permission.VIEW_CASES)
@require_POST
def monthly_report(request: UserRequest) -> HttpResponse:
    filters = PeriodFilter(request.POST)
    if filters.errors:
        return refuse_download(request, errors_in_words(filters))
    period = filters.period
    panels = [
        (panel, panel.render(request, period))
        for panel in panels_for(request, Slot.MONTHLY_REPORT)
        if panel.permission != Permission.VIEW_REPORTS or "without_reports" not in request.POST
    ]
    context = {
        "report": MonthlyReport(period),
        "panels": panels,
        "confidential": any(panel.permission == Permission.VIEW_REPORTS for panel, _ in panels),
        "user": request.user,
    }
    pdf = typeset(render_to_string("review/monthly_report.html", context), "review/monthly_report.css")
    log_export(request, f"the monitoring report for {period}")
    name = f"{period.first:%Y-%m}" if period.is_month else f"{period.first}-to-{period.last}"
    return download(pdf, f"monitoring-report-{name}.pdf", "application/pdf")
