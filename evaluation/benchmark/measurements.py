"""Measured figures, their targets, and the sizes that they are measured at."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


class BenchmarkError(Exception):
    """The product gave an error where a timing was wanted."""


@dataclass(frozen=True)
class Size:
    bank_cases: int
    many_cases: int
    batched: int
    singles: int
    repeats: int
    hub_rows: int
    listed: int
    soak_seconds: int
    report_rows: int
    casework: int
    investigation_share: float  # of its limits


SIZES = {
    "small": Size(
        bank_cases=100,
        many_cases=2_000,
        batched=400,
        singles=100,
        repeats=10,
        hub_rows=2_000,
        listed=200,
        soak_seconds=6,
        report_rows=200,
        casework=5,
        investigation_share=0.05,
    ),
    "full": Size(
        bank_cases=1_000,
        many_cases=100_000,
        batched=10_000,
        singles=2_000,
        repeats=20,
        hub_rows=100_000,
        listed=10_000,
        soak_seconds=45,
        report_rows=5_000,
        casework=60,
        investigation_share=1,
    ),
}


@dataclass(frozen=True)
class Measurement:
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool | None:
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least

    def __str__(self) -> str:
        """A row of a Markdown table."""
        limits = {"at most": self.at_most, "at least": self.at_least}
        target = "".join(f"{word} {limit:,g}" for word, limit in limits.items() if limit is not None)
        figure = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return table_row(self.what, f"{figure} {self.unit}", target, {True: "met", False: "MISSED", None: ""}[self.met])


def table_row(what: str, figure: str, target: str, result: str) -> str:
    return f"| {what:<76} | {figure:>16} | {target:<14} | {result:<6} |"


def seconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def p95_ms(times: Sequence[float]) -> float:
    return float(np.percentile(times, 95)) * 1000
