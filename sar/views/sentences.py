"""One sentence: its evidence, editing it in place, and vouching for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cases.evidence.display import ROW_LIMIT, ShownEvidence, show_evidence
from sar.checker import ClaimCheck, Verdict
from sar.models import Status
from sar.reports import revising
from sar.reports.actions import ReportError
from sar.reports.attesting import actions as vouching
from sar.reports.content import Sentence
from sar.reports.record import ReportRecord
from sar.reports.rewording import model_is_set, offer_rewording
from sar.views.access import record_or_404, report_view, valid
from sar.views.forms import MaskedField, ReasonForm, SentenceForm
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission

DOUBTED = {Verdict.UNVERIFIED, Verdict.CONTRADICTED}


@dataclass(frozen=True)
class ShownClaim:
    claim: ClaimCheck
    evidence: list[ShownEvidence]
    open: bool


class AttestationForm(forms.Form):
    reason = MaskedField(max_length=2000, required=False)
    cites = forms.CharField(required=False)


def evidence_context(request: UserRequest, found: ReportRecord, sentences: Sequence[Sentence]) -> dict[str, Any]:
    report, user = found.report, request.user
    editable = report.status == Status.DRAFT and user.can(Permission.WRITE_REPORTS)
    context = {
        "record": found,
        "report": report,
        "checked": [(one, _claims(one)) for one in sentences],
        "editable": editable,
    }
    verdicts = {one.check.verdict for one in sentences}
    if Verdict.UNVERIFIED in verdicts:
        context["citable"] = vouching.citable(report) if user.can(Permission.VIEW_CASES) else {}
        context["unattested"] = [
            one for key, one in found.narrative.sentences.items() if found.standing(key) == Verdict.UNVERIFIED
        ]
    if Verdict.CONTRADICTED in verdicts and report.status in vouching.OVERRULABLE:
        context["cannot_overrule"] = vouching.bar_to_overruling(found, sentences[0], user)
        context["overrulable"] = True
        context["seen"] = vouching.fingerprint(sentences[0])
    return context | {"model_rewords": editable and verdicts <= DOUBTED and model_is_set()}


def _claims(sentence: Sentence) -> list[ShownClaim]:
    """What is wrong comes first. The same rows are shown once, and the first of them at once."""
    shown: list[ShownClaim] = []
    seen: set[object] = set()
    for claim in sorted(sentence.check.claims, key=lambda claim: claim.verdict is not Verdict.CONTRADICTED):
        records = [record for record in claim.evidence if (record.ref, claim.transactions) not in seen]
        evidence = [show_evidence(record, cited=claim.transactions[:ROW_LIMIT]) for record in records]
        has_rows = bool(records and claim.transactions)
        shown.append(ShownClaim(claim, evidence, open=has_rows and not any(one.open for one in shown)))
        seen.update((record.ref, claim.transactions) for record in records)
    return shown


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
    given, keys = valid(AttestationForm(request.POST)), [key, *request.POST.getlist("also")]
    vouching.attest(report_id=report_id, keys=keys, source=given["reason"], cites=given["cites"], officer=request.user)
    return redirect(f"{found.report.get_absolute_url()}?sentence={key}")


@report_view(Permission.APPROVE_REPORTS, "POST")
def overrule(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    found, _ = _sentence(report_id, key)
    reason, seen = valid(ReasonForm(request.POST))["reason"], request.POST.get("seen")
    vouching.overrule(report_id=report_id, key=key, reason=reason, seen=seen, officer=request.user)
    return redirect(f"{found.report.get_absolute_url()}?sentence={key}")


@report_view(Permission.WRITE_REPORTS, "POST")
def reword(request: UserRequest, report_id: UUID, key: str) -> HttpResponse:
    """Opens the editor on a language model's wording. Nothing is stored until the officer saves it."""
    found, sentence = _sentence(report_id, key)
    context = {"report": found.report, "sentence": sentence, "offered": offer_rewording(found, sentence)}
    return render(request, "sar/editing.html", context)
