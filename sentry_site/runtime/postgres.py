"""The local PostgreSQL, with its data in the home."""

import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from sentry_site.home import home
from sentry_site.runtime import SetupError
from sentry_site.runtime.child_processes import Child
from sentry_site.runtime.programs import program
from sentry_site.runtime.sockets import DATABASE, claim_socket_folder

SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    "autovacuum_work_mem": "32MB",
    # New rows are read at once, so their statistics and visibility must not lag far behind.
    "autovacuum_naptime": "15s",
    "max_wal_size": "2GB",
    "wal_compression": "lz4",
    "io_method": "sync",
    # The workers already keep every core busy.
    "max_parallel_workers_per_gather": "0",
    # Statements and error details quote customers' data.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def prepare() -> Child:
    """Make the cluster if it is new. The caller's lock proves that no server is using it."""
    try:
        owner = pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        raise SetupError(f"PostgreSQL needs a user name, and user {os.geteuid()} has none.") from None
    data = home() / "postgres"
    if not data.exists():
        _create_cluster(data)
    (data / "postmaster.pid").unlink(missing_ok=True)
    (data / "pg_hba.conf").write_text("local all all peer map=owner\n")
    (data / "pg_ident.conf").write_text(f'owner "{owner}" {DATABASE}\n')
    sockets = claim_socket_folder(home(), "postgres", owner=_account().pw_uid)
    for stale in sockets.iterdir():
        stale.unlink()
    settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
    command = [program("postgres"), "-k", str(sockets), *settings]
    return Child("postgres", command, stop_signal=signal.SIGINT, options=_inside(data))


def _account() -> pwd.struct_passwd:
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


def _inside(data: Path) -> dict[str, Any]:
    """Options that run a PostgreSQL program on the cluster in `data`."""
    if os.geteuid() != 0:
        return {"cwd": data, "umask": 0o077, "env": {"PGDATA": str(data), "LC_ALL": "C"}}
    # PostgreSQL refuses root, and its stand-in may not cross the folders above the home. So root enters the
    # cluster first, and the program knows it only as its working directory.
    account = _account()
    if data.stat().st_uid != account.pw_uid:
        for path in [*data.rglob("*"), data]:
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
    return {
        "cwd": data,
        "umask": 0o077,
        "env": {"PGDATA": "/proc/self/cwd", "LC_ALL": "C"},
        "user": account.pw_uid,
        "group": account.pw_gid,
        "extra_groups": [],
    }


def _create_cluster(data: Path) -> None:
    # Built aside, so that an interrupted first start leaves no half-made cluster.
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    initdb = [program("initdb"), "-U", DATABASE, "--auth=peer", "--encoding=UTF8", "--locale=C.UTF-8"]
    single_user = [program("postgres"), "--single", "postgres"]
    for command, script in ((initdb, ""), (single_user, f"CREATE DATABASE {DATABASE}")):
        done = subprocess.run(command, input=script, text=True, capture_output=True, **_inside(draft))
        if done.returncode:
            raise SetupError(f"Could not create the database in {data}: {done.stderr.strip()}")
    draft.rename(data)
