"""One web process. Its argument is the listening socket, which it shares with its siblings."""

import gc
import os
import socket
import sys
from typing import Any

import psycopg
import uvicorn
from django.db import connections
from django.urls import resolve
from psycopg_pool import ConnectionPool

check_connection = ConnectionPool.check_connection


def check_or_renew_all(conn: psycopg.Connection[Any]) -> None:
    """One broken connection means a restarted server. The pool would find the rest one by one, sleeping between."""
    try:
        check_connection(conn)
    except psycopg.OperationalError:
        connections["default"].pool.drain()  # type: ignore[attr-defined]
        raise


if __name__ == "__main__":
    os.environ.setdefault("SENTRYDESK_POOL_SIZE", "16")
    # Django gives the pool this method as its check, and has no option for another.
    ConnectionPool.check_connection = check_or_renew_all  # type: ignore[method-assign]
    config = uvicorn.Config(
        "sentry_site.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than a proxy's usual idle limit, so that it never reuses a connection that is being closed.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
        ws_max_size=64 * 1024,
    )
    config.load()
    resolve("/health")  # Imports every view now, rather than during the first request.
    gc.freeze()  # A full collection would otherwise walk all of that, while calls wait.
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])
