"""Copying the default database out and in, with PostgreSQL's own programs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from django.db import connection

from sentry_site.runtime import SetupError
from sentry_site.runtime.programs import program


def dump(target: IO[bytes]) -> None:
    """Write one consistent snapshot, without holding up writers."""
    with _running("pg_dump", "--format=custom", "--compress=zstd") as (_, output):
        shutil.copyfileobj(output, target)


def load(source: IO[bytes]) -> None:
    """Load a dump into an empty database, wholly or not at all."""
    options = ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments"]
    with _running("pg_restore", *options) as (feed, _), suppress(BrokenPipeError), feed:
        shutil.copyfileobj(source, feed)
    connection.cursor().execute("ANALYZE")


@contextmanager
def _running(name: str, *options: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    connection.ensure_connection()
    server = connection.connection.info
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            [program(name), f"--dbname={server.dsn}", "--no-password", *options],
            # Any user of the machine can read a command line.
            env=os.environ | {"PGPASSWORD": server.password},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process:
            assert process.stdin
            assert process.stdout
            yield process.stdin, process.stdout
        if process.returncode:
            errors.seek(0)
            raise SetupError(f"{name} failed: {errors.read().strip()}")
