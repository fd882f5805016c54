"""Django spools a whole body to disk before any view runs, so the API's limit is applied in front of it."""

from typing import Any

import msgspec

from cases.api.errors import TooLargeError, error_body
from cases.api.limits import MAX_BODY_BYTES


def refuse_large_bodies(application: Any) -> Any:
    async def guarded(scope: dict[str, Any], receive: Any, send: Any) -> None:
        length = dict(scope["headers"]).get(b"content-length", b"")
        if scope["path"].startswith("/api/") and length.isdigit() and int(length) > MAX_BODY_BYTES:
            body = msgspec.json.encode(error_body(TooLargeError()))
            headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": body})
        else:
            await application(scope, receive, send)

    return guarded
