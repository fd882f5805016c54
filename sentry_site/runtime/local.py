"""A command's use of the local PostgreSQL and Valkey, which all commands on one home share."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import redis

from sentry_site.home import home, private_folder
from sentry_site.runtime import SetupError, programs
from sentry_site.runtime.child_processes import python_environment, python_module
from sentry_site.runtime.locks import is_free, locked, try_lock
from sentry_site.runtime.sockets import local_database_url, local_redis_url
from sentry_site.runtime.watchdog import POLL_SECONDS, users_lock

START_SECONDS = 300  # Recovery after a crash replays up to 2 GB of log.


@dataclass
class Service:
    name: str
    connect: Callable[[], object]
    keeper: subprocess.Popen[bytes] | None = None

    @property
    def keeper_lock(self) -> Path:
        return private_folder("run") / f"{self.name}.keeper"

    @property
    def log(self) -> Path:
        return private_folder("logs") / f"{self.name}.log"

    def ensure_keeper(self) -> None:
        if lock := try_lock(self.keeper_lock):
            with lock, self.log.open("a") as log:
                self.keeper = subprocess.Popen(
                    python_module("sentry_site.runtime.watchdog", self.name, lock.fileno()),
                    env=python_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.fileno()],
                    start_new_session=True,
                )

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and not (self.keeper and self.keeper.poll()):
            if self.keeper is None:
                self.ensure_keeper()
            try:
                self.connect()
            except (psycopg.OperationalError, redis.RedisError):
                time.sleep(POLL_SECONDS)
            else:
                return
        ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
        raise SetupError(f"The local {self.name} did not start. The end of {self.log}:\n{ending}")

    def has_users(self) -> bool:
        # The keeper takes this lock too, but exclusively, while it stops the service.
        return not is_free(users_lock(self.name)) and is_free(users_lock(self.name), shared=True)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        try:
            with locked(users_lock(self.name), shared=True):
                self.ensure_keeper()
                yield
        finally:
            while not is_free(self.keeper_lock) and not self.has_users():
                time.sleep(POLL_SECONDS)


POSTGRES = Service("postgres", lambda: psycopg.connect(local_database_url(home()), connect_timeout=5).close())
VALKEY = Service("valkey", lambda: redis.Redis.from_url(local_redis_url(home()), retry=None).ping())


def needed() -> list[Service]:
    """The local services that no URL in the environment replaces."""
    replaced_by = {"DATABASE_URL": POSTGRES, "REDIS_URL": VALKEY}
    return [service for variable, service in replaced_by.items() if not os.environ.get(variable)]


@contextmanager
def local_services() -> Iterator[None]:
    with ExitStack() as stack:
        for service in needed():
            programs.prefix()  # Here rather than in the keeper, so that the user sees a download and its failure.
            service.keeper = None
            stack.enter_context(service.in_use())
        for service in needed():
            service.wait_until_ready()
        yield
