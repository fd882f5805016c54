"""Whether the database, the broker and the workers answer."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import redis
from django.conf import settings
from django.db import DatabaseError, connection

QUEUES = ("quick", "slow")
HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 5


@dataclass(frozen=True)
class Health:
    database: bool
    broker: bool
    worker: bool
    language_model: bool

    @property
    def ok(self) -> bool:
        return self.database and self.broker and self.worker


@cache
def broker() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)


def record_heartbeat(*, queue: str) -> None:
    with suppress(redis.RedisError):
        broker().set(f"sentrydesk:worker:{queue}", 1, ex=SILENCE_SECONDS)


def check_health() -> Health:
    try:
        heard = broker().exists(*(f"sentrydesk:worker:{queue}" for queue in QUEUES))
    except redis.RedisError:
        heard = None
    return Health(
        database=_database_answers(),
        broker=heard is not None,
        worker=heard == len(QUEUES),
        language_model=bool(os.environ.get("SENTRYDESK_LLM_BASE_URL") and os.environ.get("SENTRYDESK_LLM_MODEL")),
    )


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True
