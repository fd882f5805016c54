"""The figures of a signal. Each is declared with its default and its meaning, and the policy may change it.

On a signal's class they are declarations, and on the signal that a policy has tuned they are plain values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from agents.policy.policy import Share


@dataclass(frozen=True)
class Parameter:
    type: Any
    default: Any
    description: str
    # From the stored value to the one that the signal works with.
    load: Callable[[Any], Any] = lambda value: value


class Point(msgspec.Struct, frozen=True):
    at: Annotated[float, Meta(ge=0, title="At")]
    value: Annotated[float, Meta(ge=0, le=10, title="Value")]


class Curve:
    """Straight lines through some points, and flat beyond the ends."""

    def __init__(self, points: tuple[Point, ...]) -> None:
        self.points = sorted((point.at, point.value) for point in points)

    def __call__(self, measured: float) -> float:
        if measured <= self.points[0][0]:
            return self.points[0][1]
        for (low, low_value), (high, high_value) in pairwise(self.points):
            if measured <= high:
                return low_value + (high_value - low_value) * (measured - low) / (high - low)
        return self.points[-1][1]


def _declare(*declaration: Any) -> Any:
    return Parameter(*declaration)


def switch(default: bool, description: str) -> bool:
    return _declare(bool, default, description)


def share(default: float, description: str) -> float:
    """From 0 to 1: a weight, a part of a whole, or what is left of a weight."""
    return _declare(Share, default, description)


def multiple(default: float, description: str) -> float:
    return _declare(Annotated[float, Meta(gt=0, le=100_000)], default, description)


def count(default: int, description: str) -> int:
    return _declare(Annotated[int, Meta(ge=1, le=100_000)], default, description)


def dollars(default: float, description: str) -> float:
    """Other currencies are compared by their cash thresholds, or by a recorded rate."""
    return _declare(Annotated[float, Meta(ge=0, le=1_000_000_000)], default, f"{description} In dollars' worth.")


def days(default: float, description: str) -> timedelta:
    kind = Annotated[float, Meta(gt=0, le=3650)]
    return _declare(kind, default, f"{description} In days.", lambda value: timedelta(days=value))


def alert_weight(default: float) -> float:
    return share(default, "It raises an alert from this weight.")


def alert_size(default: float) -> float:
    return dollars(default, "It raises an alert only where the money in, or the money out, comes to this.")


def warm_up(default: float) -> timedelta:
    description = "Until the ledger holds this many days of a customer, all is new, and only a blatant case alerts."
    return _declare(Annotated[float, Meta(ge=0, le=180)], default, description, lambda value: timedelta(days=value))


def words(default: str, description: str) -> tuple[str, ...]:
    listed = tuple(word.strip() for word in default.split(","))
    return _declare(tuple[Annotated[str, Meta(min_length=2)], ...], listed, description)


def signals(default: str, description: str) -> tuple[str, ...]:
    """Other signals, by their codes. Pages show their titles."""
    kind = tuple[Annotated[str, Meta(min_length=2, extra={"signal": True})], ...]
    return _declare(kind, tuple(code.strip() for code in default.split(",")), description)


def curve(description: str, *points: tuple[float, float]) -> Curve:
    kind = Annotated[tuple[Point, ...], Meta(min_length=1)]
    return _declare(kind, tuple(Point(*point) for point in points), description, Curve)
