"""The report as a Markdown document."""

import re
from collections.abc import Iterable, Iterator

from evaluation.report.figures import Ranking, Rate, Report
from evaluation.report.tables import Cell, Table, tables

# Rule names, categories and folder names come from the user's files, and must stay text.
_MARKUP = re.compile(r"[\\`*\[\]<>|&!]|(?<!\w)_|_(?!\w)")
_MISSED_SHARES = (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


def as_markdown(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    setting = report.setting
    yield f"# Evaluation of {_text(setting.source)}"
    period = f"Alerts from {setting.start:%Y-%m-%d %H:%M %Z}" if setting.start else "All alerts, with nothing fitted"
    scoring = f"{period}, under {_text(setting.policy)}. {_text(setting.scoring)}."
    yield f"{scoring} Brackets after a rate hold its 95% Wilson interval."
    yield "\n".join(f"- {_text(line)}" for line in report.summary)
    yield "## Scrutiny"
    yield "\n".join(f"- **{doubt.topic}.** {_text(doubt.text)}" for doubt in report.scrutiny)
    for table in (*tables(report), *(_charts_as_tables(report.ranking) if report.ranking else ())):
        yield f"## {table.title}"
        yield table.note
        yield "\n".join(_row(cells) for cells in (table.header, ["---"] * len(table.header), *table.rows))


def _charts_as_tables(ranking: Ranking) -> Iterator[Table]:
    least = {limit: min(p.escalated for p in ranking.curve if p.missed <= limit) for limit in _MISSED_SHARES}
    yield Table(
        "Escalation against missed fraud",
        "The best approval threshold for each budget, chosen with hindsight. Declines and mandatory reviews stay.",
        ("Fraud missed, at most", "Escalated"),
        [(f"{limit:.1%}", f"{escalated:.1%}") for limit, escalated in least.items()],
    )
    yield Table(
        "Calibration",
        "Cases in bands of ten points of risk.",
        ("Mean risk", "Cases", "Share that was fraud"),
        [(f"{band.mean_risk * 100:.0f}", f"{band.fraud.of:,}", band.fraud) for band in ranking.calibration],
    )


def _row(cells: Iterable[Cell]) -> str:
    shown = (f"{cell} ({cell.interval})" if isinstance(cell, Rate) and cell.of else _text(str(cell)) for cell in cells)
    return f"| {' | '.join(shown)} |"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
