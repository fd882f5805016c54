"""The kinds of event. Each app declares its own, as subclasses of Payload."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar
from uuid import UUID

import msgspec


class Payload(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What an event says. Defaults are not stored, so a released default never changes."""

    kind: ClassVar[str]
    version: ClassVar[int]
    # Only for kinds that are many, and that no SQL looks into.
    is_compressed: ClassVar[bool] = False

    def describe(self) -> str:
        """One plain sentence for the trace."""
        raise NotImplementedError

    def upgrade(self) -> "Payload":
        """An older version of a kind overrides this to return today's."""
        return self


P = TypeVar("P", bound=Payload)
P_co = TypeVar("P_co", bound=Payload, covariant=True)

_decoders: dict[tuple[str, int], msgspec.json.Decoder[Any]] = {}


@dataclass(frozen=True, slots=True)
class Recorded(Generic[P_co]):
    stream: UUID
    sequence: int
    actor: str
    at: datetime
    payload: P_co


def event_kind(kind: str, version: int = 1) -> Callable[[type[P]], type[P]]:
    """Names a payload "STREAM.what_happened". It can be appended only to a stream of that kind."""

    def register(payload: type[P]) -> type[P]:
        if (kind, version) in _decoders:
            raise TypeError(f"Version {version} of {kind} is declared twice")
        payload.kind, payload.version = kind, version
        _decoders[kind, version] = msgspec.json.Decoder(payload)
        return payload

    return register


def stream_kind(kind: str) -> str:
    return kind.partition(".")[0]


def decode(kind: str, version: int, payload: str) -> Payload:
    return _decoders[kind, version].decode(payload).upgrade()


def known_kinds() -> list[str]:
    return sorted({kind for kind, _ in _decoders})
