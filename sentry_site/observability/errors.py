"""Counts of logged errors, kept in Redis so that they add up over all processes and machines."""

import logging
from contextlib import suppress

from redis import RedisError

from sentry_site.broker import redis

SOURCES = ("request", "background")


class CountingHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        source = "request" if record.name.startswith("django.") else "background"
        with suppress(RedisError):
            redis().incr(f"errors:{source}")


def error_counts() -> dict[str, int]:
    with suppress(RedisError):
        return {source: int(redis().get(f"errors:{source}") or 0) for source in SOURCES}
    return {}
