"""The one way into the log."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from cases.live.announcing import announce
from cases.log import projections
from cases.log.compression import compressed
from cases.log.hashing import event_hash
from cases.log.payloads import P, Payload, Recorded, stream_kind
from sentry_site.db import sql

EVENT_COLUMNS = {
    "previous_hash": "bytea",
    "stream_id": "uuid",
    "sequence": "int4",
    "kind": "text",
    "version": "int2",
    "actor": "text",
    "at": "timestamptz",
    "payload": "text",
    "hash": "bytea",
}

Reaction = Callable[[list[Recorded[Any]]], None]
_reactions: dict[type[Payload], list[Reaction]] = defaultdict(list)


class Entry(NamedTuple):
    stream: UUID
    payload: Payload
    actor: str


@dataclass(slots=True)
class Head:
    kind: str
    length: int
    hash: bytes


def reacts(payload: type[P]) -> Callable[[Callable[[list[Recorded[P]]], None]], Reaction]:
    """Registers a side effect of new events. It runs in their transaction, after the reducers, and not on a rebuild."""

    def register(reaction: Reaction) -> Reaction:
        _reactions[payload].append(reaction)
        return reaction

    return register


def lock_streams(kinds: Mapping[UUID, str]) -> dict[UUID, Head]:
    """Locks streams until the transaction ends, making any that are new. Lock before reading state to act on."""
    rows = sql.execute(
        """INSERT INTO cases_stream AS s (id, kind, length, head, sealed)
        SELECT key::uuid, value, 0, '', 0 FROM json_each_text(%s::json) ORDER BY 1
        ON CONFLICT (id) DO UPDATE SET length = s.length RETURNING id, kind, length, head""",
        [sql.as_json(kinds)],
    )
    return {stream: Head(*head) for stream, *head in rows.fetchall()}


@transaction.atomic(savepoint=False)
def append(entries: Sequence[Entry]) -> list[Recorded[Any]]:
    """Chains the entries to their streams, updates the projections and runs the reactions, all or nothing."""
    if not entries:
        return []
    heads = lock_streams({entry.stream: stream_kind(entry.payload.kind) for entry in entries})
    existing = {stream: head.kind for stream, head in heads.items() if head.length}
    now = timezone.now()
    events, rows = [], []
    for stream, payload, actor in entries:
        head = heads[stream]
        if head.kind != stream_kind(payload.kind):
            raise TypeError(f"{payload.kind} does not belong in a {head.kind} stream")
        head.length += 1
        header, json = (head.hash, stream, head.length, payload.kind, payload.version, actor, now), sql.as_json(payload)
        head.hash = event_hash(*header, json)
        rows.append((*header, compressed(json) if payload.is_compressed else json, head.hash))
        events.append(Recorded(stream, head.length, actor, now, payload))
    sql.copy("cases_event", EVENT_COLUMNS, rows, types=list(EVENT_COLUMNS.values()))
    _move_heads(heads)
    for model in projections.projected_models():
        if affecting := projections.affecting(model, events):
            before = projections.load(model, {event.stream for event in affecting if event.stream in existing})
            projections.store(model, projections.fold(model, dict(before), affecting), replacing=before)
    _react(events)
    # Nobody can be watching a stream that did not exist.
    if existing:
        transaction.on_commit(partial(announce, existing))
    return events


def record(stream: UUID, payload: P, *, actor: str) -> Recorded[P]:
    return append([Entry(stream, payload, actor)])[0]


def _move_heads(heads: Mapping[UUID, Head]) -> None:
    # An upsert finds each row by its key, whatever the planner believes about the table's size.
    sql.execute(
        """INSERT INTO cases_stream (id, kind, length, head, sealed)
        SELECT key::uuid, value ->> 'kind', (value ->> 'length')::int, decode(value ->> 'hash', 'base64'), 0
        FROM json_each(%s::json)
        ON CONFLICT (id) DO UPDATE SET length = excluded.length, head = excluded.head""",
        [sql.as_json(heads)],
    )


def _react(events: list[Recorded[Any]]) -> None:
    for payload, reactions in list(_reactions.items()):
        if matching := [event for event in events if type(event.payload) is payload]:
            for reaction in reactions:
                reaction(matching)
