"""A report's figures laid out as tables, once, for both the page and the Markdown file."""

from collections.abc import Iterator
from dataclasses import dataclass

from evaluation.report.figures import Rate, Report, Slice, View
from sentry_site.presentation.wording import money

# A rate is shown with its interval; anything else is ready to print.
Cell = Rate | str


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    # The case-list filter that a row's first cell is a value of, if any.
    filter: str = ""


def _score(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def tables(report: Report) -> Iterator[Table]:
    yield from _decisions(report)
    if ranking := report.ranking:
        yield Table(
            "Risk scores",
            "Whatever the thresholds, with 95% bootstrap intervals. "
            "Calibration error is the mean gap between risk and the observed share of fraud.",
            ("AUC", "Average precision", "Share that is fraud", "Brier score", "Calibration error"),
            [
                (
                    "{:.3f} ({:.3f} to {:.3f})".format(ranking.auc, *ranking.auc_interval),
                    "{:.3f} ({:.3f} to {:.3f})".format(ranking.average_precision, *ranking.average_precision_interval),
                    report.fraud,
                    *map(_score, (ranking.brier, ranking.calibration_error)),
                )
            ],
        )
    yield from _costs(report)
    yield from _variation(report)
    for title, parts in sorted(report.slices.items()):
        yield _slices(title, parts)


def _view(name: str, view: View) -> tuple[Cell, ...]:
    counts = (view.true_positives, view.false_negatives, view.false_positives, view.true_negatives)
    ratios = (view.precision, view.recall, _score(view.f1), view.false_positive_rate)
    return (name, *(f"{count:,}" for count in counts), *ratios)


def _decisions(report: Report) -> Iterator[Table]:
    yield Table(
        "Decisions, in two views",
        "The first view leaves out every escalated case, and the second counts each as flagged. "
        "Ambiguous cases are in neither.",
        (
            *("View", "Fraud flagged", "Fraud approved", "Legitimate flagged", "Legitimate approved"),
            *("Precision", "Recall", "F1", "False-positive rate"),
        ),
        [
            _view("Automatic verdicts only", report.overall.automatic_only),
            _view("Escalation counted as a flag", report.overall.escalation_as_flag),
        ],
    )
    kinds = {"Ambiguous": report.escalated_when_ambiguous, "Decisive": report.escalated_when_decisive}
    yield Table(
        "Escalation of ambiguous cases",
        "A panel that knows its limits escalates the cases that the data cannot settle more often than the others.",
        ("Cases", "Number", "Escalated"),
        [(name, f"{rate.of:,}", rate) for name, rate in kinds.items()],
    )


def _costs(report: Report) -> Iterator[Table]:
    yield Table(
        "Money",
        "Each case's own amount, which is its transaction's if it names one, not a whole scheme's. "
        f"Held means waiting for a person. {report.without_amount:,} cases have no amount.",
        ("Currency", "Fraud lost", "Fraud held", "Fraud declined", "Legitimate held", "Legitimate declined"),
        [
            (
                row.currency,
                *(money(amount, row.currency) for amount in (row.fraud_lost, row.fraud_held, row.fraud_declined)),
                *(money(amount, row.currency) for amount in (row.legitimate_held, row.legitimate_declined)),
            )
            for row in report.money
        ],
    )
    failures = report.failures
    counts = {
        "Infrastructure: a specialist crashed, or a model could not be reached": failures.infrastructure,
        "Protocol: a model answered, but not in a usable form": failures.protocol,
        "Wrong decision with everything working": failures.wrong_decisions,
        "Wrong decision after one of the failures above": failures.wrong_decisions_after_a_failure,
    }
    rows: list[tuple[Cell, ...]] = [(name, f"{count:,}") for name, count in counts.items()]
    yield Table(
        "Failures", "An outage is not an error of judgement, so they are counted apart.", ("Kind", "Cases"), rows
    )


def _variation(report: Report) -> Iterator[Table]:
    overall, precision = report.overall, report.ranking.average_precision if report.ranking else None
    whole = ("nothing", "0", overall.escalated, overall.missed, overall.wrongly_declined, _score(precision))
    yield Table(
        "Ablation",
        "Each case decided again from its logged findings, with one specialist left out. Nothing is refitted.",
        ("Without", "Decisions changed", "Escalated", "Missed", "Wrongly declined", "Average precision"),
        [
            whole,
            *(
                (
                    *(row.specialist, f"{row.changed:,}", row.escalated, row.missed, row.wrongly_declined),
                    _score(row.average_precision),
                )
                for row in report.ablations
            ),
        ],
    )
    if repeats := report.repeats:
        yield Table(
            f"Variation over {repeats.runs} runs",
            f"{repeats.unstable.count:,} cases ({repeats.unstable}) were not decided alike in every run. "
            "All other figures are the first run's.",
            ("Figure", "Mean", "Standard deviation", "Lowest", "Highest"),
            [
                (row.figure, *map(_score, (row.mean, row.standard_deviation, min(row.values), max(row.values))))
                for row in repeats.spreads
            ],
        )


def _slices(title: str, parts: list[Slice]) -> Table:
    return Table(
        f"By {title}",
        "Where two figures share a cell, the first is for automatic verdicts only and the second counts escalation "
        "as a flag.",
        (title.capitalize(), "Cases", "Escalated", "Missed", "Wrongly declined", "Precision", "Recall"),
        [
            (
                *(part.name, f"{part.cases:,}", part.escalated, part.missed, part.wrongly_declined),
                f"{part.automatic_only.precision} / {part.escalation_as_flag.precision}",
                f"{part.automatic_only.recall} / {part.escalation_as_flag.recall}",
            )
            for part in parts
        ],
        filter=title,
    )
