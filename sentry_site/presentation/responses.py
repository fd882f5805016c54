"""What the pages of every app answer with."""

from django.forms import BaseForm
from django.http import HttpResponse
from django.utils.http import content_disposition_header


def download(content: bytes | str, name: str, content_type: str = "application/octet-stream") -> HttpResponse:
    disposition = str(content_disposition_header(as_attachment=True, filename=name))
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def errors_in_words(form: BaseForm) -> str:
    """For a form that is not shown again, so each error names its field."""
    return " ".join(
        f"{form[name].label}: {error}" if name in form.fields else str(error)
        for name, errors in form.errors.items()
        for error in errors
    )
