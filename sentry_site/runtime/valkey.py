"""The local Valkey. It carries only wake-ups and caches, so it stores nothing on disk."""

import os

from sentry_site.home import home
from sentry_site.runtime.child_processes import Child
from sentry_site.runtime.programs import program
from sentry_site.runtime.sockets import claim_socket_folder


def prepare() -> Child:
    folder = claim_socket_folder(home(), "valkey", owner=os.geteuid())
    listen = ["--port", "0", "--unixsocket", str(folder / "socket"), "--unixsocketperm", "700"]
    storage = ["--save", "", "--maxmemory", "128mb", "--maxmemory-policy", "allkeys-lru"]
    command = [program("valkey-server"), *listen, *storage, "--loglevel", "warning"]
    return Child("valkey", command, options={"cwd": folder, "env": {"LC_ALL": "C"}})
