"""The folder that holds one installation's data and secrets."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sentry_site.runtime.locks import locked


def home() -> Path:
    return Path(os.environ.get("SENTRYDESK_HOME") or "~/.sentrydesk").expanduser().resolve()


def private_folder(name: str) -> Path:
    """A folder in the home that only its owner can enter, made on first use."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home() / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that only its owner can read, and that appears either whole or not at all."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        try:
            yield file
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)


def secret(name: str) -> str:
    """The value of SENTRYDESK_<NAME>, or else one that is generated once and kept in the home."""
    if given := os.environ.get(f"SENTRYDESK_{name.upper()}"):
        return given
    path = private_folder("secrets") / name
    with locked(path.with_name(".lock")):
        if not path.exists():
            with private_file(path) as file:
                file.write(secrets.token_urlsafe(48).encode())
    return path.read_text()
