"""Any list as a CSV file. A POST to the list's own URL asks for it, so the file has the filters that the page had."""

import csv
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from io import StringIO
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import slugify

from cases.accounts.api_keys import ACCESS_STREAM
from cases.exports.events import Exported
from cases.ledger.cards import mask_cards
from cases.log.writing import record
from sentry_site.accounts.access import UserRequest
from sentry_site.presentation.responses import download, errors_in_words
from sentry_site.presentation.spreadsheets import inert
from sentry_site.presentation.wording import plural

MOST_ROWS = 250_000
LOGGED_CHARACTERS = 2_000

# For each heading, the path of a row's attribute, or a function of the row.
Columns = Mapping[str, str | Callable[[Any], object]]


def export_list(
    request: UserRequest,
    name: str,
    rows: QuerySet[Any] | Sequence[Any],
    columns: Columns,
    *,
    filters: BaseForm | None = None,
    most: int = MOST_ROWS,
) -> HttpResponse:
    """The whole list, or a refusal: a file that is cut short, or ignores a filter, would pass for what was asked."""
    if filters is not None and filters.errors:
        return refuse_download(request, errors_in_words(filters))
    count = rows.order_by()[: most + 1].count() if isinstance(rows, QuerySet) else len(rows)
    if count > most:
        return refuse_download(request, f"An export holds at most {most:,} rows. Narrow the filters.")
    readers = [attrgetter(column) if isinstance(column, str) else column for column in columns.values()]
    out, written = StringIO(), 0
    # With every cell quoted, a spreadsheet that also splits at semicolons finds no formula after one.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    for row in rows.iterator(2_000) if isinstance(rows, QuerySet) else rows:
        writer.writerow([_cell(read(row)) for read in readers])
        written += 1
    log_export(request, f"{plural(written, 'row')} of {name}{_filters_in_words(request)}")
    # The byte-order mark tells a spreadsheet that names are in UTF-8.
    return download(out.getvalue().encode("utf-8-sig"), f"{slugify(name)}.csv", "text/csv; charset=utf-8")


def log_export(request: UserRequest, what: str) -> None:
    record(ACCESS_STREAM, Exported(what=what), actor=request.user.actor)


def refuse_download(request: UserRequest, why: str) -> HttpResponse:
    """static/site/downloads.js asks for the reason alone, and shows it on the page that the user is on."""
    if "X-Download" in request.headers:
        return HttpResponse(why, status=409, content_type="text/plain; charset=utf-8")
    return render(request, "parts/not_exported.html", {"why": why}, status=409)


def _filters_in_words(request: UserRequest) -> str:
    given = [
        f"{name} {', '.join(values)}"
        for query in (request.GET, request.POST)
        for name, values in query.lists()
        if any(values) and name != "csrfmiddlewaretoken"
    ]
    return f" ({mask_cards('; '.join(given))[:LOGGED_CHARACTERS]})".replace("\0", "") if given else ""


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case Decimal():
            return f"{value:f}"
        case int() | float():
            return str(value)
        case datetime():
            return value.astimezone(timezone.get_default_timezone()).isoformat()
        case list() | tuple():
            return inert("|".join(map(str, value)))
    return inert(str(value))
