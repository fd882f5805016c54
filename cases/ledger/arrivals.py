"""Telling monitoring and screening that rows have arrived, in the transaction that stores them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sentry_site.db import sql


@dataclass(frozen=True)
class Arrival:
    load: int
    rows: Mapping[str, int]  # new and revised, by the table's name
    history: bool  # stored as the past, and so not to be monitored


Listener = Callable[[Arrival], None]
_listeners: list[Listener] = []


def on_arrival(listener: Listener) -> Listener:
    """Registers a listener, which should do no more than enqueue jobs."""
    _listeners.append(listener)
    return listener


def announce(arrival: Arrival) -> None:
    for listener in _listeners:
        listener(arrival)


def unmonitored() -> int:
    """How many transactions still wait to be looked at.

    Each job whose kind starts with "monitor" says how many it holds, as `unmonitored`. Kinds that differ only after a
    dot are stages of one look, and are added up. Of separate looks at the same rows, the slowest counts.
    """
    [(count,)] = sql.execute(
        """SELECT coalesce(max(waiting), 0)::bigint FROM (
            SELECT sum((argument ->> 'unmonitored')::bigint) AS waiting FROM cases_job
            WHERE kind LIKE 'monitor%%' GROUP BY split_part(kind, '.', 1)) kinds""",
        [],
    )
    return count
