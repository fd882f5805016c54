"""Django spools a whole body to disk before any view runs, so the limits are applied in front of it."""

from typing import Any

import msgspec
from django.conf import settings
from django.template.defaultfilters import filesizeformat

from cases.api.errors import TooLargeError, error_body
from cases.api.limits import MAX_BODY_BYTES

ROOM_FOR_A_FORM = 1 << 20


def refuse_large_bodies(application: Any) -> Any:
    async def guarded(scope: dict[str, Any], receive: Any, send: Any) -> None:
        length = dict(scope["headers"]).get(b"content-length", b"")
        size = int(length) if length.isdigit() else 0
        if scope["path"].startswith("/api/") and size > MAX_BODY_BYTES:
            await _refuse(send, b"application/json", msgspec.json.encode(error_body(TooLargeError())))
        elif size > settings.UPLOAD_LIMIT + ROOM_FOR_A_FORM:
            limit = filesizeformat(settings.UPLOAD_LIMIT)
            message = f"The upload is over the limit of {limit}. Import it with the import_data command instead."
            await _refuse(send, b"text/plain; charset=utf-8", message.encode())
        else:
            await application(scope, receive, send)

    return guarded


async def _refuse(send: Any, content_type: bytes, body: bytes) -> None:
    headers = [(b"content-type", content_type), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
