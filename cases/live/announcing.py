"""Telling open pages that streams have grown. A message is only a wake-up: pages read events from the log."""

import asyncio
import logging
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from threading import Thread
from uuid import UUID

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)


def group_of(stream_kind: str) -> str:
    return f"log.{stream_kind}"


def announce(kinds: Mapping[UUID, str]) -> None:
    by_kind = defaultdict(list)
    for stream, kind in kinds.items():
        by_kind[kind].append(str(stream))
    for kind, streams in by_kind.items():
        asyncio.run_coroutine_threadsafe(_send(kind, streams), _loop(os.getpid()))


async def _send(kind: str, streams: list[str]) -> None:
    try:
        await get_channel_layer().group_send(group_of(kind), {"type": "log.appended", "streams": streams})
    except Exception:
        logger.warning("Open pages could not be woken; they will catch up by themselves")


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop for each process keeps its Redis connection, and keeps the sender from waiting on it."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="announcer", daemon=True).start()
    return loop
