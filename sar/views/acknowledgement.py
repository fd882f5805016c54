"""Reading FinCEN's acknowledgement file: choose it, see which report gets which ID, and confirm."""

import msgspec
from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from sar.filing.acknowledging import batches_for, record_acknowledgement
from sar.filing.fincen.acknowledgement import AcknowledgementError, Receipt, read_acknowledgement
from sar.reports.actions import ReportError
from sar.views.access import report_view, valid
from sar.views.forms import FiledForm
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.wording import plural

LARGEST_FILE = 5_000_000
SALT = "sar.acknowledgement"


class UploadForm(forms.Form):
    file = forms.FileField(label="Acknowledgement file", widget=forms.FileInput({"accept": ".xml"}))

    def clean_file(self) -> list[Receipt]:
        file = self.cleaned_data["file"]
        if file.size > LARGEST_FILE:
            raise forms.ValidationError("An acknowledgement has at most 5 MB.")
        try:
            return read_acknowledgement(file.read())
        except AcknowledgementError as error:
            raise forms.ValidationError(str(error)) from error


@report_view(Permission.WRITE_REPORTS, "GET", "POST")
def upload(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    context: dict[str, object] = {"form": form, "today": timezone.localdate()}
    if form.is_valid():
        receipts = form.cleaned_data["file"]
        context["batches"] = batches_for(receipts)
        context["receipts"] = signing.dumps(msgspec.to_builtins(receipts), salt=SALT, compress=True)
        if not context["batches"]:
            count = plural(len(receipts), "report")
            form.add_error("file", f"It answers a file of {count}, and no such download is waiting for an answer.")
    return render(request, "sar/acknowledgement.html", context)


@report_view(Permission.WRITE_REPORTS, "POST")
def confirm(request: UserRequest) -> HttpResponse:
    try:
        receipts = msgspec.convert(signing.loads(request.POST.get("receipts", ""), salt=SALT), list[Receipt])
    except signing.BadSignature as error:
        raise ReportError("Choose the acknowledgement file again.") from error
    filed_on, digest = valid(FiledForm(request.POST))["filed_on"], request.POST.get("digest", "")
    matches = record_acknowledgement(receipts=receipts, digest=digest, filed_on=filed_on, officer=request.user)
    done = [match for match in matches if not match.obstacle]
    messages.success(request, f"Recorded {plural(len(done), 'BSA ID')}.")
    if warned := [match.report.reference for match in done if match.receipt.warnings]:
        messages.warning(request, f"FinCEN gave warnings on {', '.join(warned)}. Each report's page shows them.")
    for match in matches:
        if match.obstacle:
            messages.error(request, f"{match.receipt.bsa_id} was not recorded on {match.report}. {match.obstacle}")
    return redirect(f"{reverse('sar:reports')}?show=filed")
