from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from uuid import UUID

import msgspec

GENESIS = b""


def event_hash(
    previous: bytes, stream: UUID, sequence: int, kind: str, version: int, actor: str, at: datetime, payload: str
) -> bytes:
    """SHA-256 of the predecessor's hash, a compact JSON array of the header, and the stored payload."""
    header = msgspec.json.encode([stream, sequence, kind, version, actor, _written(at)])
    return sha256(previous + header + payload.encode()).digest()


@lru_cache(maxsize=16)
def _written(at: datetime) -> str:
    """The events of one append share their time."""
    return at.astimezone(UTC).isoformat(timespec="microseconds")
