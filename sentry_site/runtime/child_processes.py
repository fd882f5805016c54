"""Child processes that are restarted when they die, and that never outlive their parent."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentry_site.home import private_folder

logger = logging.getLogger(__name__)

PROJECT_ROOT = Path(__file__).resolve().parents[2]
PR_SET_PDEATHSIG = 1
RESTART_SECONDS = 1.0
STOP_SECONDS = 20.0
# Each process is meant to use one core, and a library's own threads would only contend with the others.
ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def python_module(name: str, *arguments: object) -> list[str]:
    return [sys.executable, "-P", "-m", name, *map(str, arguments)]


def python_environment() -> dict[str, str]:
    """The environment in which a child finds our modules from any working directory."""
    path = [str(PROJECT_ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    return ONE_CORE | os.environ | {"PYTHONPATH": os.pathsep.join(path)}


@dataclass
class Child:
    name: str
    command: Sequence[str]
    stop_signal: signal.Signals = signal.SIGTERM
    options: dict[str, Any] = field(default_factory=dict)
    process: subprocess.Popen[bytes] = field(init=False)
    started_at: float = field(init=False)

    def start(self) -> None:
        prctl = getattr(ctypes.CDLL(None), "prctl", lambda *_: None)
        # In a session of its own it misses the terminal's Ctrl-C, so the parent chooses the order of stopping.
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, int(self.stop_signal)),
            **{"stdout": sys.stderr, **self.options},
        )
        self.started_at = time.monotonic()
        # Renamed into place, so that no reader finds it empty.
        unfinished = self.pid_file.with_suffix(".new")
        unfinished.write_text(str(self.process.pid))
        unfinished.replace(self.pid_file)

    @property
    def pid_file(self) -> Path:
        return private_folder("run") / f"{self.name}.pid"

    def is_running(self) -> bool:
        return self.process.poll() is None

    def revive(self) -> None:
        if not self.is_running() and time.monotonic() - self.started_at > RESTART_SECONDS:
            logger.warning("%s ended with status %s and is being restarted", self.name, self.process.returncode)
            self.kill()
            self.start()

    def kill(self) -> None:
        """End the process together with any that it forked."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.pid_file.unlink(missing_ok=True)


@contextmanager
def running(children: Sequence[Child]) -> Iterator[None]:
    started = []
    try:
        for child in children:
            child.start()
            started.append(child)
        yield
    finally:
        for child in started:
            child.process.send_signal(child.stop_signal)
        deadline = time.monotonic() + STOP_SECONDS
        for child in started:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()
