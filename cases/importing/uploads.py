"""An uploaded file's life: received, set up, imported by a worker, and erased."""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from uuid import UUID

import msgspec
from cryptography.fernet import Fernet
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.crypto import salted_hmac

from cases import jobs
from cases.importing.options import Options
from cases.ledger.cards import mask_cards
from cases.models import Upload, UploadPart, UploadState

IMPORT, EXPIRE = "import_upload", "expire_upload"
KEPT_FOR = timedelta(days=1)
PART_BYTES = 1 << 20
EDITABLE = (UploadState.DRAFT, UploadState.REFUSED)


class ImportJob(msgspec.Struct, frozen=True):
    upload: UUID
    actor: str
    skip_bad_rows: bool
    correct: bool
    history: bool = False
    again: Literal["replace", "add"] | None = None


@transaction.atomic
def receive(*, file: "UploadedFile[bytes]", actor: str) -> Upload:
    upload = Upload.objects.create(name=mask_cards(file.name or "upload"), size=file.size or 0, actor=actor)
    for part in iter(partial(file.read, PART_BYTES), b""):
        UploadPart.objects.create(upload=upload, sealed=_cipher().encrypt(part))
    jobs.enqueue(EXPIRE, [upload.id], delay=KEPT_FOR)
    return upload


def set_options(*, upload: Upload, options: Options) -> None:
    upload.options = msgspec.to_builtins(options)
    Upload.objects.filter(id=upload.id, state__in=EDITABLE).update(options=upload.options)


def options_of(upload: Upload) -> Options:
    return msgspec.convert(upload.options, Options)


@transaction.atomic
def start_import(job: ImportJob) -> None:
    """A second click finds the upload already importing, and does nothing."""
    editable = Upload.objects.filter(id=job.upload, state__in=EDITABLE)
    if editable.update(state=UploadState.IMPORTING, refusal="", rejections=[]):
        jobs.enqueue(IMPORT, [job])


def discard(*, upload: Upload) -> None:
    Upload.objects.filter(id=upload.id, state__in=EDITABLE).delete()


@contextmanager
def as_file(upload: Upload) -> Iterator[Path]:
    parts = upload.parts.order_by("id").values_list("sealed", flat=True).iterator(8)
    with TemporaryDirectory() as folder:
        yield write_file(Path(folder), upload.name, (_cipher().decrypt(bytes(part)) for part in parts))


def write_file(folder: Path, name: str, chunks: Iterable[bytes]) -> Path:
    """The name is kept, since it can say which table a file holds. Django has taken any path off it."""
    path = folder / name.encode()[-250:].decode(errors="ignore")
    with path.open("wb") as file:
        file.writelines(chunks)
    return path


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("upload", "", algorithm="sha256").digest()))
