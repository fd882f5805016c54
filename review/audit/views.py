"""Downloading a signed trail, and the script that verifies it."""

import json
from pathlib import Path
from uuid import UUID

from django.http import Http404, HttpResponse

from cases.exports.lists import log_export
from cases.models import Case
from review.actions.guards import ReviewError
from review.audit import verify_trail
from review.audit.export import export_trail, kind_of
from review.models import Investigation
from review.views.case import open_file
from review.views.form_responses import posted
from review.views.investigation import open_matter
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import download


@requires(Permission.VIEW_CASES)
@posted
def of_case(request: UserRequest, case_id: UUID) -> HttpResponse:
    file = open_file(request, case_id)
    if file.blind:
        raise Http404
    return _download(request, file.case)


@requires(Permission.VIEW_CASES)
@posted
def of_investigation(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    return _download(request, open_matter(investigation_id).investigation)


@requires(Permission.VIEW_CASES)
def verifier(request: UserRequest) -> HttpResponse:
    script = Path(verify_trail.__file__)
    return download(script.read_bytes(), script.name)


def _download(request: UserRequest, subject: Case | Investigation) -> HttpResponse:
    kind = kind_of(subject)
    try:
        exported = export_trail(subject)
    except verify_trail.TrailError as error:
        raise ReviewError(f"The log is damaged, so it was not signed. {error} Run verify_log.") from error
    log_export(request, f"the audit trail of {kind} {subject.id}")
    content = json.dumps(exported, indent=1, ensure_ascii=False)
    return download(content, f"{kind}-{subject.reference}-trail.json", "application/json")
