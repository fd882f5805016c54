"""The pages of a past import: its result, the lines that it did not store, and its withdrawal."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from msgspec.structs import replace

from cases.exports.lists import Columns, export_list
from cases.importing.events import FileResult
from cases.importing.history import PastImport, lines_of, past_import, past_imports, stored_events
from cases.importing.problems import ImportRefused, write_rejections
from cases.importing.views.wording import reworded, without_advice
from cases.importing.withdrawal import LONGEST_REASON, withdraw_import
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import download

SHOWN_LINES = 20
COLUMNS: Columns = {
    **{name: f"past.{name}" for name in ("number", "at", "actor")},
    **{name: f"file.{name}" for name in ("name", "table", "new", "revised", "repeated", "skipped")},
    "withdrawn": lambda row: row.past.withdrawal is not None,
}


class _ImportedFile(NamedTuple):
    past: PastImport
    file: FileResult


@requires(Permission.IMPORT_DATA)
@require_GET
def result(request: UserRequest, number: int) -> HttpResponse:
    past = _past(number)
    context = {
        "past": past,
        "title": ", ".join(past.names),
        "files": list(map(as_over, past.stored.files)),
        "cases_opened": past.stored.cases_opened,
        "rejections": reworded(lines_of(past, rejected=True, limit=SHOWN_LINES), is_over=True),
        "skipped": sum(file.skipped for file in past.stored.files),
        "left_out": lines_of(past, rejected=False, limit=SHOWN_LINES),
        "longest_reason": LONGEST_REASON,
    }
    return render(request, "cases/importing/imported.html", context)


@requires(Permission.IMPORT_DATA)
@require_GET
def lines(request: UserRequest, number: int) -> HttpResponse:
    is_rejected = "left_out" not in request.GET
    found = reworded(lines_of(_past(number), rejected=is_rejected), is_over=True)
    response: Any = download(
        "\ufeff", "rejected-rows.csv" if is_rejected else "left-out.csv", "text/csv; charset=utf-8"
    )
    write_rejections(found, response)
    return response


@requires(Permission.IMPORT_DATA)
@require_POST
def withdraw(request: UserRequest, number: int) -> HttpResponse:
    past = _past(number)
    try:
        withdrawn = withdraw_import(number, actor=request.user.actor, reason=request.POST.get("reason", ""))
    except ImportRefused as error:
        messages.error(request, str(error))
    else:
        messages.success(request, withdrawn.describe())
    return redirect(past)


@requires(Permission.IMPORT_DATA)
@require_POST
def export(request: UserRequest) -> HttpResponse:
    files = [_ImportedFile(past, file) for past in past_imports(stored_events()) for file in past.stored.files]
    return export_list(request, "imports", files, COLUMNS)


def as_over(file: FileResult) -> FileResult:
    return replace(file, notes=list(map(without_advice, file.notes)))


def _past(number: int) -> PastImport:
    if number >= 2**31 or (past := past_import(number)) is None:
        raise Http404
    return past
