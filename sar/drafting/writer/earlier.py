"""What the narrative says of earlier reports. These sentences are written again whenever those reports change."""

from collections.abc import Iterator

from sar.checker import Scope
from sar.drafting.writer.phrases import line, written_date
from sar.models import Kind, Report
from sar.reports import events
from sar.reports.content import Line

EARLIER = "From the reports on these accounts that this system holds."
MOST_EARLIER = 3


def earlier_lines(scope: Scope, opened: events.Opened) -> Iterator[Line]:
    reports = scope.earlier_reports or ()
    if not reports:
        yield line("The institution's records show no earlier report.", EARLIER)
    prior = Report.objects.get(id=opened.prior) if opened.prior else None
    followed = prior and (prior.bsa_id or prior.reference)
    for report in reports:
        if report not in reports[-MOST_EARLIER:] and report.reference != followed:
            continue
        label = "BSA ID" if report.reference.isdecimal() and not scope.day_first else "reference number"
        named = f"earlier report, {label} {report.reference},"
        filed = f"filed on {written_date(report.filed_on, scope)}"
        continued = opened.report_kind == Kind.CONTINUING and report.reference == followed
        yield line(f"This report continues an {named} {filed}." if continued else f"An {named} was {filed}.", EARLIER)
