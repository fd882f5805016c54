"""The lists of reports as CSV: their standing and deadlines, and nothing of their content."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from cases.exports.lists import Columns, export_list
from sar.models import Report
from sentry_site.accounts.access import UserRequest

REPORTS: Columns = {
    "report": "reference",
    "kind": lambda report: report.get_kind_display(),
    "status": lambda report: report.get_status_display(),
    **{name: name for name in ("name", "account", "case", "opened_at", "opened_by", "due_on", "filed_on", "bsa_id")},
}
CASES: Columns = {
    "case": "id",
    **{name: name for name in ("customer_name", "account", "amount", "currency", "closed_at")},
}


def export_reports(request: UserRequest, tab: str, rows: QuerySet[Any]) -> HttpResponse:
    return export_list(request, f"reports ({tab.lower()})", rows, REPORTS if rows.model is Report else CASES)
