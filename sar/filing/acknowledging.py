"""Matching an acknowledgement to the batch that it answers, and recording it on each of the batch's reports."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID

from django.db import transaction

from cases.log.payloads import Recorded
from cases.log.reading import read_kind, recorded
from cases.log.writing import lock_streams
from cases.models import Event
from sar.filing.fincen.acknowledgement import Receipt
from sar.models import Report, Status
from sar.reports import actions, events
from sar.reports.actions import ReportError
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


@dataclass(frozen=True)
class Match:
    report: Report
    receipt: Receipt
    # Why the receipt will not be recorded, if it will not.
    obstacle: str


@dataclass(frozen=True)
class SentBatch:
    """An XML file that was downloaded, with the acknowledgement's receipts laid against its reports."""

    name: str
    digest: str
    downloaded_at: datetime
    # False where only the number of reports agrees, so that they are paired in order.
    numbers_agree: bool
    matches: list[Match]


def batches_for(receipts: Sequence[Receipt]) -> list[SentBatch]:
    """The downloads that these receipts could answer, the likeliest first.

    An acknowledgement names neither the file nor the reports, so a person confirms which it is.
    """
    waiting = Report.objects.filter(status__in=[Status.APPROVED, Status.FILED]).values_list("id", flat=True)
    exports = [one for one in read_kind(events.Exported, waiting) if one.payload.name.endswith(".xml")]
    if not exports:
        return []
    digests, since = {one.payload.digest for one in exports}, min(one.at for one in exports)
    # A file's other reports may have moved on. One download's events lie in the order of the file.
    files: dict[str, dict[UUID, Recorded[events.Exported]]] = defaultdict(dict)
    for event in recorded(Event.objects.filter(kind=events.Exported.kind, at__gte=since).order_by("id")):
        if event.payload.digest in digests:
            files[event.payload.digest][event.stream] = event
    batches = [_paired([*file.values()], receipts) for file in files.values() if len(file) == len(receipts)]
    return sorted(batches, key=lambda batch: (batch.numbers_agree, batch.downloaded_at), reverse=True)


def _paired(exports: list[Recorded[events.Exported]], receipts: Sequence[Receipt]) -> SentBatch:
    reports = Report.objects.in_bulk([export.stream for export in exports])
    approved_at = {event.stream: event.at for event in read_kind(events.Approved, reports)}
    matches = []
    for export, receipt in zip(exports, receipts, strict=True):
        report, obstacle = reports[export.stream], ""
        if report.status == Status.ACKNOWLEDGED and report.bsa_id != receipt.bsa_id:
            obstacle = f"It was acknowledged as {report.bsa_id}."
        elif report.status not in (Status.APPROVED, Status.FILED, Status.ACKNOWLEDGED):
            obstacle = f"Its status is now “{report.get_status_display()}”."
        elif approved_at[report.id] > export.at:
            obstacle = "It was changed and approved again after this file was made."
        matches.append(Match(report, receipt, obstacle))
    agree = [export.payload.activity for export in exports] == [receipt.activity for receipt in receipts]
    return SentBatch(exports[0].payload.name, exports[0].payload.digest, exports[0].at, agree, matches)


@transaction.atomic
def record_acknowledgement(*, receipts: Sequence[Receipt], digest: str, filed_on: date, officer: User) -> list[Match]:
    """`filed_on` is for the reports that nobody has marked as filed. Returns the batch's reports."""
    require(officer, Permission.WRITE_REPORTS)
    batch = next((one for one in batches_for(receipts) if one.digest == digest), None)
    if batch is None:
        raise ReportError("No report of that batch is waiting for an acknowledgement. It may have just been recorded.")
    lock_streams({match.report.id: "report" for match in batch.matches})
    for match in batch.matches:
        if match.obstacle:
            continue
        report, receipt = match.report, match.receipt
        try:
            if report.status == Status.APPROVED:
                actions.mark_filed(report_id=report.id, filed_on=filed_on, officer=officer)
            actions.acknowledge(report_id=report.id, bsa_id=receipt.bsa_id, warnings=receipt.warnings, officer=officer)
        except ReportError as error:
            raise ReportError(f"Nothing was recorded, because of {report.reference}. {error}") from error
    return batch.matches
