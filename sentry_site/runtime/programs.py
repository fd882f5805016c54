"""PostgreSQL, Valkey and pango from conda-forge, installed once for all of a user's homes."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from sentry_site.home import private_folder
from sentry_site.runtime import SetupError
from sentry_site.runtime.child_processes import python_environment, python_module
from sentry_site.runtime.locks import locked

PACKAGES = ("postgresql 18.*", "pgvector >=0.8", "valkey-server >=8", "pango >=1.54", "fonts-conda-forge")


def cache_folder() -> Path:
    if given := os.environ.get("SENTRYDESK_CACHE"):
        return Path(given).expanduser().resolve()
    if os.geteuid() == 0:
        # PostgreSQL runs as another user then, who cannot enter root's home.
        return Path("/var/cache/sentrydesk")
    user_home = Path.home()
    return user_home / ".cache/sentrydesk" if os.access(user_home, os.W_OK) else private_folder("cache")


def prefix() -> Path:
    """The folder that holds `bin`, `lib` and `fonts`. The first call on a machine downloads them."""
    folder = cache_folder() / hashlib.sha256(repr(PACKAGES).encode()).hexdigest()[:12]
    if (folder / ".complete").exists():
        return folder
    umask = os.umask(0o022)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.with_suffix(".lock")):
            if not (folder / ".complete").exists():
                _install(folder)
                (folder / ".complete").touch()
    finally:
        os.umask(umask)
    return folder


def program(name: str) -> str:
    return str(prefix() / "bin" / name)


def _install(folder: Path) -> None:
    channel = os.environ.get("SENTRYDESK_CONDA_CHANNEL", "conda-forge")
    print(f"Installing PostgreSQL, Valkey and pango into {folder}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    command = python_module("sentry_site.runtime.download", folder, channel, *PACKAGES)
    done = subprocess.run(command, env=python_environment(), stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SetupError(
            f"Could not download PostgreSQL, Valkey and pango: {done.stdout.strip()}\n"
            "Check the network and run this again, or set SENTRYDESK_CONDA_CHANNEL to a mirror of conda-forge."
        )
