#!/usr/bin/env python3
"""The entry point of a checkout: `sentrydesk`, after installing its requirements where they are missing."""

import fcntl
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"


def requirements(*, dev: bool) -> list[str]:
    import tomllib

    lines = [line.partition("#")[0].strip() for line in (ROOT / "requirements.txt").read_text().splitlines()]
    if dev:
        lines += tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["dev"]
    return [line for line in lines if line]


def installed(lines: list[str]) -> bool:
    try:
        from packaging.requirements import Requirement

        return all(metadata.version(each.name) in each.specifier for each in map(Requirement, lines))
    except ImportError:  # A distribution that is not found is one too.
        return False


def refresh_venv() -> None:
    wanted = requirements(dev=True)
    stamp, text = VENV / "installed.txt", "\n".join(wanted)
    with (ROOT / ".venv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp.exists() and stamp.read_text() == text:
            return
        print(f"Installing the Python requirements into {VENV}", file=sys.stderr)
        if not (VENV / "bin/pip").exists():
            subprocess.run([sys.executable, "-m", "venv", VENV], stdout=sys.stderr, check=True)
        subprocess.run([VENV / "bin/python", "-m", "pip", "install", "-q", *wanted], stdout=sys.stderr, check=True)
        stamp.write_text(text)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("SentryDesk needs Python 3.11 or later.")
    in_venv = Path(sys.prefix).resolve() == VENV.resolve()
    if not installed(requirements(dev=sys.argv[1:2] == ["test"])):
        try:
            refresh_venv()
        except subprocess.CalledProcessError:
            sys.exit("Could not install the Python requirements; the cause is above. Mend it and run this again.")
        except OSError as error:
            sys.exit(f"Could not make {VENV}: {error}")
        if not in_venv:
            os.execv(VENV / "bin/python", [VENV / "bin/python", ROOT / "manage.py", *sys.argv[1:]])

    from sentry_site import cli

    cli.main()


if __name__ == "__main__":
    main()
