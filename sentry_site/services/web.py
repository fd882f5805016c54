"""One web process. Its argument is the listening socket, which it shares with its siblings."""

import os
import socket
import sys

import uvicorn
from django.urls import resolve

if __name__ == "__main__":
    os.environ.setdefault("SENTRYDESK_POOL_SIZE", "16")
    config = uvicorn.Config(
        "sentry_site.asgi:application",
        lifespan="off",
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
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])
