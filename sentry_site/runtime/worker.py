"""One Celery worker. Its argument is the queue that it works on."""

import gc
import os
import sys
from typing import Any

from celery import signals
from django.conf import settings
from django.db import close_old_connections

from sentry_site.celery import app
from sentry_site.observability.health import HEARTBEAT_SECONDS, record_heartbeat


@signals.task_prerun.connect
def replace_broken_connection(**_: Any) -> None:
    close_old_connections()


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@signals.worker_init.connect
def share_memory_with_forks(**_: Any) -> None:
    gc.freeze()
    gc.set_threshold(50_000)  # A batch of evidence is tens of thousands of rows, none of them in a cycle.


@signals.heartbeat_sent.connect
def report_alive(**_: Any) -> None:
    record_heartbeat(queue=sys.argv[1])


def arguments(queue: str) -> list[str]:
    pool, size = ("prefork", settings.QUICK_PROCESSES) if queue == "quick" else ("threads", settings.SLOW_THREADS)
    identity = [f"--queues={queue}", f"--hostname={queue}-{os.getpid()}@%h"]
    signs_of_life = [f"--heartbeat-interval={HEARTBEAT_SECONDS}", "--without-mingle", "--without-gossip"]
    return ["worker", *identity, f"--pool={pool}", f"--concurrency={size}", *signs_of_life]


if __name__ == "__main__":
    app.start(["--quiet", *arguments(sys.argv[1])])
