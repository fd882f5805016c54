"""Signed checkpoints. A hash chain shows a changed event; a checkpoint also shows a cut tail or a lost stream."""

import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from cases.models import Checkpoint
from sentry_site.db import sql

HEAD = struct.Struct(">16sI32s")
HEADS_IN_A_CHECKPOINT = 5_000
CHECKPOINT_LOCK = 7_002


def signing_key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(sha256(settings.CHECKPOINT_KEY.encode()).digest())


def signed_message(number: int, at: datetime, heads: bytes, previous_signature: bytes) -> bytes:
    header = f"SentryDesk checkpoint {number} {at.astimezone(UTC).isoformat()} {previous_signature.hex()}\n"
    return header.encode() + heads


def heads_of(checkpoint: Checkpoint) -> Iterator[tuple[UUID, int, bytes]]:
    for stream, length, head in HEAD.iter_unpack(checkpoint.heads):
        yield UUID(bytes=stream), length, head


def anchor_path() -> Path:
    """Holds the latest checkpoint's number and signature outside the database, so that losing it shows."""
    return settings.SENTRYDESK_HOME / "anchors" / str(connection.settings_dict["NAME"])


def seal() -> None:
    """Brings every stream under a checkpoint."""
    while _write_checkpoint() == HEADS_IN_A_CHECKPOINT:
        pass


@transaction.atomic
def _write_checkpoint() -> int:
    sql.lock(CHECKPOINT_LOCK)
    rows = sql.execute(
        """UPDATE cases_stream SET sealed = length
        WHERE id = ANY(ARRAY(SELECT id FROM cases_stream WHERE sealed < length LIMIT %s FOR UPDATE SKIP LOCKED))
        RETURNING id, length, head""",
        [HEADS_IN_A_CHECKPOINT],
        prepare=False,
    ).fetchall()
    if rows:
        number, previous = Checkpoint.objects.order_by("number").values_list("number", "signature").last() or (0, b"")
        heads, at = b"".join(HEAD.pack(stream.bytes, length, head) for stream, length, head in rows), timezone.now()
        signature = signing_key().sign(signed_message(number + 1, at, heads, bytes(previous)))
        Checkpoint.objects.create(number=number + 1, at=at, heads=heads, signature=signature)
        transaction.on_commit(partial(_write_anchor, number + 1, signature))
    return len(rows)


def _write_anchor(number: int, signature: bytes) -> None:
    # An anchor that the database no longer matches is the proof of a loss, so it is never written over.
    if not anchor_holds(read_anchor()):
        return
    path = anchor_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{number}")
    draft.write_text(f"{number} {signature.hex()}\n")
    draft.replace(path)


def read_anchor() -> tuple[int, bytes] | None:
    if not anchor_path().exists():
        return None
    number, signature = anchor_path().read_text().split()
    return int(number), bytes.fromhex(signature)


def anchor_holds(anchor: tuple[int, bytes] | None) -> bool:
    return anchor is None or Checkpoint.objects.filter(number=anchor[0], signature=anchor[1]).exists()
