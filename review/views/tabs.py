"""The tabs under a case's findings."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from agents.evidence.identity import PROFILE
from cases.log.payloads import decode
from cases.models import Case, Event
from review.audit.export import public_key
from review.casework.activity import activity_charts
from review.casework.case_file import CaseFile
from review.casework.listing import listing_of
from review.casework.neighbourhood import Neighbourhood, neighbourhood_of
from review.casework.precedents import precedents_of
from review.queue.filters import Filter
from review.search.cases import cases_of
from review.views.case import file_of, open_file
from review.views.transactions import table_context
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.graphs import Node, draw_network
from sentry_site.presentation.slots import Panel, Slot, add_panel

CASES_SHOWN = 25


class NetworkFilter(Filter):
    days = forms.TypedChoiceField(
        label="Before the alert", choices=[(n, f"{n} days") for n in (30, 7, 90, 180)], coerce=int, required=False
    )
    cards = forms.BooleanField(label="Card payments", required=False)
    named = forms.BooleanField(
        label="Names",
        required=False,
        widget=forms.CheckboxInput({"data-key": "i", "data-key-label": "Show who is who"}),
    )
    unfold = forms.BooleanField(label="Every account", required=False)

    def neighbourhood(self, file: CaseFile) -> Neighbourhood:
        return neighbourhood_of(file, days=self.value("days") or 30, cards=bool(self.value("cards")))


def _activity(request: UserRequest, case: Case) -> dict[str, Any]:
    file = file_of(case)
    query: dict[str, Any] = {"case": case.id, "until": timezone.localdate(file.as_of)}
    return {
        "charts": activity_charts(file.accounts, case.raised_at, position=file.position, mark="Alert"),
        **table_context(QueryDict(urlencode(query)), {"accounts": file.accounts, "file": file}),
    }


def _network(request: UserRequest, case: Case) -> dict[str, Any]:
    file = file_of(case)
    chosen, alerted = request.GET if "days" in request.GET else None, file.transaction
    filters = NetworkFilter(chosen or {"days": 30, "cards": bool(alerted and alerted.channel == "card")})
    given, url = filters.given(days="days", cards="cards"), reverse("review:node", args=[case.id])
    around = filters.neighbourhood(file)
    marked = [*filter(None, (alerted.from_account, alerted.to_account))] if alerted else []
    captions = dict.fromkeys(marked, "In the alert") | dict.fromkeys(file.accounts, "Same customer")
    network = around.network(
        centre=file.accounts,
        captions=captions | {case.account: "Customer"},
        marked=marked,
        named=bool(filters.value("named")),
    )
    graph = draw_network(
        network,
        column_limit=None if filters.value("unfold") else 10,
        link=lambda node: f"{url}?{urlencode(node._asdict() | given)}",
    )
    return {"graph": graph, "graph_centre": "Customer", "filters": filters, "left_out": around.flows_left_out}


@requires(Permission.VIEW_CASES)
def node(request: UserRequest, case_id: UUID) -> HttpResponse:
    file = open_file(request, case_id)
    around = NetworkFilter(request.GET).neighbourhood(file)
    return render(request, "review/node.html", node_context(request, around, file.accounts) | {"file": file})


def node_in(request: UserRequest) -> Node:
    return Node(*(request.GET.get(name, "").replace("\0", "") for name in Node._fields))


def node_context(request: UserRequest, around: Neighbourhood, own: Sequence[str]) -> dict[str, Any]:
    """The rows behind one node of a graph. In and out are the node's own, or for cash, those of the `own` accounts."""
    chosen = node_in(request)
    sides = [chosen.key] if chosen.kind == "account" else own
    listing = listing_of(around.rows_of(chosen), accounts=sides, position=around.position, page=request.GET.get("page"))
    context: dict[str, Any] = {"node": chosen, "sharers": around.sharers_of(chosen), "listing": listing}
    if chosen.kind == "account":
        context["profile"] = PROFILE.one(around.position, account=chosen.key, as_of=timezone.now()).rows[0]
    return context


def _precedents(request: UserRequest, case: Case) -> dict[str, Any]:
    return {"precedents": precedents_of(file_of(case))}


def _other_cases(request: UserRequest, case: Case) -> dict[str, Any]:
    file = file_of(case)
    others = cases_of(request.user, file.profile.customer, file.accounts).exclude(id=case.id)
    return {
        "file": file,
        "cases": others[:CASES_SHOWN],
        "limit": CASES_SHOWN,
        "search": file.profile.customer or case.account,
    }


def _trail(request: UserRequest, case: Case) -> dict[str, Any]:
    events = Event.objects.filter(stream_id=case.id).order_by("sequence")
    return {
        "case": case,
        "events": [(event, decode(event.kind, event.version, event.payload), event.hash.hex()) for event in events],
        "public_key": public_key(),
    }


def add_tabs() -> None:
    tabs = [
        ("Activity", "activity", _activity, True),
        ("Network", "network", _network, True),
        ("Similar cases", "precedents", _precedents, False),
        ("Other cases", "other_cases", _other_cases, True),
        ("Audit trail", "trail", _trail, False),
    ]
    for order, (title, template, context, while_blind) in enumerate(tabs):
        add_panel(
            Panel(
                slot=Slot.CASE_TAB,
                title=title,
                template=f"review/tabs/{template}.html",
                permission=Permission.VIEW_CASES,
                context=context,
                order=order,
                while_blind=while_blind,
            )
        )
