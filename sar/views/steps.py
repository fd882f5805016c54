"""The buttons that move a report through its life cycle, and its downloads."""

from contextlib import AbstractContextManager, nullcontext
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from cases.models import Case
from sar.drafting.updating import bring_up_to_date
from sar.filing.downloads import FORMATS, export
from sar.models import Kind, Report, Status
from sar.reports import actions
from sar.reports.deadlines import open_reports
from sar.reports.document import Document, document_of, read_document
from sar.views.access import record_or_404, report_view, valid
from sar.views.forms import AcknowledgementForm, FiledForm, ReasonForm, RedraftForm, RevisionForm
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation import responses

# At 17,000 characters of narrative each, this many stay far below FinCEN's 60 MB.
LARGEST_BATCH = 200


@report_view(Permission.WRITE_REPORTS, "POST")
def start(request: UserRequest, case_id: UUID) -> HttpResponse:
    return redirect(actions.start_report(case=get_object_or_404(Case, id=case_id), officer=request.user))


@report_view(Permission.APPROVE_REPORTS, "POST")
def not_to_file(request: UserRequest, case_id: UUID) -> HttpResponse:
    case, reason = get_object_or_404(Case, id=case_id), valid(ReasonForm(request.POST))["reason"]
    seen = request.POST.get("seen")
    try:
        with _as_seen(request, open_reports().covering([case_id]).first()):
            return redirect(actions.decide_not_to_file(case=case, reason=reason, officer=request.user, seen=seen))
    except actions.ReportError as error:
        if not (report := open_reports().covering([case_id]).first()):
            raise
        messages.error(request, str(error))
        return redirect(report)


@report_view(Permission.APPROVE_REPORTS, "POST")
def approve(request: UserRequest, report_id: UUID) -> HttpResponse:
    report = get_object_or_404(Report, id=report_id)
    actions.approve(report_id=report_id, digest=request.POST.get("digest", ""), approver=request.user)
    messages.success(request, "Approved. The content is frozen.")
    return redirect(report)


@report_view(Permission.WRITE_REPORTS, "POST")
def step(request: UserRequest, report_id: UUID, name: str) -> HttpResponse:
    report = get_object_or_404(Report, id=report_id)
    with _as_seen(request, report):
        return redirect(_take_step(request, report, name))


def _as_seen(request: UserRequest, report: Report | None) -> AbstractContextManager[None]:
    """A form whose step could undo a colleague's work says which revision its page showed."""
    revision = valid(RevisionForm(request.POST))["revision"]
    if report is None or revision is None:
        return nullcontext()
    return actions.unchanged_since(report_id=report.id, revision=revision, officer=request.user)


def _take_step(request: UserRequest, report: Report, name: str) -> Report:
    """Returns the report to show next."""
    report_id, officer, posted = report.id, request.user, request.POST
    match name:
        case "submit":
            actions.submit(report_id=report_id, officer=officer)
        case "update":
            bring_up_to_date(report_id=report_id, officer=officer)
            messages.success(request, "Every sentence was checked against today's record.")
        case "return":
            actions.send_back(report_id=report_id, officer=officer, **valid(ReasonForm(posted)))
        case "filed":
            actions.mark_filed(report_id=report_id, officer=officer, **valid(FiledForm(posted)))
        case "acknowledged":
            actions.acknowledge(report_id=report_id, officer=officer, **valid(AcknowledgementForm(posted)))
        case "redraft":
            given = valid(RedraftForm(posted))
            period = (given["first"], given["last"]) if given["first"] else None
            actions.redraft(
                report_id=report_id, period=period, typologies=tuple(given["typologies"]) or None, officer=officer
            )
        case "amend":
            reason = valid(ReasonForm(posted))["reason"]
            report = actions.follow_report(report_id=report_id, kind=Kind.AMENDMENT, reason=reason, officer=officer)
        case "continue":
            report = actions.follow_report(report_id=report_id, kind=Kind.CONTINUING, reason="", officer=officer)
        case _:
            raise Http404
    return report


@report_view(Permission.VIEW_REPORTS)
def download(request: UserRequest, report_id: UUID, extension: str) -> HttpResponse:
    if extension not in FORMATS:
        raise Http404
    return _file(request, [document_of(record_or_404(report_id, drafted=True))], extension)


@report_view(Permission.WRITE_REPORTS)
def batch(request: UserRequest, extension: str) -> HttpResponse:
    """Every approved report in one file for FinCEN, the most urgent first."""
    if extension not in ("xml", "zip"):
        raise Http404
    if not (approved := open_reports().filter(status=Status.APPROVED)[:LARGEST_BATCH]):
        raise actions.ReportError("No report is approved and waiting to be filed.")
    return _file(request, [read_document(report) for report in approved], extension)


def _file(request: UserRequest, documents: list[Document], extension: str) -> HttpResponse:
    name, content = export(documents=documents, extension=extension, user=request.user)
    return responses.download(content, name, FORMATS[extension])
