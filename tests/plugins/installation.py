"""SentryDesk as its users run it: real commands on a home of their own."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from celery import Celery
from django.conf import settings
from django.test import override_settings

from sentry_site.celery import app
from sentry_site.db.url import database_settings
from sentry_site.runtime.scratch import default_database
from sentry_site.runtime.sockets import local_database_url, local_redis_url

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def wait_for(condition, *, seconds=60, what="the condition"):
    """The first true value that `condition()` returns."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return value


@dataclass
class Reply:
    status: int
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Server:
    """A command that keeps running, such as `up`."""

    process: subprocess.Popen
    log: Path

    def output(self):
        return self.log.read_text()

    def address(self):
        assert self.process.poll() is None, self.output()
        return re.search(r" at (http://127\.0\.0\.1:\d+)/", self.output())

    @property
    def url(self):
        return wait_for(self.address, seconds=180, what="the server's address")[1]

    def call(self, method, path, body=None, *, key=None):
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
                return Reply(response.status, response.read())
        except urllib.error.HTTPError as error:
            return Reply(error.code, error.read())


@dataclass
class Installation:
    home: Path
    variables: dict = field(default_factory=dict)

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        return inherited | {"SENTRYDESK_HOME": str(self.home)} | self.variables

    def run(self, *arguments, check=True):
        command = [sys.executable, MANAGE, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=300)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    @contextmanager
    def serving(self, *arguments):
        with tempfile.NamedTemporaryFile(prefix="sentrydesk-", suffix=".log") as log:
            command = [sys.executable, MANAGE, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
            try:
                yield Server(process, Path(log.name))
            finally:
                process.send_signal(signal.SIGINT)
                process.wait(90)

    def pid(self, name):
        return int((self.home / "run" / f"{name}.pid").read_text())

    def urls(self):
        """DATABASE_URL and REDIS_URL of this home's local services."""
        return {"DATABASE_URL": local_database_url(self.home), "REDIS_URL": local_redis_url(self.home)}

    @contextmanager
    def attached(self):
        """Points this process's ORM, wake-ups and broadcasts at the installation, which must be running."""
        urls = self.urls()
        layer = settings.CHANNEL_LAYERS["default"] | {"CONFIG": {"hosts": [urls["REDIS_URL"]]}}
        with (
            Celery(broker=urls["REDIS_URL"].replace("unix://", "redis+socket://"), set_as_current=False) as sender,
            mock.patch.object(app, "producer_or_acquire", sender.producer_or_acquire),
            override_settings(CHANNEL_LAYERS={"default": layer}, SENTRYDESK_HOME=self.home),
            default_database(**database_settings(urls["DATABASE_URL"])),
        ):
            yield


def small_installation(home, **variables):
    """One that shares this process's secrets, and that starts as few processes as it can."""
    defaults = {
        "SENTRYDESK_SECRET_KEY": settings.SECRET_KEY,
        "SENTRYDESK_CHECKPOINT_KEY": settings.CHECKPOINT_KEY,
        "SENTRYDESK_WEB_PROCESSES": "1",
        "SENTRYDESK_QUICK_PROCESSES": "1",
    }
    return Installation(home, defaults | variables)
