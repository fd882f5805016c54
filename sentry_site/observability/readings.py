"""Readings that the apps add to `/health`'s body and to the metrics. They inform, and never change the status."""

from collections.abc import Callable
from typing import NamedTuple

Measure = Callable[[], bool | float]


class Reading(NamedTuple):
    name: str
    meaning: str
    measure: Measure


READINGS: list[Reading] = []


def reading(name: str, meaning: str) -> Callable[[Measure], Measure]:
    """Registers one. `/health` needs no key and is polled, so it must be cheap and tell nothing of a customer."""

    def register(measure: Measure) -> Measure:
        READINGS.append(Reading(name, meaning, measure))
        return measure

    return register
