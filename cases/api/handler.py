"""Serving API calls from threads that are kept. Django's ASGI handler would start one for each call."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application

from cases.api.guard import refuse_large_bodies
from cases.api.middleware import is_call
from cases.api.waiting import PendingResponse, Verdicts

THREADS = 64


def protocols(pages: Any) -> dict[str, Any]:
    """The ASGI applications for HTTP, which hands all but API calls to `pages`, and for the process's lifespan."""
    django, threads = get_wsgi_application(), ThreadPoolExecutor(THREADS, "api")
    verdicts = Verdicts(threads)

    def respond(scope: dict[str, Any], body: IO[bytes]) -> Any:
        request_started.send(sender=type(django), scope=scope)
        response = django.get_response(ASGIRequest(scope, body))
        response.close()  # which returns this thread's database connection to the pool
        return response

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if not is_call(scope["path"]):
            await pages(scope, receive, send)
            return
        began = time.monotonic()
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body:
            if not await _read_into(body, receive):
                return
            response = await asyncio.get_running_loop().run_in_executor(threads, respond, scope, body)
        if isinstance(response, PendingResponse):
            await verdicts.complete(response, began)
        headers = [(name.encode(), value.encode("latin-1")) for name, value in response.items()]
        await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": response.content})

    return {"http": refuse_large_bodies(application), "lifespan": verdicts.lifespan}


async def _read_into(body: IO[bytes], receive: Any) -> bool:
    """False if the client went away before the end."""
    while (message := await receive())["type"] == "http.request":
        body.write(message.get("body", b""))
        if not message.get("more_body"):
            body.seek(0)
            return True
    return False
