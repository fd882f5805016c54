"""The table of transactions on the case and customer pages, and its export."""

from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST

from cases.exports.lists import export_list
from cases.ledger.loading import current_position
from cases.ledger.rows import CHANNELS
from review.casework.activity import Entry, statement
from review.casework.case_file import CaseFile
from review.queue.filters import DayField, Filter, choice
from review.views.case import open_file
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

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
@require_POST
def export(request: UserRequest) -> HttpResponse:
    filters, accounts = TransactionFilter(request.POST), _accounts(request.POST)
    rows = statement(accounts, filters.conditions, position=current_position(), size=EXPORT_LIMIT + 1).rows
    columns = {name: name for name in Entry.__struct_fields__}
    return export_list(request, "transactions", rows, columns, filters=filters, most=EXPORT_LIMIT)


def _accounts(query: QueryDict) -> list[str]:
    accounts = query.getlist("account")
    if len(accounts) > MOST_ACCOUNTS or "\0" in "".join(accounts):
        raise BadRequest(f"Name at most {MOST_ACCOUNTS} accounts.")
    return accounts
