"""A running `up` in a home of its own, and the commands and processes of that home."""

import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil
import psycopg

from evaluation.benchmark.measurements import BenchmarkError
from sentry_site.runtime.child_processes import python_environment, python_module
from sentry_site.runtime.sockets import local_database_url

# Everything else is left at its default, and nothing may point at the operator's own database or model.
INHERITED = ("CACHE", "CONDA_CHANNEL", "WEB_PROCESSES", "QUICK_PROCESSES")


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_mb: float


@dataclass
class Installation:
    folder: Path
    port: int = 0
    passwords: dict[str, str] = field(default_factory=dict)
    up_pid: int = 0

    @property
    def home(self) -> Path:
        return self.folder / "home"

    def environment(self) -> dict[str, str]:
        kept = {f"SENTRYDESK_{name}" for name in INHERITED}
        return {
            name: value
            for name, value in python_environment().items()
            if name in kept or not name.startswith(("SENTRYDESK_", "DATABASE_URL", "REDIS_URL"))
        } | {"SENTRYDESK_HOME": str(self.home)}

    def command(self, *arguments: object) -> Finished:
        began, peak = time.perf_counter(), 0
        with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
            command = python_module("sentry_site", *arguments)
            with psutil.Popen(command, env=self.environment(), stdout=output, stderr=errors) as process:
                while process.poll() is None:
                    with suppress(psutil.Error):
                        peak = max(peak, process.memory_info().rss)
                    time.sleep(0.02)
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                raise BenchmarkError(f"{arguments[0]} failed: {(output.read() + errors.read())[-2000:]}")
            return Finished(output.read(), time.perf_counter() - began, peak / 1e6)

    def memory_mb(self) -> float:
        """Of `up` and all under it, the database and broker included. A shared page is counted once."""
        up, total = psutil.Process(self.up_pid), 0
        for process in (up, *up.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6

    def value(self, query: str) -> Any:
        with psycopg.connect(local_database_url(self.home)) as connection:
            return connection.execute(query).fetchall()[0][0]

    def database_bytes(self) -> int:
        return self.value("SELECT pg_database_size(current_database())")

    def wait_for_jobs(self) -> None:
        """Until no work is due or under way."""
        while self.value("SELECT count(*) FROM cases_job WHERE due_at <= now() OR attempts > 0"):
            time.sleep(0.2)


@contextmanager
def throwaway_installation() -> Iterator[Installation]:
    with TemporaryDirectory(prefix="sentrydesk-benchmark-") as folder:
        installation = Installation(Path(folder))
        command = python_module("sentry_site", "up", "--port", 0)
        with subprocess.Popen(command, env=installation.environment(), stdout=subprocess.PIPE, text=True) as up:
            try:
                installation.up_pid = up.pid
                for line in up.stdout or ():
                    if sign_in := re.match(r"Sign in as (\S+) with password (\S+)", line):
                        installation.passwords[sign_in[1]] = sign_in[2]
                    if address := re.search(r"http://127\.0\.0\.1:(\d+)/", line):
                        installation.port = int(address[1])
                        break
                else:
                    raise BenchmarkError("up did not start; the cause is above.")
                yield installation
            finally:
                up.send_signal(signal.SIGINT)
                up.wait()
