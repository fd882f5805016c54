"""One sentence: its evidence, editing it in place, and attesting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render

from cases.evidence.display import ROW_LIMIT, ShownEvidence, show_evidence
from sar.checker import ClaimCheck, Verdict
from sar.models import Status
from sar.reports import revising
from sar.reports.actions import ReportError
from sar.reports.content import Sentence
from sar.reports.record import ReportRecord
from sar.views.access import record_or_404, report_view, valid
from sar.views.forms import ReasonForm, SentenceForm
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission


@dataclass(frozen=True)
class ShownClaim:
    claim: ClaimCheck
    evidence: list[ShownEvidence]
    open: bool


def evidence_context(request: UserRequest, found: ReportRecord, sentences: Sequence[Sentence]) -> dict[str, Any]:
    return {
        "record": found,
        "report": found.report,
        "checked": [(sentence, _claims(sentence)) for sentence in sentences],
        "editable": found.report.status == Status.DRAFT and request.user.can(Permission.WRITE_REPORTS),
    }


def _claims(sentence: Sentence) -> list[ShownClaim]:
    """What is wrong comes first, and the first claim with rows behind it shows them."""
    claims = sorted(sentence.check.claims, key=lambda claim: claim.verdict is not Verdict.CONTRADICTED)
    first = next((claim for claim in claims if claim.evidence), None)
    return [
        ShownClaim(
            claim,
            [show_evidence(record, cited=claim.transactions[:ROW_LIMIT]) for record in claim.evidence],
            claim is first,
        )
        for claim in claims
    ]


def _sentence(report_id: UUID, key: str) -> tuple[ReportRecord, Sentence]:
    found = record_or_404(report_id, drafted=True)
    if key not in found.narrative.sentences:
        raise ReportError("Someone has changed this sentence meanwhile. Reload the page.")
    return found, found.narrative.sentences[key]


@report_view(Permission.VIEW_REPORTS)
def evidence(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    found, sentence = _sentence(report_id, key)
    return render(request, "sar/evidence.html", evidence_context(request, found, [sentence]))


@report_view(Permission.WRITE_REPORTS, "GET", "POST")
def edit(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    found, sentence = _sentence(report_id, key)
    if request.method == "GET":
        return render(request, "sar/editing.html", {"report": found.report, "sentence": sentence})
    text = valid(SentenceForm(request.POST))["text"]
    brought = revising.revise(report_id=report_id, key=key, text=text, officer=request.user)
    return redirect(f"{found.report.get_absolute_url()}?sentence={brought[0].key if brought else key}")


@report_view(Permission.WRITE_REPORTS, "POST")
def recheck(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    """Checks what is being typed, and stores nothing."""
    found, sentence = _sentence(report_id, key)
    text = valid(SentenceForm(request.POST))["text"]
    passages = revising.check_again(found, revising.rewritten(found, key, text, request.user.actor))
    others = found.narrative.sentences.keys() - {sentence.key}
    typed = [one for passage in passages for one in passage.sentences if one.key not in others]
    return render(request, "sar/evidence.html", evidence_context(request, found, typed) | {"unsaved": True})


@report_view(Permission.WRITE_REPORTS, "POST")
def attest(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    found, _ = _sentence(report_id, key)
    source = valid(ReasonForm(request.POST))["reason"]
    revising.attest(report_id=report_id, key=key, source=source, officer=request.user)
    return redirect(f"{found.report.get_absolute_url()}?sentence={key}")
