"""Everything that a report files, gathered for the page, the approval and the exports alike."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from hashlib import sha256
from uuid import UUID

import msgspec
from django.utils import timezone

from cases.ledger.loading import current_position
from sar.filing.fincen.codes import CODES, ActivityCode
from sar.filing.institution import current_institution, institution_at
from sar.models import Institution, Kind, Report
from sar.reports.amounts import Quotes, Reported, quotes_for, reported_rows, value
from sar.reports.content import Filing, Valuation
from sar.reports.record import ReportRecord, read_report
from sar.reports.series import Series
from sentry_site.presentation.wording import money

# 2: the type of a tax number goes by the number, a US territory is a country, a continuing report's dates cover its
# period, and the prior BSA ID is the recorded one.
EDITION = 2


@dataclass(frozen=True)
class Document:
    record: ReportRecord
    institution: Institution
    rows: list[Reported]
    rates_position: int
    quotes: Quotes
    valuation: Valuation

    @property
    def report(self) -> Report:
        return self.record.report

    @property
    def filing(self) -> Filing:
        return self.record.filing

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.record.narrative.passages)

    @property
    def follows_todays_rules(self) -> bool:
        approval = self.record.approval
        return approval is None or approval.payload.edition == EDITION

    @cached_property
    def recorded_prior_id(self) -> str:
        """The BSA ID of the report that this one follows: as it stands, or as it stood when this one was filed."""
        if not self.report.prior or not self.follows_todays_rules:
            return ""
        filed = self.record.filed
        return filed.payload.prior_bsa_id if filed else Report.objects.get(id=self.report.prior).bsa_id

    @property
    def prior_bsa_id(self) -> str:
        return self.recorded_prior_id or self.filing.prior_bsa_id

    @property
    def days(self) -> tuple[date, date]:
        """The first and last day of the activity. A continuing report gives its whole period."""
        if self.continues and self.follows_todays_rules and (period := self.record.scope.period):
            return period
        if self.rows:
            return self.rows[0].day, self.rows[-1].day
        raised = timezone.localdate(self.record.opened.alert.raised_at)
        return raised, raised

    @property
    def at_a_counter(self) -> bool:
        return any(row.channel == "cash" for row in self.rows)

    @property
    def codes(self) -> list[ActivityCode]:
        return [CODES[code] for code in self.filing.codes]

    @property
    def filing_date(self) -> date:
        return self.report.filed_on or timezone.localdate()

    @cached_property
    def series(self) -> Series:
        return Series(self.report.case)

    @property
    def continues(self) -> bool:
        """An amendment to a continuing report is still a continuing report."""
        return self.report.kind != Kind.INITIAL and self.series.original(self.report).kind == Kind.CONTINUING

    @property
    def amount_text(self) -> str:
        """What has no rate stands beside the amount, in its own currency."""
        valuation = self.valuation
        parts = [money(amount, currency) for currency, amount in valuation.unconverted.items()]
        if valuation.amount or not parts:
            parts.insert(0, money(Decimal(valuation.amount), valuation.currency))
        return " + ".join(parts)

    @property
    def cumulative_amount(self) -> int:
        return self.valuation.amount + self.filing.earlier_amount

    @cached_property
    def digest(self) -> str:
        """SHA-256 of what an approver signs for. The institution's own details are not part of it."""
        record = self.record
        content = [
            self.report.id,
            self.report.kind,
            [passage.text for passage in record.narrative.passages],
            {key: [event.actor, event.payload.source] for key, event in record.attestations.items()}
            | {key: [event.actor, event.payload.reason, "overruled"] for key, event in record.overrulings.items()},
            msgspec.to_builtins(self.filing, str_keys=True),
            self.rows,
            self.valuation,
        ]
        return sha256(msgspec.json.encode(msgspec.to_builtins(content, str_keys=True), order="sorted")).hexdigest()


def document_of(record: ReportRecord) -> Document:
    """Until approval the amount follows the recorded rates. From then on it uses those that the approver saw."""
    filed, approval = record.filed, record.approval
    institution = institution_at(filed.payload.institution_revision) if filed else current_institution()
    rows = _rows(record.report.id, record.transactions, record.scope.position)
    position = approval.payload.rates_position if approval else current_position()
    currency = approval.payload.valuation.currency if approval else institution.currency
    quotes = quotes_for({(row.currency, row.day) for row in rows if row.currency != currency}, currency, position)
    return Document(record, institution, rows, position, quotes, value(rows, currency, quotes))


# The ledger at a position never changes, and each edit shows the page again. The report's id tells databases apart.
@lru_cache(maxsize=8)
def _rows(report_id: UUID, ids: tuple[str, ...], position: int) -> list[Reported]:
    return reported_rows(ids, position).rows


def read_document(report: Report) -> Document:
    return document_of(read_report(report.id))


def amount_so_far(latest: Report) -> int:
    """The amount of a filed report and all before it, with the amendments that were filed after it counted in."""
    document = read_document(latest)
    series, total = document.series, document.cumulative_amount
    counted_at = series.original(latest).opened_at
    for period in series.periods_before(latest):
        versions = series.filed_versions(period)
        counted = [one for one in versions if one.opened_at < counted_at][-1]
        if counted != versions[-1]:
            total += read_document(versions[-1]).valuation.amount - read_document(counted).valuation.amount
    return total
