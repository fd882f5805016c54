"""What a narrative says of the filing itself and of earlier reports. Such sentences follow any change to those."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from sar.checker import Checker, EarlierReport, Holder, NotOnRecord, Scope
from sar.checker.statements import wording
from sar.reports.content import Filing, Line, Paragraph
from sentry_site.presentation.wording import listed, money, plural

MOST_NAMED = 12
MOST_EARLIER = 4


def with_filing(scope: Scope, filing: Filing, prior_reference: str | None) -> Scope:
    """`prior_reference` is the BSA ID, or else the reference, of the report that this one follows."""
    subjects = [one.name or "an account holder whose name is not on record" for one in filing.subjects]
    earlier = scope.earlier_reports or ()
    facts = {
        "subjects": f"{_names(subjects)} as {'subjects' if subjects[1:] else 'its subject'}"
        if subjects
        else "no subject",
        "victims": filing.victims and f"{_names(filing.victims)} as {'victims' if filing.victims[1:] else 'a victim'}",
        "key_terms": filing.note and listed([f"“{term.strip()}”" for term in filing.note.split(";")]),
        "earlier_reports": _earlier(earlier, scope),
        "prior_report": next((_cited(one, scope) for one in earlier if one.reference == prior_reference), ""),
        "earlier_amount": filing.earlier_amount
        and money(Decimal(filing.earlier_amount), scope.facts.get("currency", "")),
    }
    return replace(scope, facts=scope.facts | {name: text or "" for name, text in facts.items()})


def _names(names: Sequence[str]) -> str:
    rest = [plural(len(names) - MOST_NAMED, "other")] if len(names) > MOST_NAMED else []
    return wording.series([*names[:MOST_NAMED], *rest])


def _earlier(reports: Sequence[EarlierReport], scope: Scope) -> str:
    if not reports:
        return "no earlier report"
    count = f"{wording.number(len(reports))} earlier report{'s' if reports[1:] else ''}"
    lead = ", the latest being" if len(reports) > MOST_EARLIER else ":"
    return f"{count}{lead} {wording.series([_cited(one, scope) for one in reports[-MOST_EARLIER:]])}"


def _cited(report: EarlierReport, scope: Scope) -> str:
    label = "BSA ID" if report.reference.isdecimal() and not scope.day_first else "reference number"
    return f"{label} {report.reference}, filed on {wording.day(report.filed_on, day_first=scope.day_first)}"


def refilled(paragraphs: Sequence[Paragraph], checker: Checker) -> list[Paragraph]:
    """Each statement that rests on the report's or a customer's record, and on no rows, worded as that now stands."""
    fresh = (Paragraph(one.section, tuple(_refilled(one.lines, checker))) for one in paragraphs)
    return [paragraph for paragraph in fresh if paragraph.lines]


def _refilled(lines: Sequence[Line], checker: Checker) -> Iterator[Line]:
    for line in lines:
        sources = line.statement.sources if line.statement else {}
        of_records = all(isinstance(source, Holder) for source in sources.values())
        if line.statement is None or not of_records or line.checkable is not line.statement:
            yield line
            continue
        try:
            statement = checker.compose(line.statement.template, **sources)
        except NotOnRecord:
            continue
        yield Line(statement.text, line.steps, statement)
