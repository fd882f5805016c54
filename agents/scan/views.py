"""The scan's page, and the job that it starts."""

from datetime import datetime
from functools import partial
from uuid import UUID, uuid4

import msgspec
from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from agents.scan.scanning import SCAN_STREAM, scan
from cases import jobs, progress
from cases.log.payloads import Payload, event_kind
from cases.log.reading import recorded
from cases.log.writing import record
from cases.models import Event, Job
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

SCAN = "scan"
RECENT_SCANS = 20


class Request(msgspec.Struct):
    id: UUID
    actor: str
    since: datetime | None


class ScanForm(forms.Form):
    since = forms.DateTimeField(
        label="From", required=False, widget=forms.DateInput({"type": "date"}), help_text="Left empty, all activity."
    )


@event_kind("scan.failed")
class ScanFailed(Payload, frozen=True, kw_only=True):
    def describe(self) -> str:
        return "The scan failed. The alerts that it had raised stand, and the server's log has the cause."


def _give_up(claimed: list[jobs.Claimed]) -> None:
    record(SCAN_STREAM, ScanFailed(), actor=claimed[0].argument["actor"])


@jobs.handles(SCAN, give_up=_give_up, atomic=False)
def _scan(claimed: list[jobs.Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, Request)
    scan(actor=request.actor, since=request.since, progress=partial(progress.report, str(request.id), "Scanning"))


@requires(Permission.IMPORT_DATA)
@require_http_methods(["GET", "POST"])
def scan_page(request: UserRequest) -> HttpResponse:
    form = ScanForm(request.POST) if request.method == "POST" else ScanForm()
    running = Job.objects.filter(kind=SCAN).first()
    if form.is_valid():
        if not running:
            jobs.enqueue(SCAN, [Request(uuid4(), request.user.actor, form.cleaned_data["since"])])
        return redirect("agents:scan")
    events = Event.objects.filter(stream_id=SCAN_STREAM).order_by("-sequence")
    context = {
        "form": form,
        "progress": running and progress.of(running.argument["id"]),
        "scans": recorded(events[:RECENT_SCANS]),
    }
    return render(request, "agents/scan.html", context, status=422 if form.errors else 200)
