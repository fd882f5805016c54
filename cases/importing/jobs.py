"""The jobs that import an upload, and erase it later."""

from dataclasses import asdict
from functools import partial
from typing import Any

import msgspec
from django.db import transaction

from cases import jobs
from cases.importing.importer import import_paths
from cases.importing.problems import BadRows, ImportRefused
from cases.importing.uploads import EXPIRE, IMPORT, KEPT_FOR, ImportJob, as_file, options_of
from cases.jobs import progress
from cases.models import Upload, UploadState


def _give_up(claimed: list[jobs.Claimed]) -> None:
    Upload.objects.filter(id=claimed[0].argument["upload"], state=UploadState.IMPORTING).update(
        state=UploadState.REFUSED,
        refusal="The import failed unexpectedly, and nothing was stored. The log has the cause.",
    )


@jobs.handles(IMPORT, give_up=_give_up, atomic=False, attempts=3)
def _import(claimed: list[jobs.Claimed]) -> None:
    job = msgspec.convert(claimed[0].argument, ImportJob)
    with transaction.atomic():
        upload = Upload.objects.select_for_update().filter(id=job.upload, state=UploadState.IMPORTING).first()
        if upload is not None:
            Upload.objects.filter(id=upload.id).update(**_outcome(upload, job))


def _outcome(upload: Upload, job: ImportJob) -> dict[str, Any]:
    try:
        with as_file(upload) as path:
            result = import_paths(
                [path],
                actor=job.actor,
                options=options_of(upload),
                skip_bad_rows=job.skip_bad_rows,
                correct=job.correct,
                history=job.history,
                again=job.again,
                progress=partial(progress.report, str(upload.id)),
            )
    except BadRows as error:
        return {
            "state": UploadState.REFUSED,
            "refusal": error.advice,
            "rejections": list(map(asdict, error.rejections)),
        }
    except ImportRefused as error:
        return {"state": UploadState.REFUSED, "refusal": str(error).replace("\0", "")}
    upload.parts.all().delete()
    return {
        "state": UploadState.IMPORTED,
        "result": msgspec.to_builtins(result.files[0]) | {"number": result.number},
        "cases_opened": result.cases_opened,
        "rejections": [] if result.number else list(map(asdict, result.rejections)),
    }


@jobs.handles(EXPIRE, give_up=lambda claimed: None)
def _expire(claimed: list[jobs.Claimed]) -> None:
    upload = Upload.objects.filter(id=claimed[0].argument)
    if upload.filter(state=UploadState.IMPORTING).exists():
        jobs.enqueue(EXPIRE, [claimed[0].argument], delay=KEPT_FOR)
    else:
        upload.delete()
