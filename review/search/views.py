"""The page behind the search box: everyone and everything that a name or a reference finds."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from cases.exports.lists import Columns, export_list
from cases.ledger.loading import current_position
from review.casework.activity import NAMED_TRANSACTIONS
from review.queue.filters import Filter
from review.search import parties, transactions
from review.search.cases import investigations_matching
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
    memos = forms.BooleanField(label="Memos too, which is slower", required=False)


@requires(Permission.VIEW_CASES)
def find(request: UserRequest) -> HttpResponse:
    filters = Query(request.GET)
    text = filters.value("q") or ""
    whole = not text or ready_to_search()
    if request.method == "POST":
        found = parties.describe(list(parties.parties_matching(text).order_by(*parties.ORDER)[: MOST_EXPORTED + 1]))
        return export_list(request, "parties", found, COLUMNS, filters=filters, most=MOST_EXPORTED)
    results = _results(request, text) | _payments(text, memos=bool(filters.value("memos"))) if text else {}
    return render(request, "review/search.html", {"filters": filters, "text": text, "whole": whole, **results})


def _results(request: UserRequest, text: str) -> dict[str, Any]:
    page = page_of(parties.parties_matching(text), parties.ORDER, request.GET.get("cursor"), PARTIES_SHOWN)
    latest = ("-opened_at", "-id")
    investigations = investigations_matching(text)
    return {
        "page": page,
        "parties": parties.describe(page.rows),
        "cases": page_of(CaseFilter({"q": text}).cases(request.user), latest, None, OTHERS_SHOWN),
        "investigations": page_of(investigations, latest, None, OTHERS_SHOWN),
        "panels": render_panels(request, Slot.SEARCH, text),
    }


def _payments(text: str, *, memos: bool) -> dict[str, Any]:
    worded = transactions.by_memo(text, PARTIES_SHOWN + 1) if memos else []
    ids = list(dict.fromkeys([*transactions.by_reference(text, PARTIES_SHOWN + 1), *(worded or [])]))
    return {
        "entries": NAMED_TRANSACTIONS.one(current_position(), ids=ids[:PARTIES_SHOWN]).rows if ids else [],
        "more_entries": len(ids) > PARTIES_SHOWN,
        "memos_unread": worded is None,
    }
