"""Proving the log whole: its chains, its checkpoints, and that the live tables are what it says."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

import msgspec
from cryptography.exceptions import InvalidSignature

from cases.evidence.query import sql_hash
from cases.log import checkpoints, projections
from cases.log.hashing import GENESIS, event_hash
from cases.log.payloads import Recorded, decode
from cases.log.replay import events_of, one_snapshot, stream_batches, without_stream
from cases.log.writing import EVENT_COLUMNS
from cases.models import Checkpoint, Event, EvidenceQuery, Stream
from sentry_site.db import sql


@dataclass
class Verification:
    streams: int = 0
    events: int = 0
    checkpoints: int = 0
    unsealed_streams: int = 0
    anchored: bool = False
    problems: list[str] = field(default_factory=list)


def verify() -> Verification:
    # The anchor is read first, so that it can only be older than the snapshot.
    anchor = checkpoints.read_anchor()
    result = Verification(anchored=anchor is not None)
    with one_snapshot():
        for batch in stream_batches():
            _verify_streams(batch, result)
        result.problems += [*_strays(), *_checkpoint_problems(), *_changed_queries()]
        result.checkpoints = Checkpoint.objects.count()
        if anchor and not checkpoints.anchor_holds(anchor):
            result.problems.append(f"Checkpoint {anchor[0]} is in {checkpoints.anchor_path()} but not in the database.")
    return result


def _verify_streams(streams: list[Stream], result: Verification) -> None:
    heads = {stream.id: (0, GENESIS) for stream in streams}
    reduced, events = projections.reduced_kinds(), []
    for row in events_of(list(heads)).values_list(*EVENT_COLUMNS):
        previous, stream, sequence, kind, version, actor, at, payload, stored_hash = row
        if heads[stream] != (sequence - 1, previous):
            result.problems.append(f"Stream {stream}: event {sequence} does not follow the one before it.")
        if event_hash(*row[:-1]) != stored_hash:
            result.problems.append(f"Stream {stream}: event {sequence} ({kind}) was changed after it was written.")
        elif kind in reduced:
            try:
                events.append(Recorded(stream, sequence, actor, at, decode(kind, version, payload)))
            except (KeyError, msgspec.DecodeError):
                result.problems.append(f"Stream {stream}: event {sequence} ({kind}) cannot be read.")
        heads[stream] = (sequence, stored_hash)
        result.events += 1
    result.problems += [
        f"Stream {stream.id}: its events end at {heads[stream.id][0]} and do not match its head, {stream.length}."
        for stream in streams
        if heads[stream.id] != (stream.length, stream.head)
    ]
    result.problems += _projection_problems(list(heads), events)
    result.streams += len(streams)
    result.unsealed_streams += sum(stream.sealed < stream.length for stream in streams)


def _projection_problems(streams: list[UUID], events: list[Recorded[Any]]) -> Iterator[str]:
    for model in projections.projected_models():
        live, replayed = projections.load(model, streams), projections.fold(model, {}, events)
        name = model._meta.verbose_name
        for stream in live.keys() ^ replayed.keys():
            yield f"Stream {stream}: its {name} row is {'not in the log' if stream in live else 'missing'}."
        for stream in live.keys() & replayed.keys():
            stored, expected = projections.columns_of(live[stream]), projections.columns_of(replayed[stream])
            if differing := [column for column in stored if stored[column] != expected[column]]:
                yield f"Stream {stream}: its {name} row differs from the log in {', '.join(differing)}."


def _strays() -> Iterator[str]:
    for stream in without_stream(Event, "stream_id").values_list("stream_id", flat=True).distinct():
        yield f"Stream {stream} has events but no head."
    for model in projections.projected_models():
        for stream in without_stream(model).values_list("pk", flat=True):
            yield f"The {model._meta.verbose_name} row {stream} has no stream."


def _checkpoint_problems() -> Iterator[str]:
    key, previous = checkpoints.signing_key().public_key(), b""
    for checkpoint in Checkpoint.objects.order_by("number").iterator(chunk_size=20):
        signature = bytes(checkpoint.signature)
        try:
            key.verify(
                signature,
                checkpoints.signed_message(checkpoint.number, checkpoint.at, bytes(checkpoint.heads), previous),
            )
        except InvalidSignature:
            yield f"Checkpoint {checkpoint.number} was changed, follows a gap, or was signed with another key."
        else:
            lost = sql.execute(
                """SELECT head ->> 0, head ->> 1 FROM json_array_elements(%s::json) head
                WHERE decode(head ->> 2, 'base64') IS DISTINCT FROM (
                    SELECT hash FROM cases_event
                    WHERE stream_id = (head ->> 0)::uuid AND sequence = (head ->> 1)::int)""",
                [sql.as_json(list(checkpoints.heads_of(checkpoint)))],
            )
            for stream, length in lost:
                yield f"Stream {stream}: event {length}, signed in checkpoint {checkpoint.number}, is gone or changed."
        previous = signature


def _changed_queries() -> Iterator[str]:
    for query in EvidenceQuery.objects.iterator():
        if sql_hash(query.sql, query.parameter_types) != query.hash:
            yield f"The SQL of evidence query {query.name} ({query.hash}) was changed."
