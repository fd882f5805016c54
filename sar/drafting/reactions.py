"""An open report that follows another quotes its identifier, and so follows each change to it."""

from cases.log.payloads import Recorded
from cases.log.writing import reacts
from sar.drafting.pipeline import ACTOR
from sar.drafting.updating import UNAPPROVED, recheck
from sar.models import Report
from sar.reports.actions import locked
from sar.reports.events import Acknowledged


@reacts(Acknowledged)
def update_following_reports(events: list[Recorded[Acknowledged]]) -> None:
    cases = Report.objects.filter(id__in=[event.stream for event in events]).values("case")
    for report in Report.objects.filter(case__in=cases, status__in=UNAPPROVED):
        found = locked(report.id)
        if found.report.status in UNAPPROVED:
            recheck(found, found.scope, found.reviewed_ids, ACTOR)
