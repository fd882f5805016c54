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
        headers, is_call = dict(scope["headers"]), scope["path"].startswith("/api/")
        limit = MAX_BODY_BYTES if is_call else settings.UPLOAD_LIMIT + ROOM_FOR_A_FORM
        size = int(headers.get(b"content-length", 0))
        if b"transfer-encoding" in headers:
            # Django takes a body of unstated length for an empty one.
            size, receive = await _gather(receive)
            scope = scope | {"headers": [*scope["headers"], (b"content-length", b"%d" % size)]}
            limit = min(limit, MAX_BODY_BYTES)
        if size <= limit:
            await application(scope, receive, send)
        elif is_call:
            await _refuse(send, b"application/json", msgspec.json.encode(error_body(TooLargeError())))
        else:
            stated = filesizeformat(min(limit, settings.UPLOAD_LIMIT))
            message = f"The upload is over the limit of {stated}. Import it with the import_data command instead."
            await _refuse(send, b"text/plain; charset=utf-8", message.encode())

    return guarded


async def _gather(receive: Any) -> tuple[int, Any]:
    """The size of a chunked body, read no further than the limit, and a `receive` that starts with it."""
    body, message = bytearray(), {"more_body": True}
    while message.get("more_body") and len(body) <= MAX_BODY_BYTES:
        message = await receive()
        body += message.get("body", b"")
    waiting = [message | {"body": body}]

    async def again() -> Any:
        return waiting.pop() if waiting else await receive()

    return len(body), again


async def _refuse(send: Any, content_type: bytes, body: bytes) -> None:
    headers = [(b"content-type", content_type), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
