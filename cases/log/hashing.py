from datetime import UTC, datetime
from hashlib import sha256
from uuid import UUID

import msgspec

GENESIS = b""


def event_hash(
    previous: bytes, stream: UUID, sequence: int, kind: str, version: int, actor: str, at: datetime, payload: str
) -> bytes:
    """SHA-256 of the predecessor's hash, a compact JSON array of the header, and the stored payload."""
    time = at.astimezone(UTC).isoformat(timespec="microseconds")
    header = msgspec.json.encode([stream, sequence, kind, version, actor, time])
    return sha256(previous + header + payload.encode()).digest()
