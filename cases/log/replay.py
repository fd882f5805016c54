"""Walking the whole log, and rebuilding the projections from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef, QuerySet

from cases.log import projections
from cases.log.reading import recorded
from cases.models import Event, Stream
from sentry_site.db import sql

STREAMS_AT_ONCE = 500

_derivations: list[Callable[[], None]] = []


def on_rebuild(redo: Callable[[], None]) -> Callable[[], None]:
    """Registers what rewrites a table that reactions keep, since a rebuild runs no reaction."""
    _derivations.append(redo)
    return redo


@contextmanager
def one_snapshot() -> Iterator[None]:
    """A transaction that sees nothing which commits after its first query."""
    own_transaction = not connection.in_atomic_block
    with transaction.atomic():
        if own_transaction:
            sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", prepare=False)
        yield


def stream_batches() -> Iterator[list[Stream]]:
    streams = Stream.objects.order_by("id")
    batch = list(streams[:STREAMS_AT_ONCE])
    while batch:
        yield batch
        batch = list(streams.filter(id__gt=batch[-1].id)[:STREAMS_AT_ONCE])


def events_of(streams: list[UUID]) -> QuerySet[Event]:
    return Event.objects.filter(stream_id__in=streams).order_by("stream_id", "sequence")


def without_stream(model: type[Model], column: str = "pk") -> QuerySet[Any]:
    return model._base_manager.filter(~Exists(Stream.objects.filter(id=OuterRef(column))))


def rebuild() -> int:
    """Rewrites every projection from the log, and returns the number of streams. The product can keep running."""
    for model in projections.projected_models():
        without_stream(model).delete()
    count = 0
    for batch in stream_batches():
        ids = [stream.id for stream in batch]
        with transaction.atomic():
            list(Stream.objects.filter(id__in=ids).order_by("id").select_for_update().values_list("id"))
            events = recorded(events_of(ids).filter(kind__in=projections.reduced_kinds()))
            for model in projections.projected_models():
                projections.store(model, projections.fold(model, {}, events), replacing=ids)
        count += len(ids)
    for redo in _derivations:
        redo()
    return count
