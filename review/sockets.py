from typing import Any

from django.urls import path

from cases.live.consumers import LogConsumer, StreamConsumer
from sentry_site.accounts.roles import Permission


class QueueConsumer(LogConsumer):
    """Says only that some case changed. The page then asks for what its user may see."""

    required_permission = Permission.VIEW_CASES
    stream_kind = "case"
    pause_seconds = 1.5

    def catch_up(self, *, woken: bool) -> list[Any]:
        return [{"changed": True}] if woken else []


class InvestigationConsumer(StreamConsumer):
    required_permission = Permission.VIEW_CASES
    stream_kind = "investigation"


routes: list[Any] = [
    path("ws/queue", QueueConsumer.as_asgi()),
    path("ws/investigations/<uuid:stream>", InvestigationConsumer.as_asgi()),
]
