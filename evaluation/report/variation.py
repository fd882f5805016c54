"""How the figures move when a specialist is taken away, and from one run to the next."""

from collections.abc import Sequence
from statistics import mean, stdev

from msgspec.structs import replace

from evaluation.report.decisions import measure, share
from evaluation.report.figures import Ablation, Repeats, Spread
from evaluation.report.ranking import average_precision
from evaluation.report.results import Result


def ablations(results: Sequence[Result]) -> list[Ablation]:
    names = dict.fromkeys(name for result in results for name in result.ablated)
    return [_ablation(name, results) for name in names]


def _ablation(name: str, results: Sequence[Result]) -> Ablation:
    redone = [
        replace(result, decision=other.decision, risk=other.risk) if (other := result.ablated.get(name)) else result
        for result in results
    ]
    figures = measure(name, redone)
    return Ablation(
        without=name,
        changed=sum(before.decision != after.decision for before, after in zip(results, redone, strict=True)),
        escalated=figures.escalated,
        missed=figures.missed,
        wrongly_declined=figures.wrongly_declined,
        average_precision=average_precision(redone),
    )


def repeats(runs: Sequence[Sequence[Result]]) -> Repeats | None:
    if len(runs) < 2:
        return None
    measured = [measure("", run) for run in runs]
    series = {
        "escalated": [figures.escalated.share for figures in measured],
        "missed": [figures.missed.share for figures in measured],
        "wrongly declined": [figures.wrongly_declined.share for figures in measured],
        "average precision": [average_precision(run) for run in runs],
    }
    known = {name: [value for value in values if value is not None] for name, values in series.items()}
    decisions = [{result.alert: result.decision for result in run} for run in runs]
    return Repeats(
        runs=len(runs),
        unstable=share(len({run[alert] for run in decisions}) > 1 for alert in decisions[0]),
        spreads=[Spread(name, values, mean(values), stdev(values)) for name, values in known.items() if values],
    )
