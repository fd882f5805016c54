"""Evidence laid out for templates/cases/evidence.html."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.utils import timezone

from cases.evidence.query import EvidenceRecord
from cases.evidence.rerun import Rerun, rerun

ROW_LIMIT = 200
LIST_LIMIT = 12


class ShownRow(NamedTuple):
    cited: bool
    cells: list[tuple[str, bool]]  # the text, and whether it is a number


@dataclass(frozen=True)
class ShownEvidence:
    source: Rerun
    parameters: list[tuple[str, str]]
    columns: list[tuple[str, bool]]
    rows: list[ShownRow]
    cited: int
    page: "Page[Any]"


def show_evidence(record: EvidenceRecord, *, cited: Collection[str] = (), page: str | None = None) -> ShownEvidence:
    """Reruns the evidence. The rows whose ids are `cited` come first, and columns with nothing in them are left out."""
    source, wanted = rerun(record), set(cited)
    ordered = sorted(source.rows, key=lambda row: str(row[0]) not in wanted)
    marked = sum(str(row[0]) in wanted for row in ordered)
    shown = Paginator(ordered, ROW_LIMIT).get_page(page)
    filled = {
        index: any(isinstance(value, int | float | Decimal) and not isinstance(value, bool) for value in column)
        for index, column in enumerate(zip(*shown, strict=True))
        if any(value is not None for value in column)
    }
    return ShownEvidence(
        source=source,
        parameters=[(name, _text(value)) for name, value in record.parameters.items()]
        + [("position", str(record.position))],
        columns=[(source.columns[index], number) for index, number in filled.items()],
        rows=[
            ShownRow(str(row[0]) in wanted, [(_text(row[index]), number) for index, number in filled.items()])
            for row in shown
        ],
        cited=marked,
        page=shown,
    )


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S %Z}"
        case Decimal():
            return f"{value:,f}"
        case float():
            return f"{value:,.4f}".rstrip("0").rstrip(".")
        case list() | tuple():
            more = f" and {len(value) - LIST_LIMIT:,} more" if len(value) > LIST_LIMIT else ""
            return ", ".join(map(_text, value[:LIST_LIMIT])) + more
    return str(value)
