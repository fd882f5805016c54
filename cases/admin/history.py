from typing import Any
from uuid import UUID

from django.urls import reverse

from cases.log.reading import recorded
from cases.models import Event

SHOWN = 25


def history_of(stream: UUID) -> dict[str, Any]:
    """A stream's latest events, for the History card of admin/row.html."""
    return {
        "history": recorded(Event.objects.filter(stream_id=stream).order_by("-sequence")[:SHOWN]),
        "history_url": f"{reverse('admin:cases_event_changelist')}?q={stream}",
    }
