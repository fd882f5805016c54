"""Keeps one local service running for as long as any command on its home uses it.

Each such command holds a shared lock, so the service stops after the last of them, however that one ends.
"""

import shutil
import signal
import sys
import time
from pathlib import Path

from sentry_site.home import home, private_folder
from sentry_site.runtime import SetupError, postgres, valkey
from sentry_site.runtime.child_processes import running
from sentry_site.runtime.locks import try_lock
from sentry_site.runtime.sockets import socket_folder

PREPARE = {"postgres": postgres.prepare, "valkey": valkey.prepare}
POLL_SECONDS = 0.05
SETTLED_SECONDS = 10.0


def users_lock(service: str) -> Path:
    return private_folder("run") / f"{service}.users"


def keep(service: str, *, keeper_lock: int) -> None:
    child = PREPARE[service]()
    # The service holds the keeper's lock too, so no second one starts while any process of the first is left.
    child.options["pass_fds"] = [keeper_lock]
    began = time.monotonic()
    try:
        with running([child]):
            while not (no_users := try_lock(users_lock(service))):
                # A service that gives up at its start would do so again, and a command is waiting to hear why.
                if (child.process.poll() or 0) > 0 and time.monotonic() - began < SETTLED_SECONDS:
                    raise SetupError(f"{service} ended with status {child.process.returncode}")
                child.revive()
                time.sleep(POLL_SECONDS)
    finally:
        shutil.rmtree(socket_folder(home(), service))
    no_users.close()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        keep(sys.argv[1], keeper_lock=int(sys.argv[2]))
    except (SetupError, OSError) as error:
        sys.exit(str(error))
