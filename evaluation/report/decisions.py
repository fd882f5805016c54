"""Figures about decisions: rates, both confusion matrices, slices, money and failures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from scipy.stats import binomtest

from evaluation.report.figures import Failures, Money, Rate, Slice, View
from evaluation.report.results import APPROVE, DECLINE, ESCALATE, FRAUD, LEGITIMATE, Result

MOST_SLICES = 60


def rate(count: int, of: int) -> Rate:
    if not of:
        return Rate(0, 0)
    low, high = binomtest(count, of).proportion_ci(method="wilson")
    return Rate(count, of, count / of, float(low), float(high))


def share(flags: Iterable[bool]) -> Rate:
    counted = Counter(flags)
    return rate(counted[True], counted.total())


def measure(name: str, results: Sequence[Result]) -> Slice:
    cells = Counter((result.label, result.decision) for result in results)
    return Slice(
        name=name,
        cases=len(results),
        approved=sum(result.decision == APPROVE for result in results),
        declined=sum(result.decision == DECLINE for result in results),
        escalated=share(result.decision == ESCALATE for result in results),
        missed=share(result.missed for result in results if result.label == FRAUD),
        wrongly_declined=share(result.wrongly_declined for result in results if result.label == LEGITIMATE),
        automatic_only=_view(cells, flags=(DECLINE,)),
        escalation_as_flag=_view(cells, flags=(DECLINE, ESCALATE)),
    )


def _view(cells: Counter[tuple[str, str]], flags: tuple[str, ...]) -> View:
    caught, false_alarms = (sum(cells[label, flag] for flag in flags) for label in (FRAUD, LEGITIMATE))
    missed, cleared = cells[FRAUD, APPROVE], cells[LEGITIMATE, APPROVE]
    errors = missed + false_alarms
    return View(
        true_positives=caught,
        false_positives=false_alarms,
        false_negatives=missed,
        true_negatives=cleared,
        precision=rate(caught, caught + false_alarms),
        recall=rate(caught, caught + missed),
        false_positive_rate=rate(false_alarms, false_alarms + cleared),
        f1=2 * caught / (2 * caught + errors) if caught + errors else None,
    )


def grouped(results: Iterable[Result], field: str) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[getattr(result, field)].append(result)
    return dict(sorted(groups.items()))


def slices(results: Sequence[Result]) -> dict[str, list[Slice]]:
    """By each column that divides the cases. Past the largest groups, the rest are taken together."""
    found = {}
    for title, field in (("category", "scenario"), ("difficulty", "difficulty"), ("rule", "rule")):
        groups = grouped(results, field)
        smallest = sorted(groups, key=lambda name: -len(groups[name]))[MOST_SLICES:]
        if rest := [result for name in smallest for result in groups.pop(name)]:
            groups["all others"] = rest
        if len(groups) > 1:
            found[title] = [measure(name or "not stated", members) for name, members in groups.items()]
    return found


def money(results: Sequence[Result]) -> list[Money]:
    totals: dict[tuple[str, str, str], Decimal] = defaultdict(Decimal)
    for result in results:
        if result.amount is not None:
            totals[result.currency, result.label, result.decision] += result.amount
    return [
        Money(
            currency=currency,
            fraud_lost=totals[currency, FRAUD, APPROVE],
            fraud_held=totals[currency, FRAUD, ESCALATE],
            fraud_declined=totals[currency, FRAUD, DECLINE],
            legitimate_held=totals[currency, LEGITIMATE, ESCALATE],
            legitimate_declined=totals[currency, LEGITIMATE, DECLINE],
        )
        for currency in sorted({currency for currency, _, _ in totals})
    ]


def failures(results: Sequence[Result]) -> Failures:
    wrong = Counter(result.infrastructure_failure or result.protocol_failure for result in results if result.wrong)
    return Failures(
        infrastructure=sum(result.infrastructure_failure for result in results),
        protocol=sum(result.protocol_failure for result in results),
        wrong_decisions=wrong[False],
        wrong_decisions_after_a_failure=wrong[True],
    )
