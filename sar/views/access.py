"""What every report page has in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from sar.models import Report
from sar.reports.actions import ReportError
from sar.reports.record import ReportRecord, read_report
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import errors_in_words

View = Callable[..., HttpResponseBase]


def report_view(permission: Permission, *methods: str) -> Callable[[View], View]:
    """The permission is checked before anything is looked up, so a refusal never shows whether a report exists."""

    def decorate(view: View) -> View:
        @wraps(view)
        def refusing(request: UserRequest, **arguments: Any) -> HttpResponseBase:
            try:
                return view(request, **arguments)
            except ReportError as error:
                # A fragment's failure leaves the page, and whatever was typed into it, as it is.
                if request.headers.get("HX-Request"):
                    return HttpResponse(str(error), status=409, content_type="text/plain")
                messages.error(request, str(error))
                report_id = arguments.get("report_id")
                return redirect("sar:report", report_id) if report_id else redirect("sar:reports")

        return requires(permission)(never_cache(require_http_methods(methods or ["GET", "HEAD"])(refusing)))

    return decorate


def record_or_404(report_id: UUID, *, drafted: bool = False) -> ReportRecord:
    found = read_report(get_object_or_404(Report, id=report_id).id)
    if drafted and not found.drafted:
        raise Http404
    return found


def valid(form: Form) -> dict[str, Any]:
    if not form.is_valid():
        raise ReportError(errors_in_words(form))
    return form.cleaned_data
