"""A report's pages: the narrative, the filing's fields, what it was drafted from, and its history."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from cases.evidence.display import show_evidence
from sar.checker import Verdict
from sar.drafting.pipeline import STAGES
from sar.filing.fincen.acknowledgement import PRIMARY_WARNINGS
from sar.models import Institution, Report, Status
from sar.reports import actions, events
from sar.reports.content import NARRATIVE_LIMIT
from sar.reports.document import document_of
from sar.reports.graph import money_flow
from sar.reports.history import differences, history_of
from sar.reports.readiness import blockers_of, problems_of
from sar.reports.rechecking import OUT_OF_DATE
from sar.reports.record import ReportRecord
from sar.views.access import record_or_404, report_view
from sar.views.forms import FilingForm, RedraftForm, by_field
from sar.views.sentences import evidence_context
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission

# Problems that the narrative's own tab shows. The rest are mended on the filing's.
OF_THE_TEXT = ("narrative", "transactions", OUT_OF_DATE)
# The graph of more rows than this takes longer than the rest of the page, and so is fetched after it.
DRAWN_AT_ONCE = 500


def page_context(request: UserRequest, found: ReportRecord, tab: str) -> dict[str, Any]:
    report, writer = found.report, request.user.can(Permission.WRITE_REPORTS)
    request_made = found.latest(events.DraftRequested)
    context: dict[str, Any] = {
        "record": found,
        "report": report,
        "tab": tab,
        "writer": writer,
        "editable": writer and report.status == Status.DRAFT,
        "prior": Report.objects.filter(id=report.prior).first() if report.prior else None,
        "later": Report.objects.filter(prior=report.id).order_by("opened_at"),
        "returned": found.latest(events.Returned) if report.status == Status.DRAFT else None,
        "not_filed": found.latest(events.NotFiled),
        "today": timezone.localdate(),
    }
    chosen = request_made.payload if request_made else events.DraftRequested()
    context["matter"] = chosen.matter
    first, last = chosen.period or (None, None)
    context["redraft"] = RedraftForm(initial={"first": first, "last": last, "typologies": chosen.typologies})
    if found.drafted:
        document = document_of(found)
        unapproved = report.status in (Status.DRAFT, Status.IN_REVIEW)
        problems = problems_of(document, quick=True) if report.is_open else []
        blockers = blockers_of(document, problems, quick=report.status == Status.DRAFT) if unapproved else []
        context |= {
            "document": document,
            "classified": found.get(events.Classified),
            "blockers": blockers,
            "text_problems": [one.message for one in blockers or problems if one.field in OF_THE_TEXT],
            "out_of_date": any(one.field == OUT_OF_DATE for one in blockers),
            "must_amend": any(one.code in PRIMARY_WARNINGS for one in found.warnings),
            "filing_problems": [one for one in dict.fromkeys([*problems, *blockers]) if one.field not in OF_THE_TEXT],
            "is_author": unapproved and request.user.actor in actions.authors_of(found),
        }
    return context


def stages_of(found: ReportRecord) -> list[tuple[str, Any, bool]]:
    """Each stage, its event if it has finished, and whether it is at work."""
    done = {name: found.latest(kind) for name, kind in STAGES.items()}
    working = next((name for name, event in done.items() if event is None), None)
    return [(name, event, name == working and found.report.status == Status.DRAFTING) for name, event in done.items()]


@report_view(Permission.VIEW_REPORTS)
def report(request: UserRequest, report_id: UUID) -> HttpResponse:
    found = record_or_404(report_id)
    context = page_context(request, found, "narrative")
    if not found.drafted:
        failed = found.latest(events.DraftingFailed)
        return render(request, "sar/drafting.html", context | {"stages": stages_of(found), "failed": failed})
    sentences = found.narrative.sentences
    verdicts = [found.standing(key) for key in sentences]
    context |= {
        "graph": money_flow(context["document"]) if len(context["document"].rows) <= DRAWN_AT_ONCE else None,
        "graph_follows": len(context["document"].rows) > DRAWN_AT_ONCE,
        "tally": [
            (verdict, count) for verdict in (*Verdict, "attested", "overruled") if (count := verdicts.count(verdict))
        ],
        "limit": NARRATIVE_LIMIT,
    }
    if selected := sentences.get(request.GET.get("sentence", "")):
        context |= evidence_context(request, found, [selected]) | {"selected": selected.key}
    return render(request, "sar/narrative.html", context)


@report_view(Permission.VIEW_REPORTS)
def graph(request: UserRequest, report_id: UUID) -> HttpResponse:
    drawn = money_flow(document_of(record_or_404(report_id, drafted=True)))
    return render(request, "cases/graph.html", {"graph": drawn}) if drawn else HttpResponse()


@report_view(Permission.VIEW_REPORTS)
def progress(request: UserRequest, report_id: UUID) -> HttpResponse:
    found = record_or_404(report_id)
    if found.report.status != Status.DRAFTING:
        return HttpResponseClientRefresh()
    return render(request, "sar/stages.html", {"stages": stages_of(found), "record": found})


@report_view(Permission.VIEW_REPORTS, "GET", "POST")
def filing(request: UserRequest, report_id: UUID) -> HttpResponse:
    found = record_or_404(report_id, drafted=True)
    context = page_context(request, found, "filing")
    form = FilingForm(request.POST if request.method == "POST" else None, context["document"])
    # A form that comes back with errors still rests on the revision that it was first made from.
    context["seen"] = seen = request.POST.get("seen", str(found.filing_revision))
    if form.is_valid():
        try:
            actions.change_filing(report_id=report_id, filing=form.filing(), officer=request.user, seen=seen)
        except actions.ReportError as error:
            context["refusal"] = str(error)
        else:
            messages.success(request, "The filing's fields were saved.")
            return redirect("sar:filing", report_id)
    problems = by_field(context["filing_problems"])
    of_institution = {
        Institution._meta.get_field(field.removeprefix("institution.")).verbose_name: errors  # type: ignore[union-attr]
        for field, errors in problems.items()
        if field.startswith("institution.")
    }
    return render(request, "sar/filing.html", context | {"form": form, "problems": problems, "lacking": of_institution})


@report_view(Permission.VIEW_REPORTS)
def analysis(request: UserRequest, report_id: UUID) -> HttpResponse:
    found = record_or_404(report_id, drafted=True)
    analysed = found.get(events.Analysed)
    context = {
        "stages": stages_of(found),
        "analysed": analysed,
        "edited": found.get(events.Edited),
        "shown": [show_evidence(record) for record in analysed.evidence if record.count],
    }
    return render(request, "sar/analysis.html", page_context(request, found, "analysis") | context)


@report_view(Permission.VIEW_REPORTS)
def history(request: UserRequest, report_id: UUID) -> HttpResponse:
    found = record_or_404(report_id)
    context = page_context(request, found, "history") | {"happenings": list(history_of(found))}
    if versions := {str(version.number): version for version in found.versions}:
        new = versions.get(request.GET.get("to", ""), found.narrative)
        old = versions.get(request.GET.get("from", "")) or versions.get(str(new.number - 1), new)
        context |= {"old": old, "new": new, "changes": differences(old, new)}
    return render(request, "sar/history.html", context)
