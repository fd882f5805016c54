from typing import Any

from django.urls import path

from cases.live.consumers import TraceConsumer

routes: list[Any] = [path("ws/cases/<uuid:stream>", TraceConsumer.as_asgi())]
