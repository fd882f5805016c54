"""The scan's page, and the job that it starts."""

from uuid import uuid4

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from agents.monitoring.events import SCAN_STREAM
from agents.monitoring.jobs import SCAN, ScanRequest
from cases import jobs
from cases.jobs import progress
from cases.log.reading import recorded
from cases.models import Event, Job
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

RECENT_SCANS = 20


class ScanForm(forms.Form):
    since = forms.DateTimeField(
        label="From", required=False, widget=forms.DateInput({"type": "date"}), help_text="Left empty, all activity."
    )


@requires(Permission.IMPORT_DATA)
@require_http_methods(["GET", "POST"])
def scan_page(request: UserRequest) -> HttpResponse:
    form = ScanForm(request.POST) if request.method == "POST" else ScanForm()
    running = Job.objects.filter(kind=SCAN).first()
    if form.is_valid():
        if not running:
            jobs.enqueue(SCAN, [ScanRequest(uuid4(), request.user.actor, form.cleaned_data["since"])])
        return redirect("agents:scan")
    events = Event.objects.filter(stream_id=SCAN_STREAM).order_by("-sequence")
    context = {
        "form": form,
        "progress": running and progress.of(running.argument["id"]),
        "scans": recorded(events[:RECENT_SCANS]),
    }
    return render(request, "agents/scan.html", context, status=422 if form.errors else 200)
