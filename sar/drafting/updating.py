"""Bringing a draft up to date with today's record, without losing what people wrote."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from msgspec.structs import replace

from cases.ledger.loading import current_position
from cases.log.writing import record
from sar.checker import Scope
from sar.drafting.pipeline import ACTOR
from sar.drafting.reviewing import DraftError, reviewed_rows
from sar.models import Status
from sar.reports import events
from sar.reports.actions import ReportError, locked
from sar.reports.checking import check_narrative, checker_for, new_version
from sar.reports.filing_facts import refilled
from sar.reports.particulars import with_todays_particulars
from sar.reports.record import ReportRecord, read_report
from sar.reports.screening import screened_today, with_screening
from sar.reports.series import earlier_reports
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

UNAPPROVED = (Status.DRAFT, Status.IN_REVIEW)


@transaction.atomic
def bring_up_to_date(*, report_id: UUID, officer: User) -> None:
    """No word of the officer's goes in, so this does not make them an author."""
    require(officer, Permission.WRITE_REPORTS)
    found = locked(report_id, *UNAPPROVED)
    scope = screened_today(found, current_position())
    assert scope.period
    try:
        reviewed = [row.id for row in reviewed_rows(found.report.accounts, scope.period, scope.position).rows]
    except DraftError as error:
        raise ReportError(str(error)) from error
    if (filing := with_todays_particulars(found, scope.position)) != found.filing:
        record(report_id, events.FilingChanged(filing=filing, due_on=found.report.due_on), actor=ACTOR)
        found = read_report(report_id)
        scope = found.scope_with(scope, filing)
    recheck(found, scope, reviewed, officer.actor)


def recheck(found: ReportRecord, scope: Scope, reviewed_ids: Sequence[str], actor: str) -> None:
    scope = replace(scope, earlier_reports=earlier_reports(found.report.accounts))
    if scope == found.scope:
        return
    checker = checker_for(found.scope_with(scope, found.filing), found.filing.codes)
    paragraphs = refilled([one.as_paragraph() for one in found.narrative.passages], checker)
    passages = check_narrative(with_screening(paragraphs, checker, found), checker)
    version = new_version(events.Revised, passages, found)
    rechecked = events.Rechecked(
        layout=version.layout,
        sentences=version.sentences,
        tally=version.tally,
        scope=scope,
        reviewed_ids=tuple(reviewed_ids),
    )
    record(found.report.id, rechecked, actor=actor)
