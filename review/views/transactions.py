"""The table of transactions on the case and customer pages, and its export."""

import csv
from io import StringIO
from typing import Any

import msgspec
from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils import timezone

from cases.accounts.api_keys import ACCESS_STREAM
from cases.ledger.loading import current_position
from cases.ledger.rows import CHANNELS
from cases.log.writing import record
from review.actions.guards import ReviewError
from review.casework.activity import Entry, statement
from review.casework.case_file import CaseFile
from review.events import Exported
from review.queue.filters import DayField, Filter, choice
from review.views.case import open_file
from review.views.form_responses import cleaned, posted
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import download
from sentry_site.presentation.spreadsheets import inert
from sentry_site.presentation.wording import plural

PAGE_ROWS = 25
EXPORT_LIMIT = 50_000
MOST_ACCOUNTS = 50


class TransactionFilter(Filter):
    case = forms.UUIDField(required=False, widget=forms.HiddenInput)
    words = forms.CharField(
        label="Party, memo or id", max_length=200, required=False, widget=forms.SearchInput({"size": 16})
    )
    direction = choice("Direction", [("in", "In"), ("out", "Out")], "Both")
    channel = choice("Channel", [(channel, channel) for channel in CHANNELS])
    status = choice("Status", [("completed", "Completed"), ("declined", "Declined")])
    min_amount = forms.DecimalField(label="Amount from", min_value=0, max_digits=38, required=False)
    since = DayField("From")
    until = DayField("To", end=True)

    @property
    def conditions(self) -> dict[str, Any]:
        return self.given(**{name: name for name in self.fields if name != "case"})


def table_context(query: QueryDict, file: CaseFile | None = None) -> dict[str, Any]:
    filters, accounts = TransactionFilter(query, auto_id="transactions-%s"), _accounts(query)
    position = file.position if file else current_position()
    page = statement(accounts, filters.conditions, position=position, size=PAGE_ROWS, cursor=query.get("cursor"))
    return {"filters": filters, "query": query, "accounts": accounts, "page": page, "file": file}


@requires(Permission.VIEW_CASES)
def table(request: UserRequest) -> HttpResponse:
    case_id = TransactionFilter(request.GET).value("case")
    context = table_context(request.GET, open_file(request, case_id) if case_id else None)
    return render(request, "review/transaction_page.html", context)


@requires(Permission.VIEW_CASES)
@posted
def export(request: UserRequest) -> HttpResponse:
    filters, accounts = TransactionFilter(request.POST), _accounts(request.POST)
    cleaned(filters)
    page = statement(accounts, filters.conditions, position=current_position(), size=EXPORT_LIMIT)
    if page.next:
        raise ReviewError(f"An export holds at most {EXPORT_LIMIT:,} transactions. Go back and narrow the filters.")
    out = StringIO()
    writer = csv.writer(out)
    writer.writerow(Entry.__struct_fields__)
    for entry in page.rows:
        cells = msgspec.structs.asdict(entry)
        cells |= {"occurred_at": timezone.localtime(entry.occurred_at).isoformat(), "amount": f"{entry.amount:f}"}
        writer.writerow(inert(cell or "") for cell in cells.values())
    what = f"{plural(len(page.rows), 'transaction')} of {', '.join(accounts)}"
    record(ACCESS_STREAM, Exported(what=what), actor=request.user.actor)
    # The byte-order mark tells a spreadsheet that names are in UTF-8.
    return download(out.getvalue().encode("utf-8-sig"), "transactions.csv", "text/csv; charset=utf-8")


def _accounts(query: QueryDict) -> list[str]:
    accounts = query.getlist("account")
    if len(accounts) > MOST_ACCOUNTS or "\0" in "".join(accounts):
        raise BadRequest(f"Name at most {MOST_ACCOUNTS} accounts.")
    return accounts
