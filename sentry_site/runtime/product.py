"""The product's own processes: web servers, workers and the scheduler."""

import errno
import http.client
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from django.conf import settings

from sentry_site.observability.health import QUEUES, check_health
from sentry_site.runtime import SetupError, local
from sentry_site.runtime.child_processes import Child, python_environment, python_module

START_SECONDS = 180
CELERY_ENVIRONMENT = {
    # Celery warns about root because of pickled tasks, and ours are JSON.
    "C_FORCE_ROOT": "1",
    "PYTHONWARNINGS": "ignore:::celery.platforms",
    # The checks would import every page into every worker.
    "CELERY_SKIP_CHECKS": "1",
}


def listen(host: str, port: int) -> socket.socket:
    """The socket belongs to the parent, so requests wait in it while a web process restarts."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SetupError(f"Port {port} is already in use. Choose another with --port.") from error
        raise SetupError(f"Cannot listen on {host} port {port}: {error}") from error


def web_children(listener: socket.socket) -> list[Child]:
    command = python_module("sentry_site.runtime.web", listener.fileno())
    options = {"pass_fds": [listener.fileno()], "env": python_environment()}
    return [Child(f"web-{number + 1}", command, options=options) for number in range(settings.WEB_PROCESSES)]


def worker_children() -> list[Child]:
    options = {"env": python_environment() | CELERY_ENVIRONMENT, "stdout": subprocess.DEVNULL}
    workers = [Child(queue, python_module("sentry_site.runtime.worker", queue), options=options) for queue in QUEUES]
    return [*workers, Child("beat", python_module("sentry_site.runtime.beat"), options=options)]


def wait_until_healthy(children: Sequence[Child], *, port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not (check_health().ok and _answers(port)):
        for child in children:
            if not child.is_running():
                raise SetupError(f"The {child.name} process did not start; the cause is above.")
        if time.monotonic() > deadline:
            raise SetupError(f"/health did not answer 200 within {START_SECONDS} seconds.")
        time.sleep(0.2)


def supervise(children: Sequence[Child]) -> NoReturn:
    while True:
        for service in local.needed():
            service.ensure_keeper()
        for child in children:
            child.revive()
        time.sleep(0.2)


def _answers(port: int) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=2)) as client:
        try:
            client.request("GET", "/health")
            return client.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
