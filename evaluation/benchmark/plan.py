"""The order of the benchmark. Cases and rows only accumulate, so what needs few of them comes first."""

from collections.abc import Callable, Collection, Iterator

from evaluation.benchmark import (
    commands,
    crowds,
    intake,
    learning,
    ledger,
    monitoring,
    pages,
    reports,
    review,
    screening,
)
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.measurements import Measurement

Step = Callable[[Bench], Iterator[Measurement]]

ALWAYS = ""
PLAN: tuple[tuple[str, Step], ...] = (
    (ALWAYS, ledger.load_bank),
    ("pages", pages.few_cases),
    ("log", commands.log),
    ("ledger", ledger.growth),
    (ALWAYS, ledger.load_dataset),
    ("throughput", intake.batches),
    ("throughput", intake.singles),
    ("learning", learning.promoted_model),
    ("latency", intake.latency),
    ("latency", intake.waiting),
    ("monitoring", screening.load_list),
    ("monitoring", monitoring.throughput),
    ("monitoring", monitoring.waiting_meanwhile),
    ("monitoring", screening.scan_and_retire_list),
    ("monitoring", monitoring.much_cash),
    ("websocket", intake.websocket),
    ("log", commands.log),
    ("hubs", ledger.hubs),
    ("soak", intake.soak),
    ("pages", pages.many_cases),
    ("review", review.decisions),
    ("investigation", crowds.investigation),
    ("queue", crowds.queue),
    ("reports", reports.reports),
    ("commands", commands.scratch),
)
SECTIONS = sorted({section for section, _ in PLAN} - {ALWAYS})


def steps(sections: Collection[str]) -> list[Step]:
    return [step for section, step in PLAN if section == ALWAYS or section in sections]
