"""WebSockets that follow the log."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace
from typing import Any, ClassVar, cast
from urllib.parse import parse_qs, urlsplit
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, parse_cookie

from cases.accounts.api_keys import allows, find_key
from cases.api.serializers import EventSerializer
from cases.live.announcing import group_of
from cases.log.reading import read
from cases.models import Scope, Stream
from sentry_site.accounts.roles import Permission
from sentry_site.accounts.sessions import outstanding_step
from sentry_site.models import User

RECHECK_SECONDS = 5.0
FORBIDDEN = 4403


class LogConsumer(AsyncJsonWebsocketConsumer):
    """Calls `catch_up` on connecting, when the log grows, and every few seconds in case a wake-up was lost.

    Each time, it first checks the session or key afresh, so that a sign-out, idleness or deactivation ends it.
    """

    required_permission: ClassVar[Permission]
    stream_kind: ClassVar[str]
    key_scope: ClassVar[Scope | None] = None
    pause_seconds: ClassVar[float] = 0.0

    user: User | None = None
    _follower: asyncio.Task[None] | None = None

    def exists(self) -> bool:
        return True

    def concerns(self, streams: list[str]) -> bool:
        return True

    def catch_up(self, *, woken: bool) -> list[Any]:
        """The messages to send now. It runs in a thread, and may use the database."""
        raise NotImplementedError

    async def connect(self) -> None:
        self._woken = asyncio.Event()
        if not await database_sync_to_async(lambda: self._permitted() and self.exists())():
            await self.close(FORBIDDEN)
            return
        await self.channel_layer.group_add(group_of(self.stream_kind), self.channel_name)
        await self.accept()
        self._follower = asyncio.create_task(self._follow())

    async def disconnect(self, code: int) -> None:
        if self._follower:
            self._follower.cancel()
            await self.channel_layer.group_discard(group_of(self.stream_kind), self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        """The socket only speaks."""

    async def log_appended(self, message: dict[str, Any]) -> None:
        if self.concerns(message["streams"]):
            self._woken.set()

    async def _follow(self) -> None:
        @database_sync_to_async
        def next_messages(woken: bool) -> list[Any] | None:
            return self.catch_up(woken=woken) if self._permitted() else None

        # The log may have grown between the making of the page and the opening of its socket.
        woken, code = True, 1011
        try:
            while (messages := await next_messages(woken)) is not None:
                for message in messages:
                    await self.send_json(message)
                await asyncio.sleep(self.pause_seconds)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), RECHECK_SECONDS)
                woken = self._woken.is_set()
                self._woken.clear()
            code = FORBIDDEN
        except PermissionDenied:
            code = FORBIDDEN
        finally:
            # The client reconnects after any other close, and resumes where it was.
            with suppress(Exception):
                await self.close(code)

    def _permitted(self) -> bool:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        if "authorization" in headers and self.key_scope and (key := find_key(headers["authorization"])):
            return allows(key, self.key_scope)
        # A browser sends its cookies to a socket that any site opens, so the origin must be this very site.
        origin = headers.get("origin", "")
        if not origin or (
            urlsplit(origin).netloc != headers.get("host") and origin not in settings.CSRF_TRUSTED_ORIGINS
        ):
            return False
        session_key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
        session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
        user = get_user(cast(HttpRequest, SimpleNamespace(session=session)))
        self.user = user if isinstance(user, User) and not outstanding_step(user) else None
        return self.user is not None and self.user.can(self.required_permission)


class StreamConsumer(LogConsumer):
    """Replays the stream in the URL, from `?after=SEQUENCE`, and then follows it."""

    after = 0

    @property
    def stream(self) -> UUID:
        return self.scope["url_route"]["kwargs"]["stream"]

    async def connect(self) -> None:
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", [""])[0]
        self.after = int(after) if after.isdecimal() and len(after) < 10 else 0
        await super().connect()

    def exists(self) -> bool:
        return Stream.objects.filter(id=self.stream, kind=self.stream_kind).exists()

    def concerns(self, streams: list[str]) -> bool:
        return str(self.stream) in streams

    def catch_up(self, *, woken: bool) -> list[Any]:
        events = read(self.stream, after=self.after)
        self.after += len(events)
        return list(EventSerializer(events, many=True).data)


class TraceConsumer(StreamConsumer):
    required_permission = Permission.VIEW_CASES
    stream_kind = "case"
    key_scope = Scope.READ
    # Higher apps add reasons to keep a case's trace from a user.
    withheld: ClassVar[list[Callable[[User, UUID], bool]]] = []

    def exists(self) -> bool:
        return super().exists() and not self._withheld()

    def catch_up(self, *, woken: bool) -> list[Any]:
        messages = super().catch_up(woken=woken)
        # Asked after reading, since the events just read may be the very reason.
        if messages and self._withheld():
            raise PermissionDenied
        return messages

    def _withheld(self) -> bool:
        return any(self.user and reason(self.user, self.stream) for reason in self.withheld)
