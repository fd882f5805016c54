from typing import Any

from django.urls import path

from cases.live.consumers import StreamConsumer
from cases.models import Event
from sentry_site.accounts.roles import Permission


class ReportConsumer(StreamConsumer):
    """Says only that something happened. The page then asks what, and the payloads are large."""

    required_permission = Permission.VIEW_REPORTS
    stream_kind = "report"

    def catch_up(self, *, woken: bool) -> list[Any]:
        new = Event.objects.filter(stream_id=self.stream, sequence__gt=self.after).order_by("sequence")
        messages = list(new.values("sequence", "kind"))
        self.after += len(messages)
        return messages


routes: list[Any] = [path("ws/reports/<uuid:stream>", ReportConsumer.as_asgi())]
