"""Signals for the processes that a test has started."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def children_of(pid):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if parent_of(entry.name) == pid:
                found.append(int(entry.name))
    return found


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
