"""`POST /api/cases?wait=MS`. A call waits in the event loop, holding no thread and no connection.

Its job is held back from the workers for a moment, and this process runs it, so that it stands behind no backlog. If
this process is too busy or dies, the job falls due and a worker takes it like any other.
"""

import asyncio
import logging
import time
from collections import defaultdict
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import Error, close_old_connections, connection
from redis import RedisError
from rest_framework.response import Response

from cases import jobs
from cases.api.json import JsonRenderer
from cases.api.serializers import case_detail
from cases.lifecycle.intake import INVESTIGATE, Accepted
from cases.live.announcing import group_of
from cases.models import Case

logger = logging.getLogger(__name__)

REHEARSAL_SECONDS = 5


class PendingResponse(Response):
    """The usual 202, which becomes a 200 with the case if its verdict comes in time."""

    def __init__(self, accepted: Accepted, milliseconds: int) -> None:
        super().__init__(accepted, status=202)
        self.case_id, self.seconds = accepted.id, milliseconds / 1000

    def replace_with(self, case: bytes) -> None:
        self.status_code, self.content = 200, case
        self["Content-Length"] = len(case)


class Verdicts:
    def __init__(self, threads: Executor) -> None:
        self.threads = threads
        # One thread, so that the calls that arrive during a run are investigated together in the next. It keeps its
        # connection, and so its planned queries.
        self.panel = ThreadPoolExecutor(1, "panel")
        self.waiting: dict[str, set[asyncio.Event]] = defaultdict(set)
        self.listener: asyncio.Task[None] | None = None

    async def lifespan(self, scope: object, receive: Any, send: Any) -> None:
        """A watchlist takes seconds to index, so the panel is rehearsed before the first call and ever after."""
        loop = asyncio.get_running_loop()
        await receive()
        await loop.run_in_executor(self.panel, _rehearse)
        await send({"type": "lifespan.startup.complete"})
        shutdown = asyncio.ensure_future(receive())
        while not shutdown.done():
            await loop.run_in_executor(self.panel, _rehearse)
            await asyncio.wait([shutdown], timeout=REHEARSAL_SECONDS)
        await send({"type": "lifespan.shutdown.complete"})

    async def complete(self, response: PendingResponse, began: float) -> None:
        loop, woken, stream = asyncio.get_running_loop(), asyncio.Event(), str(response.case_id)
        if self.listener is None or self.listener.done():
            self.listener = asyncio.create_task(self._listen())
        self.waiting[stream].add(woken)
        loop.run_in_executor(self.panel, _investigate).add_done_callback(lambda _: woken.set())
        try:
            # The alert is stored, so the 202 stays true even if the database has gone since.
            with suppress(TimeoutError, Error):
                async with asyncio.timeout(began + response.seconds - time.monotonic()):
                    response.replace_with(await self._decided(response.case_id, woken))
        finally:
            self.waiting[stream].remove(woken)
            if not self.waiting[stream]:
                del self.waiting[stream]

    async def _decided(self, case_id: UUID, woken: asyncio.Event) -> bytes:
        while True:
            await woken.wait()
            woken.clear()
            if case := await asyncio.get_running_loop().run_in_executor(self.threads, _read_if_decided, case_id):
                return case

    async def _listen(self) -> None:
        """For the verdicts of other processes: a worker's, a language model's or another web process's."""
        layer = get_channel_layer()
        with suppress(RedisError, OSError):
            channel = await layer.new_channel()
            await layer.group_add(group_of("case"), channel)
            grown = list(self.waiting)  # Any may have been decided before now.
            while True:
                for stream in grown:
                    for woken in self.waiting.get(stream, ()):
                        woken.set()
                grown = (await layer.receive(channel))["streams"]


def _investigate() -> None:
    try:
        jobs.work_ahead(INVESTIGATE)
    except Error:
        logger.exception("Alerts with a waiting caller are left to the workers")
        connection.close()


def _rehearse() -> None:
    try:
        jobs.rehearse(INVESTIGATE)
    except Exception as error:
        logger.warning("The panel could not be made ready: %s", type(error).__name__)
        connection.close()


def _read_if_decided(case_id: UUID) -> bytes | None:
    """It reads what has been committed, so a verdict that it returns is durable."""
    try:
        case = Case.objects.get(id=case_id)
        return JsonRenderer().render(case_detail(case)) if case.decision else None
    finally:
        close_old_connections()
