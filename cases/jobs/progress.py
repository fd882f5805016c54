"""How far a long job has got. It is kept in the cache, as what a job writes in its transaction cannot yet be seen."""

from contextlib import suppress
from typing import NamedTuple

from django.core.cache import cache
from redis import RedisError

KEPT_SECONDS = 600


class Progress(NamedTuple):
    step: str = "Waiting for a worker"
    percent: int = 0


def report(job: str, step: str, done: int, total: int) -> None:
    with suppress(RedisError):
        cache.set(f"progress:{job}", (step, 100 * done // max(total, 1)), KEPT_SECONDS)


def of(job: str) -> Progress:
    with suppress(RedisError):
        return Progress(*cache.get(f"progress:{job}", ()))
    return Progress()
