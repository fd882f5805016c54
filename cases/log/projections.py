"""Tables that follow the log. Appending, rebuilding and verifying all fold events with the same reducers.

A projection has at most one row for a stream, with the stream's id as its primary key.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model

from cases.log.payloads import P, Payload, Recorded
from sentry_site.db import sql

M = TypeVar("M", bound=Model)
Reducer = Callable[[Any, Recorded[Any]], Any]
State = dict[UUID, Any]

_reducers: dict[type[Model], dict[type[Payload], Reducer]] = defaultdict(dict)


def projects(model: type[M], payload: type[P]) -> Callable[[Callable[[M | None, Recorded[P]], M | None]], Reducer]:
    """Registers a reducer that returns the stream's row, or None for no row. It reads nothing but its arguments."""

    def register(reducer: Reducer) -> Reducer:
        if payload in _reducers[model]:
            raise TypeError(f"{model.__name__} has two reducers for {payload.kind}")
        _reducers[model][payload] = reducer
        return reducer

    return register


def reduces(model: type[M], payload: type[P]) -> Callable[[Callable[[M, Recorded[P]], None]], Reducer]:
    """Registers a reducer that changes the stream's row in place, where it has one."""

    def register(change: Reducer) -> Reducer:
        def reducer(row: M | None, event: Recorded[P]) -> M | None:
            if row is not None:
                change(row, event)
            return row

        projects(model, payload)(reducer)
        return change

    return register


def projected_models() -> list[type[Model]]:
    return list(_reducers)


def reduced_kinds() -> set[str]:
    return {payload.kind for reducers in _reducers.values() for payload in reducers}


def affecting(model: type[Model], events: Iterable[Recorded[Any]]) -> list[Recorded[Any]]:
    reducers = _reducers[model]
    return [event for event in events if type(event.payload) in reducers]


def fold(model: type[Model], state: State, events: Iterable[Recorded[Any]]) -> State:
    for event in affecting(model, events):
        state[event.stream] = _reducers[model][type(event.payload)](state.get(event.stream), event)
    return {stream: row for stream, row in state.items() if row is not None}


def load(model: type[Model], streams: Iterable[UUID]) -> State:
    return model._base_manager.in_bulk(streams)


def columns_of(row: Model) -> dict[str, Any]:
    return {str(field.column): getattr(row, field.attname) for field in row._meta.concrete_fields}


def store(model: type[Model], state: State, *, replacing: Iterable[UUID]) -> None:
    if gone := [stream for stream in replacing if stream not in state]:
        model._base_manager.filter(pk__in=gone).delete()
    if rows := [columns_of(row) for row in state.values()]:
        table, columns = model._meta.db_table, sql.column_list(rows[0])
        sql.execute(
            f"""INSERT INTO {table} ({columns}) SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s::json)
            ON CONFLICT ({model._meta.pk.column})
            DO UPDATE SET ({columns}) = ROW({sql.column_list(rows[0], "excluded.")})""",
            [sql.as_json(rows)],
        )
