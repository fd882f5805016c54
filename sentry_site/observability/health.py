"""Whether the database, the broker and the workers answer, and whether the database has room."""

from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.db import DatabaseError, connection
from redis import RedisError

from sentry_site.broker import redis
from sentry_site.db.storage import can_store

QUEUES = ("quick", "slow")
HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 5


@dataclass(frozen=True)
class Health:
    database: bool
    storage: bool
    broker: bool
    worker: bool
    language_model: bool

    @property
    def ok(self) -> bool:
        return self.database and self.storage and self.broker and self.worker


def record_heartbeat(*, queue: str) -> None:
    with suppress(RedisError):
        redis().set(f"heartbeat:{queue}", 1, ex=SILENCE_SECONDS)


def check_health() -> Health:
    try:
        heard = redis().exists(*(f"heartbeat:{queue}" for queue in QUEUES))
    except RedisError:
        heard = None
    database = _database_answers()
    return Health(
        database=database,
        storage=database and can_store(),
        broker=heard is not None,
        worker=heard == len(QUEUES),
        language_model=settings.LANGUAGE_MODEL is not None,
    )


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return False
    return True
