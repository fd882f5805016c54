"""The list of investigations, an investigation's page, and what it loads."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from agents.catalogue.typology import typologies, typology_title
from cases.exports.lists import Columns, export_list
from cases.ledger.rows import Role
from cases.log.reading import recorded
from cases.models import Event, Status
from review.actions.guards import item_of
from review.actions.notes import ATTACHMENT_LIMIT_MB, content_of
from review.audit.export import public_key
from review.casework.notes import note_page
from review.events import Action
from review.investigations import events
from review.investigations.investigation_file import InvestigationFile
from review.investigations.parties import by_account
from review.investigations.proposed_roles import contents_of
from review.investigations.related import related_to
from review.investigations.selectors import current, streams_of
from review.models import Investigation, Membership, Need, Stage
from review.queue.filters import Filter, choice
from review.queue.selectors import colleagues_with
from review.search.cases import investigations_matching
from review.views.case import open_file
from review.views.form_responses import refusable
from review.views.tabs import node_context
from review.views.transactions import investigation_subject, table_context
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.db.paging import page_of
from sentry_site.presentation.graphs import draw_network
from sentry_site.presentation.responses import download
from sentry_site.presentation.slots import Slot, render_panels

ORDER = ("-opened_at", "-id")
CASES_ON_A_PAGE = 50
MOST_EXPANDED = 20
COLUMNS: Columns = {
    "investigation": "id",
    "title": "title",
    "typology": lambda one: one.typology and typology_title(one.typology),
    "cases": lambda one: one.cases or 0,
    "parties": "party_keys",
    "with": "owner",
    "status": lambda one: one.get_stage_display(),
    "decision": lambda one: Action(one.action).conclusion if one.stage == Stage.CLOSED else None,
    **{name: name for name in ("reason", "opened_at", "closed_at")},
}


class InvestigationFilter(Filter):
    q = forms.CharField(
        label="Search", max_length=200, required=False, widget=forms.SearchInput({"size": 27, "data-key": "f"})
    )
    stage = choice("Status", [one for one in Stage.choices if one[0] != Stage.MERGED])
    action = choice("Decision", [(action.value, action.conclusion.capitalize()) for action in Action])
    mine = forms.BooleanField(required=False)

    def investigations(self, username: str) -> QuerySet[Investigation]:
        found = investigations_matching(text) if (text := self.value("q")) else Investigation.objects.all()
        found = found.exclude(stage=Stage.MERGED).filter(**self.given(stage="stage", action="action"))
        return found.filter(Q(owner=username) if self.value("mine") else Q())


@requires(Permission.VIEW_CASES)
def investigations(request: UserRequest) -> HttpResponse:
    filters = InvestigationFilter(request.GET)
    members = Membership.objects.filter(investigation=OuterRef("id")).values("investigation")
    rows = filters.investigations(request.user.username).defer("transactions", "stored_parties")
    rows = rows.annotate(cases=Subquery(members.annotate(count=Count("*")).values("count")))
    if request.method == "POST":
        return export_list(request, "investigations", rows.order_by(*ORDER), COLUMNS, filters=filters)
    context = {"filters": filters, "page": page_of(rows, ORDER, request.GET.get("cursor"))}
    return render(request, "review/investigations.html", context)


@requires(Permission.VIEW_CASES)
def page(request: UserRequest, investigation_id: UUID) -> HttpResponseBase:
    file, user = open_matter(investigation_id), request.user
    investigation = file.investigation
    if investigation.merged_into and "HX-Request" not in request.headers:
        return redirect(current(investigation_id))
    proposer = file.judged.payload.reviewer if file.judged else None
    context = _context(request, file) | {
        "cases": Paginator(file.cases, CASES_ON_A_PAGE).get_page(request.GET.get("page")),
        "closing": {case.id for case in file.to_close} if investigation.stage != Stage.CLOSED else set(),
        "others": sorted(file.holders - {user.username}),
        "may_confirm": user.can(Permission.SUPERVISE_REVIEW) and user.username != proposer,
        "roles": list(Role),
        "typologies": sorted(typologies().values(), key=lambda one: one.title),
        "colleagues": colleagues_with(Permission.DECIDE_CASES),
        "notes": note_page(streams_of(investigation), None),
        "attachment_limit": ATTACHMENT_LIMIT_MB,
        "panels": render_panels(request, Slot.INVESTIGATION_SIDE, investigation),
    }
    return render(request, "review/investigation.html", context)


@requires(Permission.VIEW_CASES)
def network(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    file, expanded = open_matter(investigation_id), expanded_in(request)
    context = _context(request, file) | {"expanded": expanded, "unfold": "unfold" in request.GET}
    if file.accounts:
        around, url = file.neighbourhood(expanded), reverse("review:investigation-node", args=[investigation_id])
        parties = {account: party for party in file.parties for account in party.accounts}
        roles = {
            account: party.role.label + ("" if party.confirmed else "?") if party.role else "No role yet"
            for account, party in parties.items()
        }
        drawn = around.network(centre=file.centre or file.accounts, captions={}, marked=parties, named=True)
        context["left_out"], context["graph_centre"] = around.flows_left_out, "Has a case here"
        context["graph"] = draw_network(
            replace(drawn, captions={**drawn.captions, **roles}),
            column_limit=None if "unfold" in request.GET else 10,
            link=lambda node: f"{url}?{urlencode(node._asdict() | {'expand': expanded}, doseq=True)}",
        )
    return render(request, "review/investigation/network.html", context)


@requires(Permission.VIEW_CASES)
def node(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    file, expanded = open_matter(investigation_id), expanded_in(request)
    context = _context(request, file) | node_context(request, file.neighbourhood(expanded), file.centre)
    context["accounts"] = [context["node"].key]
    chosen, listing = context["node"], context["listing"]
    context["not_held"] = [one for one in listing.ids if one not in context["held"]] if listing else []
    if chosen.kind == "account":
        context["party"] = by_account(file.parties).get(chosen.key)
        if chosen.key not in expanded:
            context["expanding"] = urlencode({"expand": [*expanded, chosen.key][-MOST_EXPANDED:]}, doseq=True)
    return render(request, "review/investigation/node.html", context)


@requires(Permission.VIEW_CASES)
def timeline(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    file = open_matter(investigation_id)
    shown, moments = file.timeline(request.GET.get("page"))
    context = _context(request, file) | {"page": shown, "moments": moments, "accounts": file.centre}
    return render(request, "review/investigation/timeline.html", context)


@requires(Permission.VIEW_CASES)
def activity(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    file = open_matter(investigation_id)
    query = QueryDict(urlencode({"investigation": str(investigation_id)}))
    return render(request, "review/tabs/activity.html", table_context(query, _context(request, file)))


@requires(Permission.VIEW_CASES)
def history(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    investigation = open_matter(investigation_id).investigation
    told = Event.objects.filter(stream_id__in=[investigation.id, *investigation.absorbed]).order_by("-id")
    shown: Any = Paginator(told, CASES_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {"investigation": investigation, "page": shown, "events": recorded(shown.object_list)}
    return render(request, "review/investigation/history.html", context | {"public_key": public_key()})


@requires(Permission.VIEW_CASES)
def notes(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    investigation = open_matter(investigation_id).investigation
    context = {"investigation": investigation, "notes": note_page(streams_of(investigation), request.GET.get("page"))}
    return render(request, "review/notes_page.html", context)


@requires(Permission.VIEW_CASES)
@refusable
def attachment(request: UserRequest, investigation_id: UUID, sequence: int) -> HttpResponse:
    for event in open_matter(investigation_id).events:
        if event.sequence == sequence and isinstance(event.payload, events.FileAttached):
            return download(content_of(event.payload), event.payload.name)
    raise Http404


@requires(Permission.VIEW_CASES)
def related(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    file = open_matter(investigation_id)
    context = _context(request, file)
    if context["editable"]:
        context["related"] = related_to(file.cases, file.parties, file.investigation.transactions, file.investigation)
    return render(request, "review/investigation/related.html", context)


@requires(Permission.VIEW_CASES)
def related_to_case(request: UserRequest, case_id: UUID) -> HttpResponse:
    """A case's investigation, or else the one that is proposed for it."""
    file = open_file(request, case_id)
    if file.blind:
        raise Http404
    case, item = file.case, item_of(file.case)
    context: dict[str, Any] = {"case": case, "investigation": file.investigation}
    gatherable = case.status != Status.PENDING and not (item and item.need in (Need.BLIND_REVIEW, Need.CONFIRMATION))
    if file.investigation is None and gatherable and request.user.can(Permission.DECIDE_CASES):
        contents = contents_of([case])
        context["related"] = related_to([case], contents.parties, contents.transactions)
    return render(request, "review/case/related.html", context)


def open_matter(investigation_id: UUID) -> InvestigationFile:
    return InvestigationFile(get_object_or_404(Investigation, id=investigation_id))


def _context(request: UserRequest, file: InvestigationFile) -> dict[str, Any]:
    return {"matter": file} | investigation_subject(request, file.investigation)


def expanded_in(request: UserRequest) -> list[str]:
    accounts = request.GET.getlist("expand")
    if len(accounts) > MOST_EXPANDED or "\0" in "".join(accounts):
        raise BadRequest(f"Expand at most {MOST_EXPANDED} accounts.")
    return list(dict.fromkeys(accounts))
