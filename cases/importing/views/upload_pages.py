"""The upload pages: choose a file, check and correct how it is read, import it, and see what came of it."""

import re
from typing import Any
from uuid import UUID

import msgspec
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from cases.importing import uploads
from cases.importing.columns.mappings import mapping_names, save_mapping, saved_options
from cases.importing.events import IMPORT_STREAM
from cases.importing.preview import Glimpse, glimpse
from cases.importing.problems import ImportRefused, Rejection, write_rejections
from cases.importing.views.forms import OptionsForm, UploadForm, field_choices, mapped_columns
from cases.jobs import progress
from cases.log.reading import recorded
from cases.models import Event, Upload, UploadState
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import download, errors_in_words

RECENT_IMPORTS = 30
SHOWN_REJECTIONS = 20


@requires(Permission.IMPORT_DATA)
@require_http_methods(["GET", "POST"])
def imports(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        upload = uploads.receive(file=form.cleaned_data["file"], actor=request.user.actor)
        if len(fitting := mapping_names(fitting=_glimpse(upload).headers)) == 1:
            _use_mapping(request, upload, fitting[0])
        return redirect(upload)
    context = {
        "form": form,
        "limit": settings.UPLOAD_LIMIT,
        "waiting": Upload.objects.exclude(state=UploadState.IMPORTED).defer("rejections").order_by("-uploaded_at"),
        "history": recorded(Event.objects.filter(stream_id=IMPORT_STREAM).order_by("-sequence")[:RECENT_IMPORTS]),
    }
    return render(request, "cases/importing/imports.html", context, status=422 if form.errors else 200)


@requires(Permission.IMPORT_DATA)
@require_GET
def upload(request: UserRequest, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(Upload, id=upload_id)
    context: dict[str, Any] = {"upload": upload, "rejections": upload.rejections[:SHOWN_REJECTIONS]}
    if upload.state == UploadState.IMPORTING:
        context["progress"] = progress.of(str(upload.id))
        return render(request, "cases/importing/importing.html", context)
    if request.headers.get("HX-Trigger") == "progress":
        return HttpResponseClientRefresh()
    if upload.state == UploadState.IMPORTED:
        return render(request, "cases/importing/imported.html", context)
    seen, options = _glimpse(upload), uploads.options_of(upload)
    form = OptionsForm(initial=upload.options)
    # The reader's messages name the command's options. Here they name the controls.
    controls = {f"--{field.name.replace('_', '-')}": f"“{field.label}”" for field in form}
    controls |= {"--skip-bad-rows": "“Skip bad rows”", "--correct": "“Store changed rows as corrections”"}
    context |= {
        "form": form,
        "seen": seen,
        "need": _in_page_words(seen.refusal, controls),
        "refusal": _in_page_words(upload.refusal, controls),
        "needed": [field.name for field in form if f"--{field.name.replace('_', '-')}" in seen.refusal],
        "columns": mapped_columns(seen.layout, options) if seen.layout else [],
        "field_choices": field_choices(seen.layout) if seen.layout else [],
        "mappings": mapping_names(),
    }
    return render(request, "cases/importing/mapping.html", context)


@requires(Permission.IMPORT_DATA)
@require_POST
def act(request: UserRequest, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(Upload, id=upload_id)
    form, action = OptionsForm(request.POST), request.POST.get("action")
    if action == "discard":
        uploads.discard(upload=upload)
        return redirect("cases:imports")
    if action == "use":
        _use_mapping(request, upload, request.POST.get("mapping", ""))
    elif not form.is_valid():
        messages.error(request, errors_in_words(form))
    else:
        uploads.set_options(upload=upload, options=form.options())
        name = " ".join(request.POST.get("name", "").replace("\0", "").split())[:100]
        if action == "save" and name:
            save_mapping(name=name, headers=_glimpse(upload).headers, options=form.options())
            messages.success(request, f"Saved the mapping as {name}.")
        elif action == "save":
            messages.error(request, "Give the mapping a name.")
        elif action == "import":
            flags = {flag: flag in request.POST for flag in ("skip_bad_rows", "correct", "history")}
            uploads.start_import(upload=upload, actor=request.user.actor, **flags)
    return redirect(upload)


@requires(Permission.IMPORT_DATA)
@require_GET
def rejected_rows(request: UserRequest, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(Upload, id=upload_id)
    response: Any = download("\ufeff", "rejected-rows.csv", "text/csv; charset=utf-8")
    write_rejections(msgspec.convert(upload.rejections, list[Rejection]), response)
    return response


def _glimpse(upload: Upload) -> Glimpse:
    with uploads.as_file(upload) as path:
        return glimpse(path, uploads.options_of(upload))


def _use_mapping(request: UserRequest, upload: Upload, name: str) -> None:
    try:
        options = msgspec.structs.replace(saved_options(name), account=uploads.options_of(upload).account)
    except ImportRefused as error:
        messages.error(request, str(error))
    else:
        uploads.set_options(upload=upload, options=options)
        messages.info(request, f"Using the saved mapping {name}.")


def _in_page_words(message: str, controls: dict[str, str]) -> str:
    message = re.sub(r"Give --map .*", "Choose the columns below.", message.partition(" --rejects")[0])
    message = re.sub(r"(--[a-z-]+) \w+(?: or \1 \w+)+", r"\1", message)
    message = re.sub(r"--[a-z-]+", lambda option: controls.get(option[0], option[0]), message)
    message = re.sub(r"\b([Gg])ive(?= “)", lambda verb: "Set" if verb[1] == "G" else "set", message)
    return message[:1].upper() + message[1:]
