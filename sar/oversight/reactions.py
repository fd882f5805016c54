"""Notices about reports. They need the permission to see reports, and so are never emailed."""

from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from cases.log.payloads import Recorded
from cases.log.reading import read_kind
from cases.log.writing import reacts
from review.models import Topic
from review.notices.deadlines import reminders
from review.notices.sending import Message, notify
from review.queue.selectors import colleagues_with
from sar.models import Report
from sar.models.report import WARNING_DAYS
from sar.reports.deadlines import open_reports
from sar.reports.events import Returned, Submitted
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.filters import actor


@reacts(Returned)
def report_returned(events: list[Recorded[Returned]]) -> None:
    for event in events:
        report, by = Report.objects.get(id=event.stream), actor(event.actor)
        for submitted in read_kind(Submitted, [event.stream])[-1:]:
            text = f"{by} returned report {report.reference} to you."
            notify([_message(report, actor(submitted.actor), Topic.RETURNED, text, str(event.sequence), by)])


@reminders
def reports_due() -> Iterator[Message]:
    """To all who could file, since a report belongs to nobody in particular."""
    officers = list(colleagues_with(Permission.WRITE_REPORTS))
    for report in open_reports().filter(due_on__lte=timezone.localdate() + timedelta(WARNING_DAYS)):
        state = "is overdue" if report.days_left < 0 else "is due today" if report.days_left == 0 else "is due soon"
        text = f"Report {report.reference} {state}: its deadline is {report.due_on.day} {report.due_on:%b %Y}."
        for officer in officers:
            yield _message(report, officer, Topic.DEADLINE, text, f"{state} {report.due_on}")


def _message(report: Report, to: str, topic: Topic, text: str, cause: str, by: str = "") -> Message:
    url, key = report.get_absolute_url(), f"{report.id} {cause}"
    return Message(to=to, by=by, topic=topic, text=text, url=url, key=key, permission=Permission.VIEW_REPORTS)
