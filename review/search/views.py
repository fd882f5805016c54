"""The page behind the search box: everyone and everything that a name or a reference finds."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from cases.exports.lists import Columns, export_list
from cases.ledger.loading import current_position
from review.casework.activity import NAMED_TRANSACTIONS
from review.queue.filters import Filter
from review.search import parties
from review.search.cases import investigations_matching, transactions_matching
from review.search.indexing import ready_to_search
from review.views.case_list import CaseFilter
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.db.paging import page_of
from sentry_site.presentation.slots import Slot, render_panels

PARTIES_SHOWN, OTHERS_SHOWN = 20, 10
MOST_EXPORTED = 50_000
COLUMNS: Columns = {name: name for name in ("name", "standing", "customer", "account", "born_on", "place", "found_by")}


class Query(Filter):
    q = forms.CharField(
        label="Name or reference",
        max_length=200,
        required=False,
        widget=forms.SearchInput({"size": 32, "data-key": "f"}),
    )


@requires(Permission.VIEW_CASES)
def find(request: UserRequest) -> HttpResponse:
    filters = Query(request.GET)
    text = filters.value("q") or ""
    whole = not text or ready_to_search()
    if request.method == "POST":
        found = parties.describe(list(parties.parties_matching(text).order_by(*parties.ORDER)[: MOST_EXPORTED + 1]))
        return export_list(request, "parties", found, COLUMNS, filters=filters, most=MOST_EXPORTED)
    results = _results(request, text) if text else {}
    return render(request, "review/search.html", {"filters": filters, "text": text, "whole": whole, **results})


def _results(request: UserRequest, text: str) -> dict[str, Any]:
    page = page_of(parties.parties_matching(text), parties.ORDER, request.GET.get("cursor"), PARTIES_SHOWN)
    latest = ("-opened_at", "-id")
    payments = list(
        transactions_matching(text).order_by("-occurred_at").values_list("id", flat=True)[: PARTIES_SHOWN + 1]
    )
    investigations = investigations_matching(text)
    return {
        "page": page,
        "parties": parties.describe(page.rows),
        "cases": page_of(CaseFilter({"q": text}).cases(request.user), latest, None, OTHERS_SHOWN),
        "investigations": page_of(investigations, latest, None, OTHERS_SHOWN),
        "entries": NAMED_TRANSACTIONS.one(current_position(), ids=payments[:PARTIES_SHOWN]).rows if payments else [],
        "more_entries": len(payments) > PARTIES_SHOWN,
        "panels": render_panels(request, Slot.SEARCH, text),
    }
