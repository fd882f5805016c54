"""Handing out a report's files. Each download is an event."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from django.utils import timezone

from cases.log.writing import Entry, append
from sar.filing import attachment, pdf
from sar.filing.fincen.batch import Batch, build_batch
from sar.reports import events
from sar.reports.actions import ReportError
from sar.reports.document import Document
from sar.reports.readiness import problems_of
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

FORMATS = {"pdf": "application/pdf", "xml": "application/xml", "csv": "text/csv", "zip": "application/zip"}


class Download(NamedTuple):
    name: str
    content: bytes


def export(*, documents: Sequence[Document], extension: str, user: User) -> Download:
    """A PDF or CSV is of one report. The XML, and the archive of its attachments, may be a batch of several."""
    require(user, Permission.VIEW_REPORTS)
    for document in documents:
        if (approval := document.record.approval) and approval.payload.digest != document.digest:
            raise ReportError(f"{document.report} no longer matches the hash of its approval. Run verify_log.")
    first, numbers = documents[0], {}
    if extension == "pdf":
        download = Download(f"{first.report.reference}.pdf", pdf.as_pdf(first))
    elif extension == "csv":
        download = Download(attachment.file_name(first), attachment.as_csv(first))
    else:
        batch = _batch(documents)
        if extension == "xml":
            numbers = {one.report.id: number for number, one in batch.documents.items()}
        stem = first.report.reference if len(documents) == 1 else f"batch-{timezone.localdate()}"
        download = Download(
            f"{stem}.{extension}", batch.xml if extension == "xml" else attachment.as_zip(batch.attachments)
        )
    exported = partial(events.Exported, name=download.name, digest=sha256(download.content).hexdigest())
    ids = [document.report.id for document in documents]
    append([Entry(one, exported(activity=numbers.get(one, 0)), user.actor) for one in ids])
    return download


def _batch(documents: Sequence[Document]) -> Batch:
    for document in documents:
        if not document.institution.files_with_fincen:
            raise ReportError("FinCEN's XML is only for an institution in the US.")
        if not document.record.approval:
            raise ReportError(f"{document.report} has not been approved, so there is no file for FinCEN yet.")
        # What was filed is a record, and stays available whatever the rules have become.
        if not document.record.filed and (problems := problems_of(document)):
            raise ReportError(f"FinCEN would refuse {document.report}: {problems[0].message} See its Filing tab.")
    return build_batch(documents)
