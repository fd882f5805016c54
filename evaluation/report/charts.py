"""The charts on a report's page."""

from collections.abc import Iterator
from dataclasses import dataclass

from evaluation.report.figures import Ranking, Report
from sentry_site.presentation.charts import Columns, Line, column_chart, line_chart
from sentry_site.presentation.svg import Tone

SIZE = (620, 260)
# Nobody would accept missing more than this, so the curve stops here unless the run itself is beyond it.
MOST_MISSED = 0.2


@dataclass(frozen=True)
class Figure:
    title: str
    note: str
    svg: str


def _percent(share: float) -> str:
    return f"{share * 100:.3g}%"


def charts(report: Report) -> Iterator[Figure]:
    if report.ranking:
        yield _trade_off(report, report.ranking)
        yield _calibration(report.ranking)
    yield _decisions(report)
    if report.ablations:
        yield _ablation(report)


def _trade_off(report: Report, ranking: Ranking) -> Figure:
    title, budget = "Escalation against missed fraud", report.setting.missed_budget
    missed, escalated = report.overall.missed.share or 0, report.overall.escalated.share or 0
    limit = max(MOST_MISSED, missed, budget)
    points = [(point.missed, point.escalated) for point in ranking.curve if point.missed <= limit]
    lines = [
        Line("Best threshold, with hindsight", [*points, (limit, points[-1][1])]),
        Line("This run", [(missed, escalated)], Tone.WARN),
        Line("Budget", [(budget, 0), (budget, max(points[0][1], escalated))], Tone.MUTED, dashed=True),
    ]
    svg = line_chart(
        title=title, lines=lines, x_name="Fraud missed", y_name="Escalated", x_axis=_percent, y_axis=_percent, size=SIZE
    )
    note = "What moving the approval threshold would have done. Declines and mandatory reviews stay as they were."
    return Figure(title, note, svg)


def _calibration(ranking: Ranking) -> Figure:
    title = "Calibration"
    lines = [
        Line("Observed", [(band.mean_risk * 100, band.fraud.share or 0) for band in ranking.calibration]),
        Line("Perfect", [(0, 0), (100, 1)], Tone.MUTED, dashed=True),
    ]
    svg = line_chart(title=title, lines=lines, x_name="Risk", y_name="Was fraud", y_axis=_percent, size=SIZE)
    return Figure(title, "On the dashed line, a risk of 30 means that 30 such alerts in 100 are fraud.", svg)


def _decisions(report: Report) -> Figure:
    title, parts = "Decisions by answer", report.by_answer
    series = [
        Columns("Approved", [part.approved / part.cases for part in parts], Tone.GOOD),
        Columns("Escalated", [part.escalated.count / part.cases for part in parts], Tone.WARN),
        Columns("Declined", [part.declined / part.cases for part in parts], Tone.BAD),
    ]
    labels = [f"{part.name.capitalize()} ({part.cases:,})" for part in parts]
    svg = column_chart(title=title, labels=labels, series=series, axis=_percent, exact=_percent, size=SIZE)
    return Figure(title, "From the bottom of each column: approved, escalated, declined.", svg)


def _ablation(report: Report) -> Figure:
    title = "Fraud missed without each specialist"
    labels = [
        "None removed",
        *(
            row.specialist.removeprefix("Transaction ").removeprefix("Each case's ").capitalize()
            for row in report.ablations
        ),
    ]
    missed = [rate.share or 0.0 for rate in (report.overall.missed, *(row.missed for row in report.ablations))]
    series = [Columns("Fraud missed", missed)]
    svg = column_chart(title=title, labels=labels, series=series, axis=_percent, exact=_percent, size=SIZE)
    return Figure(title, "The loudest is whichever specialist gave each case its highest risk.", svg)
