"""Bringing a draft up to date with today's record, without losing what people wrote."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from msgspec.structs import replace

from cases.ledger.loading import current_position
from cases.log.writing import record
from sar.checker import Scope
from sar.drafting.analyst import DraftError, reviewed_rows
from sar.drafting.writer.earlier import EARLIER, earlier_lines
from sar.models import Status
from sar.reports import events
from sar.reports.actions import ReportError, locked
from sar.reports.checking import check_narrative, checker_for, new_version
from sar.reports.content import Paragraph, Step
from sar.reports.record import ReportRecord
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
    scope = replace(found.scope, position=current_position())
    assert scope.period
    try:
        reviewed = [row.id for row in reviewed_rows(scope.accounts, scope.period, scope.position).rows]
    except DraftError as error:
        raise ReportError(str(error)) from error
    recheck(found, scope, reviewed, officer.actor)


def recheck(found: ReportRecord, scope: Scope, reviewed_ids: Sequence[str], actor: str) -> None:
    scope = replace(scope, earlier_reports=earlier_reports(scope.accounts))
    if scope == found.scope:
        return
    paragraphs = [passage.as_paragraph() for passage in found.narrative.passages]
    if scope.earlier_reports != found.scope.earlier_reports:
        paragraphs = _with_earlier_reports(paragraphs, scope, found.opened)
    passages = check_narrative(paragraphs, checker_for(scope, found.filing.codes))
    version = new_version(events.Revised, passages, found)
    rechecked = events.Rechecked(
        layout=version.layout,
        sentences=version.sentences,
        tally=version.tally,
        scope=scope,
        reviewed_ids=tuple(reviewed_ids),
    )
    record(found.report.id, rechecked, actor=actor)


def _with_earlier_reports(paragraphs: list[Paragraph], scope: Scope, opened: events.Opened) -> list[Paragraph]:
    """The writer's sentences on earlier reports give way to today's, which end the first paragraph."""
    kept = [
        Paragraph(one.section, tuple(line for line in one.lines if not _by_the_writer(line.steps)))
        for one in paragraphs
    ]
    first = [Paragraph(one.section, (*one.lines, *earlier_lines(scope, opened))) for one in kept[:1]]
    return [one for one in (*first, *kept[1:]) if one.lines]


def _by_the_writer(steps: Sequence[Step]) -> bool:
    return steps[0].note == EARLIER and not any(step.by.startswith("user:") for step in steps)
