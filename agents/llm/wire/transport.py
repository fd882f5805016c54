"""One request through the `openai` client, under a deadline, with every way of failing classified."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from threading import Semaphore
from typing import Any, Literal
from urllib.parse import parse_qsl

from agents.llm.failures import Failure, ModelError
from agents.llm.wire.replies import error_in
from sentry_site.llm_settings import Endpoint

Path = Literal["chat", "embeddings"]
CONNECT_SECONDS = 5
STATUS_FAILURES = {
    401: Failure.AUTHENTICATION,
    402: Failure.AUTHENTICATION,
    403: Failure.AUTHENTICATION,
    408: Failure.TIMEOUT,
    429: Failure.RATE_LIMIT,
}
LONGEST_PAUSE = 3600


@dataclass
class Line:
    """What this process's calls to one endpoint share."""

    slots: Semaphore
    # The parts of a request that the endpoint has refused, or kept ignoring. See `dialect`.
    unsupported: set[str] = field(default_factory=set)
    tools_ignored: int = 0
    paused_until: float = 0

    @asynccontextmanager
    async def slot(self, deadline: float) -> AsyncIterator[None]:
        # Each job has its own event loop, so no loop's semaphore would do.
        while not self.slots.acquire(blocking=False):
            if time.monotonic() > deadline:
                raise ModelError(Failure.TIMEOUT, "The time ran out while other calls had the endpoint.")
            await asyncio.sleep(0.02)
        try:
            yield
        finally:
            self.slots.release()


@cache
def line_to(endpoint: Endpoint) -> Line:
    return Line(Semaphore(endpoint.concurrency), set() if endpoint.tools else {"tools"})


@cache
def _certificates() -> ssl.SSLContext:
    return ssl.create_default_context()


@dataclass
class Request:
    endpoint: Endpoint
    path: Path
    body: dict[str, Any]
    retries: int = 0

    async def send(self, seconds: float) -> bytes:
        """The reply's body. The client's own timeout is for each read, which a trickle of bytes never trips."""
        import openai  # It takes a second to import, which an installation without a model need not pay.

        endpoint, line, end = self.endpoint, line_to(self.endpoint), time.monotonic() + seconds
        if line.paused_until >= end:
            raise ModelError(Failure.RATE_LIMIT, "The endpoint has asked for a pause that is not yet over.")
        deadline, too_late = asyncio.timeout(seconds), None

        def on_retry(retry: Any) -> None:
            nonlocal too_late
            if time.monotonic() + retry.planned_delay < end:
                self.retries += 1
            else:
                too_late = _refusal(retry.status_code) if retry.status_code else None
                deadline.reschedule(0)

        async def note_pause(response: Any) -> None:
            if response.status_code == 429 and (pause := response.headers.get("retry-after", "")).isdecimal():
                line.paused_until = time.monotonic() + min(float(pause), LONGEST_PAUSE)

        # The client would put the path after a query, such as Azure's api-version.
        base_url, _, query = endpoint.url.partition("?")
        client = openai.AsyncOpenAI(
            base_url=base_url,
            default_query=dict(parse_qsl(query, keep_blank_values=True)),
            api_key=endpoint.key or "none",
            max_retries=endpoint.retries,
            on_retry=on_retry,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            # A redirect would carry the prompt to an address that nobody chose.
            http_client=openai.DefaultAsyncHttpxClient(
                verify=_certificates(),
                follow_redirects=False,
                event_hooks={"response": [_give_true_status, note_pause]},
            ),
        )
        resource: Any = client.chat.completions if self.path == "chat" else client.embeddings
        try:
            async with client, deadline:
                await asyncio.sleep(line.paused_until - time.monotonic())
                response = await resource.with_raw_response.create(model=endpoint.model, **self.body)
        except (TimeoutError, openai.APITimeoutError):
            raise too_late or ModelError(Failure.TIMEOUT, f"There was no reply in {seconds:.3g} seconds.") from None
        except openai.APIStatusError as error:
            raise _refusal(
                error.status_code, self._without_key(error.response.content).decode(errors="replace")
            ) from None
        except openai.APIError:
            raise ModelError(Failure.SERVER, "The endpoint could not be reached, or broke off its reply.") from None
        return self._without_key(response.content)

    def _without_key(self, body: bytes) -> bytes:
        # Some providers quote the key. A placeholder such as "ollama" is no secret, and may be an ordinary word.
        key = self.endpoint.key.encode()
        return body.replace(key, b"[key]") if len(key) >= 8 else body


async def _give_true_status(response: Any) -> None:
    """An error inside a 200 is an outage, and is retried and reported like any other."""
    if response.status_code == 200 and (error := error_in(await response.aread())) is not None:
        code = error.get("code")
        response.status_code = code if isinstance(code, int) and code in STATUS_FAILURES else 502


def _refusal(status: int, said: str = "") -> ModelError:
    failure = STATUS_FAILURES.get(status, Failure.SERVER if status >= 500 else Failure.PROTOCOL)
    # Gemini answers a wrong key with 400.
    if status == 400 and "api key" in said.lower():
        failure = Failure.AUTHENTICATION
    return ModelError(failure, f"The endpoint answered with HTTP {status}.", said=said[:2000])
