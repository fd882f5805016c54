"""The case page, its tabs and its evidence."""

import json
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.catalogue.typology import typology_choices
from cases.evidence.display import show_evidence
from cases.exports.lists import log_export
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Specialist
from cases.log.payloads import P
from cases.models import Case, Status
from review.actions.decisions import needs_confirmation
from review.actions.guards import ReviewError, item_of
from review.actions.notes import ATTACHMENT_LIMIT_MB, content_of
from review.audit import verify_trail
from review.audit.export import export_trail
from review.casework.case_file import CaseFile
from review.events import FileAttached
from review.models import Need
from review.queue.selectors import blind_to, open_to, permission_for
from review.search.cases import cases_of
from review.views.form_responses import posted, refusable
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import GRANTS, Permission
from sentry_site.models import User
from sentry_site.presentation.responses import download
from sentry_site.presentation.slots import Panel, Slot, panels_for, render_panels


def open_file(request: UserRequest, case_id: UUID) -> CaseFile:
    cases = Case.objects.select_related("item").annotate(blind=blind_to(request.user))
    case: Any = get_object_or_404(cases, id=case_id)
    return CaseFile(case, case.blind)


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
        "typologies": typology_choices(),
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
    pieces = [show_evidence(file.evidence[ref], cited=cause.rows) for ref in cause.evidence if ref in file.evidence]
    return render(request, "review/reason.html", {"finding": finding, "reason": cause, "pieces": pieces})


@requires(Permission.VIEW_CASES)
def evidence(request: UserRequest, case_id: UUID, ref: str) -> HttpResponse:
    if (recorded := open_file(request, case_id).evidence.get(ref)) is None:
        raise Http404
    return render(request, "review/reason.html", {"pieces": [show_evidence(recorded)]})


@requires(Permission.VIEW_CASES)
@refusable
def attachment(request: UserRequest, case_id: UUID, sequence: int) -> HttpResponse:
    attached = _payload(open_file(request, case_id), sequence, FileAttached)
    return download(content_of(attached), attached.name)


@requires(Permission.VIEW_CASES)
@posted
def trail(request: UserRequest, case_id: UUID) -> HttpResponse:
    file = open_file(request, case_id)
    if file.blind:
        raise Http404
    try:
        exported = export_trail(file.case)
    except verify_trail.TrailError as error:
        raise ReviewError(f"The log of this case is damaged, so it was not signed. {error} Run verify_log.") from error
    log_export(request, f"the audit trail of case {case_id}")
    content = json.dumps(exported, indent=1, ensure_ascii=False)
    return download(content, f"case-{file.case.reference}-trail.json", "application/json")


@requires(Permission.VIEW_CASES)
def verifier(request: UserRequest) -> HttpResponse:
    script = Path(verify_trail.__file__)
    return download(script.read_bytes(), script.name)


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
    if not user.can(Permission.DECIDE_CASES):
        return {"item": item}
    standing = {"item": item, "large": not file.blind and needs_confirmation([(file.case.amount, file.case.currency)])}
    if item is None:
        return standing
    need, free = Need(item.need), item.holder in (None, user.username)
    roles = [role for role, granted in GRANTS.items() if permission_for(need) in granted]
    colleagues = User.objects.filter(is_active=True, roles__overlap=roles).exclude(username__in=item.barred)
    return standing | {
        "may_act": free and open_to(user, need).filter(pk=item.pk).exists(),
        "may_hand_over": free or user.can(Permission.SUPERVISE_REVIEW),
        "colleagues": colleagues.order_by("username").values_list("username", flat=True),
    }
