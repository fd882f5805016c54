"""A backup is one ZIP file: the database, and the secrets and anchor without which its log cannot be verified."""

import os
import time
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import connection

from cases.log import checkpoints
from sentry_site.home import private_file, private_folder, secret
from sentry_site.runtime import SetupError, dumps

SECRETS = ("secret_key", "checkpoint_key")
DUMP, ANCHOR = "database.dump", "anchor"


def back_up(path: Path) -> None:
    if path.exists():
        raise SetupError(f"{path} already exists. Choose another name.")
    if not connection.introspection.table_names():
        raise SetupError("The database is empty. Check SENTRYDESK_HOME and DATABASE_URL.")
    checkpoints.seal()
    with private_file(path) as file, ZipFile(file, "w") as archive:
        for name in SECRETS:
            archive.writestr(name, secret(name))
        # Before the dump, which must hold the checkpoint that the anchor names.
        if checkpoints.anchor_path().exists():
            archive.write(checkpoints.anchor_path(), ANCHOR)
        with archive.open(DUMP, "w", force_zip64=True) as entry:
            dumps.dump(entry)


def restore(path: Path) -> None:
    if connection.introspection.table_names():
        raise SetupError("The database is not empty. Restore into a new SENTRYDESK_HOME or an empty DATABASE_URL.")
    try:
        with ZipFile(path) as archive:
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} is damaged")
            secrets = {name: archive.read(name).decode() for name in SECRETS}
            _refuse_other_secrets(secrets)
            with archive.open(DUMP) as entry:
                dumps.load(entry)
            for name, value in secrets.items():
                _put(private_folder("secrets") / name, value.encode())
                setattr(settings, name.upper(), value)
            _put(checkpoints.anchor_path(), archive.read(ANCHOR) if ANCHOR in archive.namelist() else None)
    except (BadZipFile, KeyError) as error:
        raise SetupError(f"{path} is not a whole SentryDesk backup: {error}") from error


def _refuse_other_secrets(secrets: dict[str, str]) -> None:
    for name, value in secrets.items():
        variable = f"SENTRYDESK_{name.upper()}"
        if (os.environ.get(variable) or value) != value:
            raise SetupError(f"{variable} differs from the backup's. Unset it, and the backup's will be used.")


def _put(path: Path, content: bytes | None) -> None:
    # What is there may belong to another database, which could never be verified without it.
    if path.exists() and path.read_bytes() != content:
        path.rename(path.with_name(f"{path.name}.replaced-{int(time.time())}"))
    if content is not None:
        path.parent.mkdir(exist_ok=True)
        with private_file(path) as file:
            file.write(content)
