"""The folder that holds one installation's data and secrets."""

import os
import secrets
from pathlib import Path

from sentry_site.services.locks import locked


def home() -> Path:
    return Path(os.environ.get("SENTRYDESK_HOME") or "~/.sentrydesk").expanduser().resolve()


def private_folder(name: str) -> Path:
    """A folder in the home that only its owner can enter, made on first use."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home() / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_private(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read, and that a crash leaves either whole or as it was."""
    draft = path.with_name(f".{path.name}.new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def secret(name: str) -> str:
    """The value of SENTRYDESK_<NAME>, or else one that is generated once and kept in the home."""
    if given := os.environ.get(f"SENTRYDESK_{name.upper()}"):
        return given
    path = private_folder("secrets") / name
    with locked(path.with_name(".lock")):
        if not path.exists():
            write_private(path, secrets.token_urlsafe(48).encode())
    return path.read_text()
