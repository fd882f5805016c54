"""Investigations are indexed as they change, and a rebuild indexes everything anew."""

from typing import Any

from cases.log.payloads import Recorded
from cases.log.replay import on_rebuild
from cases.log.writing import reacts
from review.investigations.events import Gathered, Opened, Removed, Renamed
from review.models import Investigation
from review.search.indexing import index_investigations, reindex


@reacts(Opened)
@reacts(Renamed)
@reacts(Gathered)
@reacts(Removed)
def index_changed(events: list[Recorded[Any]]) -> None:
    index_investigations(Investigation.objects.filter(id__in={event.stream for event in events}))


on_rebuild(reindex)
on_rebuild(lambda: index_investigations(Investigation.objects.all()))
