from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from cases.admin.events import stream_named
from cases.lifecycle.events import FindingMade
from cases.log.payloads import decode
from cases.log.reading import recorded
from cases.models import Case, Event, LoggedFinding
from sentry_site.admin_site.base import Section
from sentry_site.admin_site.columns import moment_column
from sentry_site.admin_site.paging import LogAdmin


@admin.register(LoggedFinding)
class FindingAdmin(LogAdmin[LoggedFinding]):
    section = Section.AUDIT
    about = "What each specialist said of each case, newest first."
    change_form_template = "admin/review/logged_finding.html"
    list_display = ["when", "case", "finding"]
    fields = ["when", "actor", "case"]
    search_fields = ["stream"]
    search_help_text = "A case's id, or its alert's"

    when = moment_column("at", "When")

    def get_queryset(self, request: HttpRequest) -> QuerySet[LoggedFinding]:
        return super().get_queryset(request).filter(kind=FindingMade.kind)

    def get_search_results(self, request: HttpRequest, rows: QuerySet[LoggedFinding], term: str) -> tuple[Any, bool]:
        return rows.filter(stream__in=stream_named(term)) if term else rows, False

    def row_context(self, request: HttpRequest, row: LoggedFinding) -> dict[str, Any]:
        return {"event": recorded(Event.objects.filter(id=row.id))[0], "title": "Finding"}

    def case(self, row: LoggedFinding) -> str:
        case = Case(id=row.stream_id)
        return format_html('<a href="{}">{}</a>', case.get_absolute_url(), case.reference)

    def finding(self, row: LoggedFinding) -> str:
        return decode(row.kind, row.version, row.payload).describe()
