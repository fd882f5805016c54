import os
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.apps import apps
from django.core.asgi import get_asgi_application
from django.urls import re_path
from django.utils.module_loading import module_has_submodule

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sentry_site.settings")
pages = get_asgi_application()

Send = Callable[[dict[str, Any]], Awaitable[None]]


async def no_such_socket(scope: dict[str, Any], receive: object, send: Send) -> None:
    await send({"type": "websocket.close"})


# Each app lists its WebSocket routes in its `sockets` module.
socket_routes = [
    route
    for app in apps.get_app_configs()
    if module_has_submodule(app.module, "sockets")
    for route in import_module(f"{app.name}.sockets").routes
]

application = ProtocolTypeRouter(
    {
        **import_module("cases.api.handler").protocols(pages),
        "websocket": URLRouter([*socket_routes, re_path("", no_such_socket)]),  # type: ignore[arg-type]
    }
)
