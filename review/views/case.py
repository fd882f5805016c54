"""The case page, its tabs and its evidence."""

from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Q, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.catalogue.typology import typologies
from cases.evidence.display import show_evidence
from cases.ledger.rows import Role
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Specialist
from cases.log.payloads import P
from cases.models import Case, Status, Stream
from review.actions.decisions import needs_confirmation
from review.actions.guards import is_waiting, item_of
from review.actions.notes import ATTACHMENT_LIMIT_MB, content_of
from review.casework.case_file import CaseFile
from review.casework.listing import listing_of
from review.casework.notes import note_page
from review.events import FileAttached
from review.models import Need
from review.queue.selectors import blind_to, colleagues_with, open_to, permission_for
from review.queue.teams import team_names
from review.search.cases import cases_of
from review.views.form_responses import refusable
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.models import User
from sentry_site.presentation.responses import download
from sentry_site.presentation.slots import Panel, Slot, panels_for, render_panels

TRACE_LENGTH = 60
IDS_KEPT_BY_0_1_0 = 60


def open_file(request: UserRequest, case_id: UUID) -> CaseFile:
    length = Stream.objects.filter(id=OuterRef("id")).values("length")
    cases = Case.objects.select_related("item").annotate(blind=blind_to(request.user), length=Subquery(length))
    return file_of(get_object_or_404(cases, id=case_id))


def file_of(opened: Any) -> CaseFile:
    """Of a case that `open_file` read."""
    return CaseFile(opened, opened.blind, opened.length)


@requires(Permission.VIEW_CASES)
def page(request: UserRequest, case_id: UUID) -> HttpResponse:
    file = open_file(request, case_id)
    context = {
        "file": file,
        "case": file.case,
        "tabs": _tabs(request, file),
        "panels": [] if file.blind else render_panels(request, Slot.CASE_SIDE, file.case),
        "history": _history(file, request.user),
        "specialists": list(Specialist),
        "typologies": sorted(typologies().values(), key=lambda one: one.title),
        "roles": list(Role),
        "notes": None if file.blind else note_page([case_id], None),
        "trace": file.events[-TRACE_LENGTH:],
        "attachment_limit": ATTACHMENT_LIMIT_MB,
        **_standing(file, request.user),
    }
    return render(request, "review/case.html", context)


@requires(Permission.VIEW_CASES)
def tab(request: UserRequest, case_id: UUID, name: str) -> HttpResponse:
    file = open_file(request, case_id)
    if (panel := next((panel for panel in _tabs(request, file) if panel.name == name), None)) is None:
        raise Http404
    return HttpResponse(panel.render(request, file.case) or "")


@requires(Permission.VIEW_CASES)
def reason(request: UserRequest, case_id: UUID, sequence: int, index: int) -> HttpResponse:
    file = open_file(request, case_id)
    finding = _payload(file, sequence, FindingMade).finding
    if index >= len(finding.reasons):
        raise Http404
    cause = finding.reasons[index]
    records = [file.evidence[ref] for ref in cause.evidence if ref in file.evidence]
    position = max((record.position for record in records), default=file.position)
    context = {
        "file": file,
        "finding": finding,
        "reason": cause,
        "accounts": file.accounts,
        "listing": listing_of(cause.rows, accounts=file.accounts, position=position, page=request.GET.get("page")),
        "cut": len(cause.rows) == IDS_KEPT_BY_0_1_0
        and file.verdict
        and file.verdict.payload.product_version == "0.1.0",
        "pieces": [show_evidence(record, cited=cause.rows) for record in records],
    }
    return render(request, "review/reason.html", context)


@requires(Permission.VIEW_CASES)
def evidence(request: UserRequest, case_id: UUID, ref: str) -> HttpResponse:
    file = open_file(request, case_id)
    if (recorded := file.evidence.get(ref)) is None:
        raise Http404
    pieces = [show_evidence(recorded, page=request.GET.get("page"))]
    return render(request, "review/reason.html", {"file": file, "pieces": pieces})


@requires(Permission.VIEW_CASES)
def notes(request: UserRequest, case_id: UUID) -> HttpResponse:
    if open_file(request, case_id).blind:
        raise Http404
    return render(request, "review/notes_page.html", {"notes": note_page([case_id], request.GET.get("page"))})


@requires(Permission.VIEW_CASES)
@refusable
def attachment(request: UserRequest, case_id: UUID, sequence: int) -> HttpResponse:
    attached = _payload(open_file(request, case_id), sequence, FileAttached)
    return download(content_of(attached), attached.name)


def _tabs(request: UserRequest, file: CaseFile) -> list[Panel]:
    return [panel for panel in panels_for(request, Slot.CASE_TAB) if panel.while_blind or not file.blind]


def _payload(file: CaseFile, sequence: int, kind: type[P]) -> P:
    for event in file.events:
        if event.sequence == sequence and isinstance(event.payload, kind):
            return event.payload
    raise Http404


def _history(file: CaseFile, user: User) -> dict[str, int]:
    others = cases_of(user, file.profile.customer, file.accounts).exclude(id=file.case.id)
    return others.aggregate(cases=Count("pk"), declined=Count("pk", filter=Q(~blind_to(user), status=Status.DECLINED)))


def _standing(file: CaseFile, user: User) -> dict[str, Any]:
    """Where the case stands in the queue, and what this user can do about it."""
    item = item_of(file.case)
    standing: dict[str, Any] = {"item": item, "waiting": is_waiting(file.case)}
    if item is None or not user.can(Permission.DECIDE_CASES):
        return standing
    need, free = Need(item.need), item.holder in (None, user.username)
    fit = open_to(user, need).filter(pk=item.pk).exists()
    return standing | {
        "large": not file.blind and needs_confirmation([(file.case.amount, file.case.currency)]),
        # The form stays while a colleague holds the case, so that a reason begun in ignorance has somewhere to go.
        "may_judge": fit,
        "may_claim": fit and free,
        "may_hand_over": user.can(permission_for(need)) and (free or user.can(Permission.SUPERVISE_REVIEW)),
        "colleagues": colleagues_with(permission_for(need)).exclude(username__in=item.barred),
        "teams": team_names(),
    }
