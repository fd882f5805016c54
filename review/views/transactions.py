"""The table of transactions on the case and customer pages, and its export."""

import json
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from cases.exports.lists import export_list
from cases.ledger.loading import current_position
from cases.ledger.rows import CHANNELS, STATUSES
from review.casework.activity import Entry, statement
from review.models import Investigation, Stage
from review.queue.filters import DayField, Filter, choice
from review.views.case import open_file
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

PAGE_ROWS = 25
EXPORT_LIMIT = 50_000
MOST_ACCOUNTS = 50


class TransactionFilter(Filter):
    case = forms.UUIDField(required=False, widget=forms.HiddenInput)
    investigation = forms.UUIDField(required=False, widget=forms.HiddenInput)
    words = forms.CharField(
        label="Party, memo or id", max_length=200, required=False, widget=forms.SearchInput({"size": 16})
    )
    direction = choice("Direction", [("in", "In"), ("out", "Out")], "Both")
    channel = choice("Channel", [(channel, channel) for channel in CHANNELS])
    status = choice("Status", [(status, status.capitalize()) for status in STATUSES])
    min_amount = forms.DecimalField(label="Amount from", min_value=0, max_digits=38, required=False)
    since = DayField("From")
    until = DayField("To", end=True)

    @property
    def conditions(self) -> dict[str, Any]:
        return self.given(**{name: name for name in self.fields if name not in ("case", "investigation")})


def table_context(query: QueryDict, subject: dict[str, Any] | None = None) -> dict[str, Any]:
    """`subject` is what `subject_of` returns. Without it, the query names the accounts."""
    filters, subject = TransactionFilter(query, auto_id="transactions-%s"), subject or {"accounts": _accounts(query)}
    position, cursor = current_position(), query.get("cursor")
    page = statement(subject["accounts"], filters.conditions, position=position, size=PAGE_ROWS, cursor=cursor)
    return subject | {"filters": filters, "query": query, "page": page}


def subject_of(request: UserRequest, query: QueryDict) -> dict[str, Any]:
    """Whose transactions are asked for: a case's customer's, an investigation's parties', or some accounts'."""
    filters = TransactionFilter(query)
    if case_id := filters.value("case"):
        file = open_file(request, case_id)
        return {"accounts": file.accounts, "file": file}
    if investigation_id := filters.value("investigation"):
        return investigation_subject(request, get_object_or_404(Investigation, id=investigation_id))
    return {"accounts": _accounts(query)}


def investigation_subject(request: UserRequest, investigation: Investigation) -> dict[str, Any]:
    """With what a row needs to be added to the investigation, or removed."""
    return {
        "accounts": [account for party in investigation.parties for account in party.accounts],
        "investigation": investigation,
        "held": set(investigation.transactions),
        "editable": investigation.stage == Stage.OPEN and request.user.can(Permission.DECIDE_CASES),
    }


@requires(Permission.VIEW_CASES)
def table(request: UserRequest) -> HttpResponse:
    context = table_context(request.GET, subject_of(request, request.GET))
    return render(request, "review/transaction_page.html", context)


@requires(Permission.VIEW_CASES)
@require_POST
def export(request: UserRequest) -> HttpResponse:
    filters, accounts = TransactionFilter(request.POST), subject_of(request, request.POST)["accounts"]
    rows = statement(accounts, filters.conditions, position=current_position(), size=EXPORT_LIMIT + 1).rows
    columns: dict[str, Any] = {name: name for name in Entry.__struct_fields__}
    columns["attributes"] = lambda entry: json.dumps(entry.attributes, ensure_ascii=False) if entry.attributes else None
    return export_list(request, "transactions", rows, columns, filters=filters, most=EXPORT_LIMIT)


def _accounts(query: QueryDict) -> list[str]:
    accounts = query.getlist("account")
    if len(accounts) > MOST_ACCOUNTS or "\0" in "".join(accounts):
        raise BadRequest(f"Name at most {MOST_ACCOUNTS} accounts.")
    return accounts
