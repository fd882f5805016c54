"""The transactions of the review period, and choosing which of them the report covers."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from sar.reports import revising
from sar.reports.actions import ReportError
from sar.reports.amounts import Reported, reported_rows
from sar.views.access import record_or_404, report_view
from sar.views.report import page_context
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.wording import plural

PAGE = 100


@report_view(Permission.VIEW_REPORTS, "GET", "POST")
def transactions(request: UserRequest, report_id: UUID) -> HttpResponse:
    found, others = record_or_404(report_id, drafted=True), request.GET.get("show") == "others"
    if request.method == "POST":
        ticked = request.POST.getlist("transaction")
        try:
            count = revising.pick_rows(report_id=report_id, transactions=ticked, reported=others, officer=request.user)
        except ReportError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"{'Added' if others else 'Took out'} {plural(count, 'transaction')}.")
        return redirect(request.get_full_path())
    context, reported = page_context(request, found, "transactions"), set(found.transactions)
    left_out = [row for row in found.reviewed_ids if row not in reported]
    rows = reported_rows(left_out, found.scope.position).rows if others else context["document"].rows
    if words := request.GET.get("q", "").strip()[:200]:
        rows = [row for row in rows if words.casefold() in _searched(row)]
    context |= {
        "others": others,
        "left_out": len(left_out),
        "words": words,
        "page": Paginator(rows, PAGE).get_page(request.GET.get("page")),
        "picked": found.picked,
    }
    return render(request, "sar/transactions.html", context)


def _searched(row: Reported) -> str:
    parties = (row.from_account, row.from_name, row.to_account, row.to_name)
    figures = (f"{row.amount:f}", f"{row.amount:,f}", row.day.isoformat())
    return " ".join(filter(None, [row.id, *parties, *figures, row.channel, row.status, row.memo])).casefold()
