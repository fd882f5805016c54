"""Notes and attachments."""

from hashlib import sha256
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from cases.log.writing import record
from review.actions.guards import ReviewError, lock_cases, written
from review.events import FileAttached, NoteAdded
from review.models import Attachment
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

ATTACHMENT_LIMIT_MB = 10


@transaction.atomic
def add_note(*, case_id: UUID, text: str, author: User, file: "UploadedFile[bytes] | None" = None) -> None:
    """Adds a note, a file, or both."""
    require(author, Permission.DECIDE_CASES)
    lock_cases([case_id])
    if text.strip() or file is None:
        record(case_id, NoteAdded(text=written(text, "note")), actor=author.actor)
    if file is not None:
        record(case_id, store_file(file, FileAttached), actor=author.actor)


def store_file(file: "UploadedFile[bytes]", event: type[FileAttached]) -> FileAttached:
    """Keeps the file's bytes, and returns the event that attaches it."""
    if (file.size or 0) > ATTACHMENT_LIMIT_MB << 20:
        raise ReviewError(f"An attachment may be at most {ATTACHMENT_LIMIT_MB} MB.")
    content = file.read()
    digest = sha256(content).hexdigest()
    Attachment.objects.bulk_create([Attachment(sha256=digest, content=content)], ignore_conflicts=True)
    return event(name=written(file.name or "", "file name"), size=len(content), sha256=digest)


def content_of(attached: FileAttached) -> bytes:
    stored = Attachment.objects.filter(sha256=attached.sha256).first()
    if stored is None or sha256(stored.content).hexdigest() != attached.sha256:
        raise ReviewError(f"The stored copy of {attached.name} is not the file that was attached.")
    return bytes(stored.content)
