"""Signed HTTP requests, as standardwebhooks.com specifies them. Nothing here touches the database."""

import asyncio
import hmac
import ssl
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from http import HTTPStatus
from math import ceil
from secrets import token_bytes

import httpx2
import msgspec
from django.utils import timezone
from django.utils.http import parse_http_date

from cases.models import Delivery
from cases.webhooks import addresses

SECRET_PREFIX = "whsec_"
TIMEOUT_SECONDS = 15.0
LONGEST_PAUSE_SECONDS = 24 * 3600
TURN_SECONDS = 2.0
CONNECTIONS = 8
MAX_ANSWER_BYTES = 64 * 1024


class Attempt(msgspec.Struct, frozen=True, omit_defaults=True):
    at: datetime
    milliseconds: int = 0
    status: int | None = None
    error: str = ""
    retry_after: int = 0  # seconds, as the endpoint asked

    @property
    def delivered(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def unreachable(self) -> bool:
        """The trouble is with the endpoint, and not with this message."""
        return self.status in (None, 429, 502, 503, 504)

    @property
    def gone(self) -> bool:
        return self.status == HTTPStatus.GONE

    def __str__(self) -> str:
        redirect = " (redirects are not followed)" if self.status and 300 <= self.status < 400 else ""
        pause = f", retry after {self.retry_after:,} s" if self.retry_after else ""
        return self.error or f"HTTP {self.status}{redirect}{pause}"


def seconds_asked(retry_after: str) -> int:
    """A Retry-After header holds seconds or a date. One that cannot be read asks for nothing."""
    try:
        seconds = int(retry_after) if retry_after.isdecimal() else ceil(parse_http_date(retry_after) - time.time())
    except ValueError:
        return 0
    return min(max(seconds, 0), LONGEST_PAUSE_SECONDS)


def new_secret() -> str:
    return SECRET_PREFIX + b64encode(token_bytes(32)).decode()


def signed_headers(delivery: Delivery, secrets: Sequence[str]) -> dict[str, str]:
    timestamp = str(int(time.time()))
    content = f"{delivery.message}.{timestamp}.{delivery.body}".encode()
    digests = [hmac.digest(b64decode(secret.removeprefix(SECRET_PREFIX)), content, "sha256") for secret in secrets]
    return {
        "webhook-id": delivery.message,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{b64encode(digest).decode()}" for digest in digests),
    }


def send(target: str, secrets: Sequence[str], deliveries: Sequence[Delivery]) -> dict[Delivery, Attempt]:
    """Tries as many as can be started in one turn, and leaves out the rest."""
    url = addresses.parse(target)
    try:
        sender = _Sender(url, addresses.permitted_addresses(url), secrets)
    except addresses.AddressRefusedError as error:
        return {deliveries[0]: Attempt(timezone.now(), error=str(error))}
    asyncio.run(sender.send_all(deliveries))
    return sender.attempts


@cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


class _Sender:
    """Asynchronous because only then can a deadline cover a whole request, however slowly its answer trickles in."""

    def __init__(self, url: httpx2.URL, hosts: list[str], secrets: Sequence[str]) -> None:
        self.url, self.hosts, self.secrets = url, hosts, secrets
        self.attempts: dict[Delivery, Attempt] = {}
        self.ends = time.monotonic() + TURN_SECONDS

    async def send_all(self, deliveries: Sequence[Delivery]) -> None:
        headers = {"host": self.url.netloc.decode(), "content-type": "application/json", "user-agent": "SentryDesk"}
        timeout = httpx2.Timeout(None, connect=TIMEOUT_SECONDS / 2)
        # A proxy named in the environment would make a connection that was never checked.
        async with httpx2.AsyncClient(headers=headers, timeout=timeout, verify=_trust(), trust_env=False) as client:
            waiting = iter(deliveries)
            await asyncio.gather(*(self._work(client, waiting) for _ in range(CONNECTIONS)))

    async def _work(self, client: httpx2.AsyncClient, waiting: Iterator[Delivery]) -> None:
        for delivery in waiting:
            at, status, error, pause = timezone.now(), None, "", 0
            try:
                answer = await asyncio.wait_for(self._post(client, delivery), TIMEOUT_SECONDS)
                status = answer.status_code
                pause = 0 if answer.is_success else seconds_asked(answer.headers.get("retry-after", ""))
            except (TimeoutError, httpx2.TimeoutException):
                error = "No answer in time."
            except httpx2.ConnectError as failure:
                error = f"Could not connect: {failure}"
            except (httpx2.HTTPError, OSError):
                error = "The connection broke, or the answer was not HTTP."
            attempt = Attempt(at, round((timezone.now() - at).total_seconds() * 1000), status, error, pause)
            self.attempts[delivery] = attempt
            if attempt.gone or pause:
                self.ends = 0  # for the other connections too
            if attempt.unreachable or time.monotonic() > self.ends:
                return

    async def _post(self, client: httpx2.AsyncClient, delivery: Delivery) -> httpx2.Response:
        for host in self.hosts[:-1]:
            try:
                return await self._post_to(host, client, delivery)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await self._post_to(self.hosts[-1], client, delivery)

    async def _post_to(self, host: str, client: httpx2.AsyncClient, delivery: Delivery) -> httpx2.Response:
        async with client.stream(
            "POST",
            self.url.copy_with(host=host),
            content=delivery.body,
            headers=signed_headers(delivery, self.secrets),
            extensions={"sni_hostname": self.url.raw_host.decode()},
        ) as response:
            # The answer is read only so that its connection can be used again.
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > MAX_ANSWER_BYTES:
                    break
        return response
