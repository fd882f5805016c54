"""The upload pages: choose a file, check and correct how it is read, import it, and see what came of it."""

from typing import Any
from uuid import UUID

import msgspec
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh
from msgspec.structs import replace

from cases.importing import uploads
from cases.importing.columns.mappings import mapping_names, save_mapping, saved_options
from cases.importing.events import FileResult
from cases.importing.history import past_imports, standing_imports_of, stored_events
from cases.importing.preview import Glimpse, glimpse
from cases.importing.problems import ImportRefused, Rejection, write_rejections
from cases.importing.transfers.channels import NO_CHANNEL
from cases.importing.views.forms import CHANNEL_CHOICES, OptionsForm, UploadForm, mapped_columns
from cases.importing.views.history_pages import as_over
from cases.importing.views.wording import reworded, with_controls
from cases.jobs import progress
from cases.models import Upload, UploadState
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import download, errors_in_words

RECENT_IMPORTS = 30
SHOWN_REJECTIONS = 20
SHOWN_LEFT_OUT = 100


@requires(Permission.IMPORT_DATA)
@require_http_methods(["GET", "POST"])
def imports(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        upload = uploads.receive(file=form.cleaned_data["file"], actor=request.user.actor)
        if len(fitting := mapping_names(fitting=_glimpse(upload).headers)) == 1:
            _use_mapping(request, upload, fitting[0])
        return redirect(upload)
    events, before = stored_events(), request.GET.get("before", "")
    if before.isascii() and before.isdigit() and len(before) < 10:
        events = events.filter(sequence__lt=before)
    history = past_imports(events[: RECENT_IMPORTS + 1])
    context = {
        "form": form,
        "limit": settings.UPLOAD_LIMIT,
        "waiting": Upload.objects.exclude(state=UploadState.IMPORTED).defer("rejections").order_by("-uploaded_at"),
        "history": history[:RECENT_IMPORTS],
        "older": history[-2].number if len(history) > RECENT_IMPORTS else None,
    }
    return render(request, "cases/importing/imports.html", context, status=422 if form.errors else 200)


@requires(Permission.IMPORT_DATA)
@require_GET
def upload(request: UserRequest, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(Upload, id=upload_id)
    rejections = msgspec.convert(upload.rejections[:SHOWN_REJECTIONS], list[Rejection])
    is_over = upload.state == UploadState.IMPORTED
    context: dict[str, Any] = {"upload": upload, "rejections": reworded(rejections, is_over=is_over)}
    if upload.state == UploadState.IMPORTING:
        context["progress"] = progress.of(str(upload.id))
        return render(request, "cases/importing/importing.html", context)
    if request.headers.get("HX-Trigger") == "progress":
        return HttpResponseClientRefresh()
    if not is_over:
        return render(request, "cases/importing/mapping.html", context | _preview_context(upload))
    if number := (upload.result or {}).get("number"):
        return redirect("cases:import_result", number)
    file = as_over(msgspec.convert(upload.result, FileResult))
    context |= {"title": upload.name, "files": [file], "skipped": file.skipped, "cases_opened": upload.cases_opened}
    return render(request, "cases/importing/imported.html", context)


def _preview_context(upload: Upload) -> dict[str, Any]:
    seen, options = _glimpse(upload), uploads.options_of(upload)
    form = OptionsForm(initial=upload.options)
    form.offer_banks(seen.banks)
    needed = [field.name for field in form if f"--{field.name.replace('_', '-')}" in seen.refusal]
    columns = mapped_columns(seen.layout, options) if seen.layout else []
    asks_own = seen.table == "accounts" or (seen.table == "transactions" and bool(seen.rows) and not seen.is_statement)
    has_fees = seen.layout is not None and "fee" in seen.layout.fields
    is_offered = {"timezone": True, "sheet": seen.format == "xlsx", "fees": has_fees, "own": seen.is_statement}
    settings = [
        field
        for field in form
        if (is_offered.get(field.name, bool(columns)) or field.name in needed or field.value())
        and not (field.name == "own" and asks_own)
    ]
    codes = seen.result.codes if seen.result else []
    listed = {code.code for code in codes}
    return {
        "form": form,
        "settings": settings,
        "seen": seen,
        "file": seen.result and replace(seen.result, notes=list(map(with_controls, seen.result.notes))),
        "need": with_controls(seen.refusal),
        "refusal": with_controls(upload.refusal),
        "needed": needed,
        "earlier": next(iter(standing_imports_of(seen.sha256)), None) if seen.sha256 else None,
        "asks_own": asks_own,
        "name_column": next((column for column in columns if column.is_question), None),
        "columns": [column for column in columns if not column.is_question],
        "codes": [(code, "?" if code.code in options.channels else code.channel or NO_CHANNEL) for code in codes],
        "other_codes": {code: channel for code, channel in options.channels.items() if code not in listed},
        "channel_choices": CHANNEL_CHOICES,
        "bad_lines": reworded(seen.rejections[:SHOWN_REJECTIONS], is_over=False),
        "left_out": seen.left_out[:SHOWN_LEFT_OUT],
        "included": options.include,
        "mappings": mapping_names(),
    }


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
            again = request.POST.get("again") if request.POST.get("again") in ("replace", "add") else None
            job = {"upload": upload.id, "actor": request.user.actor, "again": again, **flags}
            uploads.start_import(msgspec.convert(job, uploads.ImportJob))
    return redirect(upload)


@requires(Permission.IMPORT_DATA)
@require_GET
def rejected_rows(request: UserRequest, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(Upload, id=upload_id)
    response: Any = download("\ufeff", "rejected-rows.csv", "text/csv; charset=utf-8")
    write_rejections(reworded(msgspec.convert(upload.rejections, list[Rejection]), is_over=True), response)
    return response


def _glimpse(upload: Upload) -> Glimpse:
    with uploads.as_file(upload) as path:
        return glimpse(path, uploads.options_of(upload))


def _use_mapping(request: UserRequest, upload: Upload, name: str) -> None:
    try:
        options = replace(saved_options(name), account=uploads.options_of(upload).account)
    except ImportRefused as error:
        messages.error(request, str(error))
    else:
        uploads.set_options(upload=upload, options=options)
        messages.info(request, f"Using the saved mapping {name}.")
