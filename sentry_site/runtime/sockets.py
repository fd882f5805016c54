"""Where the local services listen."""

import hashlib
import os
import stat
from pathlib import Path
from urllib.parse import quote

from sentry_site.runtime import SetupError

DATABASE = "sentrydesk"


def socket_folder(home: Path, service: str) -> Path:
    # A socket's path may have about 100 characters, which a home's alone can exceed.
    digest = hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:16]
    return Path("/tmp") / f"sentrydesk-{os.geteuid()}-{digest}-{service}"


def claim_socket_folder(home: Path, service: str, *, owner: int) -> Path:
    folder = socket_folder(home, service)
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        found = folder.lstat()
        if found.st_uid != owner or found.st_mode != stat.S_IFDIR | 0o700:
            raise SetupError(f"{folder} is not a private folder of ours. Remove it and run this again.") from None
    else:
        os.chown(folder, owner, -1)
    return folder


def local_database_url(home: Path) -> str:
    return f"postgresql://{DATABASE}@{quote(str(socket_folder(home, 'postgres')), safe='')}:5432/{DATABASE}"


def local_redis_url(home: Path) -> str:
    return f"unix://{socket_folder(home, 'valkey')}/socket"
