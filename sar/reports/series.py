"""How reports bear on each other: amendments, continuing reports, and other reports on the same accounts."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from sar.checker.scope import EarlierReport
from sar.models import Kind, Report
from sar.models.report import SENT


class Series:
    """The reports of one case. An initial or a continuing report begins a period, and its amendments replace it."""

    def __init__(self, case: UUID) -> None:
        self.reports = {one.id: one for one in Report.objects.filter(case=case).order_by("opened_at")}

    def original(self, report: Report) -> Report:
        while report.kind == Kind.AMENDMENT and report.prior:
            report = self.reports[report.prior]
        return report

    def filed_versions(self, report: Report) -> list[Report]:
        """What has been filed on this report's period, the oldest first."""
        original = self.original(report)
        return [one for one in self.reports.values() if one.status in SENT and self.original(one) == original]

    def periods_before(self, report: Report) -> list[Report]:
        """The original of each earlier period, the first period first."""
        prior = self.original(report).prior
        if prior is None:
            return []
        return [*self.periods_before(self.reports[prior]), self.original(self.reports[prior])]

    def continuation(self, report: Report) -> Report | None:
        """The filed report on the next period."""
        versions = {one.id for one in self.filed_versions(report)}
        filed = (one for one in self.reports.values() if one.status in SENT)
        return next((one for one in filed if one.kind == Kind.CONTINUING and one.prior in versions), None)


def reports_on(accounts: Sequence[str], statuses: Iterable[str]) -> list[Report]:
    found = Report.objects.filter(accounts__overlap=list(accounts), status__in=list(statuses))
    return list(found.order_by("filed_on", "opened_at"))


def earlier_reports(accounts: Sequence[str]) -> tuple[EarlierReport, ...]:
    filed = reports_on(accounts, SENT)
    return tuple(EarlierReport(one.bsa_id or one.reference, one.filed_on) for one in filed if one.filed_on)
