"""The folder that holds one installation's data and secrets."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def home() -> Path:
    return Path(os.environ.get("SENTRYDESK_HOME") or "~/.sentrydesk").expanduser().absolute()


def secret(name: str) -> str:
    """The value of SENTRYDESK_<NAME>, or else one that is generated once and kept in the home."""
    if given := os.environ.get(f"SENTRYDESK_{name.upper()}"):
        return given
    folder = home() / "secrets"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / name
    with FileLock(folder / ".lock"):
        if not path.exists():
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()
