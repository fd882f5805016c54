"""The life cycle of a report. Each action checks the role and the status, and appends its events."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from cases import jobs
from cases.accounts.second_person import doubt_about
from cases.lifecycle.events import CaseOpened
from cases.log.payloads import Payload
from cases.log.reading import of_kind, read_kind
from cases.log.writing import Entry, append, lock_streams, record
from cases.models import Case
from cases.models import Status as CaseStatus
from sar.filing.institution import current_institution
from sar.models import Kind, Report, Status
from sar.models.report import OPEN, SENT, ReportQuerySet
from sar.reports import events
from sar.reports.amounts import any_since
from sar.reports.checking import check_narrative, checker_for, new_version
from sar.reports.content import Filing, FilingWarning
from sar.reports.deadlines import due_date, earliest_due_date
from sar.reports.document import EDITION, document_of
from sar.reports.filing_facts import refilled
from sar.reports.matters import cases_with, matter_after, matter_of
from sar.reports.readiness import blockers_of, problems_of
from sar.reports.record import ReportRecord, read_report
from sar.reports.series import Series
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.models import User

DRAFT_JOB = "draft_report"
CONTINUING_DAYS = 90
# Approvals take turns, so that two reports on the same transactions cannot each miss the other.
APPROVAL_LOCK = 0x5A4_A990


class ReportError(ValueError):
    """The action does not fit the report as it stands. The message says what to do."""


def locked(report_id: UUID, *statuses: Status) -> ReportRecord:
    lock_streams({report_id: "report"})
    found = read_report(report_id)
    if statuses and found.report.status not in statuses:
        raise ReportError(f"This cannot be done now: the report's status is “{found.report.get_status_display()}”.")
    return found


@contextmanager
def unchanged_since(*, report_id: UUID, revision: int, officer: User) -> Iterator[None]:
    """For a step taken from a page that showed the report's first `revision` events. It never undoes a colleague's."""
    with transaction.atomic():
        # In the order in which the steps take these locks.
        _locked_reports(Case.objects.get(id=Report.objects.get(id=report_id).case))
        for event in locked(report_id).events[revision:]:
            by_a_colleague = event.actor.startswith("user:") and event.actor != officer.actor
            if by_a_colleague and not isinstance(event.payload, events.Exported):
                who = event.actor.removeprefix("user:")
                raise ReportError(f"{who} has changed this report since you opened it. Read it, and try again.")
        yield


@transaction.atomic
def start_report(*, case: Case, officer: User) -> Report:
    require(officer, Permission.WRITE_REPORTS)
    if _lock_case(case).covering([case.id]).filter(status__in=SENT).exists():
        raise ReportError("A report on this matter has been filed. Amend it, or continue it.")
    return _open(case, officer, events.DraftRequested(matter=matter_of(case)))


@transaction.atomic
def follow_report(*, report_id: UUID, kind: Kind, reason: str, officer: User) -> Report:
    """Opens an amendment to a filed report, or a continuing report on the days after it."""
    require(officer, Permission.WRITE_REPORTS)
    case = Case.objects.get(id=Report.objects.get(id=report_id).case)
    _lock_case(case)
    prior, series = locked(report_id, *SENT), Series(case.id)
    if (latest := series.filed_versions(prior.report)[-1]) != prior.report:
        raise ReportError(f"{latest} has taken this one's place. Start from that one.")
    if kind == Kind.AMENDMENT:
        _require_text(reason, "Say what is amended and why. The narrative opens with it.")
        typologies, matter = prior.get(events.Classified).typologies, matter_after(prior, same_period=True)
        request = events.DraftRequested(period=prior.scope.period, typologies=typologies, matter=matter)
    elif later := series.continuation(prior.report):
        raise ReportError(f"{later} already covers the days after this one. Continue from the latest period's report.")
    else:
        request = events.DraftRequested(period=_period_after(prior), matter=matter_after(prior, same_period=False))
    return _open(case, officer, request, kind=kind, prior=report_id, reason=reason.strip())


def _period_after(prior: ReportRecord) -> tuple[date, date]:
    assert prior.scope.period
    first, today = prior.scope.period[1] + timedelta(days=1), timezone.localdate()
    if first > today:
        raise ReportError("The filed report covers everything up to today, so there is nothing to continue yet.")
    if not any_since(prior.scope.accounts, first):
        raise ReportError(f"These accounts have no transaction from {first} on, so there is nothing to continue yet.")
    return first, min(first + timedelta(days=CONTINUING_DAYS - 1), today)


@transaction.atomic
def redraft(
    *, report_id: UUID, period: tuple[date, date] | None, typologies: tuple[str, ...] | None, officer: User
) -> None:
    """Runs the stages again on today's ledger. The versions so far stay in the log."""
    require(officer, Permission.WRITE_REPORTS)
    found = locked(report_id, Status.DRAFT, Status.FAILED)
    if period is None and found.report.kind != Kind.INITIAL:
        # The days around the alert belong to the first report.
        period = found.get(events.DraftRequested).period
    elif period:
        _require_unreported(found.report, period)
    initial = found.report.kind == Kind.INITIAL
    matter = matter_of(Case.objects.get(id=found.report.case)) if initial else found.get(events.DraftRequested).matter
    record(report_id, events.DraftRequested(period=period, typologies=typologies, matter=matter), actor=officer.actor)
    jobs.enqueue(DRAFT_JOB, [report_id])


def _require_unreported(report: Report, period: tuple[date, date]) -> None:
    """The periods of a series never overlap, or the cumulative amount would count some days twice."""
    series = Series(report.case)
    originals = {series.original(one) for one in series.reports.values() if one.status in SENT}
    for original in originals - {series.original(report)}:
        other = series.filed_versions(original)[-1]
        days = read_report(other.id).scope.period
        if days and period[0] <= days[1] and days[0] <= period[1]:
            raise ReportError(f"{other} covers {days[0]} to {days[1]}. Choose days outside that period.")


@transaction.atomic
def change_filing(*, report_id: UUID, filing: Filing, officer: User, seen: str | None = None) -> None:
    """`seen` is the `filing_revision` that the officer's form was made from."""
    require(officer, Permission.WRITE_REPORTS)
    found = locked(report_id, Status.DRAFT)
    if seen not in (None, str(found.filing_revision)):
        raise ReportError("Someone has changed these fields meanwhile, so yours were not saved.")
    if filing == found.filing:
        return
    due_on = due_date(found.report.kind, filing)
    if due_on == due_date(found.report.kind, found.filing):
        # Nothing that sets the deadline was changed, though the institution's number of days may have been.
        due_on = found.report.due_on
    record(report_id, events.FilingChanged(filing=filing, due_on=due_on), actor=officer.actor)
    # The narrative names the subjects and may cite a code, so it follows the fields or becomes false.
    checker = checker_for(found.scope_with(found.scope, filing), filing.codes)
    paragraphs = refilled([passage.as_paragraph() for passage in found.narrative.passages], checker)
    version = new_version(events.Revised, check_narrative(paragraphs, checker), found)
    if version.sentences or version.layout != found.narrative.event.payload.layout:
        record(report_id, version, actor=officer.actor)


@transaction.atomic
def submit(*, report_id: UUID, officer: User) -> None:
    require(officer, Permission.WRITE_REPORTS)
    locked(report_id, Status.DRAFT)
    record(report_id, events.Submitted(), actor=officer.actor)


@transaction.atomic
def send_back(*, report_id: UUID, reason: str, officer: User) -> None:
    """Returns a report to draft, voiding its approval. One marked as filed returns when the filing was rejected."""
    require(officer, Permission.WRITE_REPORTS)
    _require_text(reason, "Say what needs to change.")
    case = Report.objects.get(id=report_id).case
    lock_streams({case: "case"})
    locked(report_id, Status.IN_REVIEW, Status.APPROVED, Status.FILED)
    if later := Report.objects.filter(prior=report_id).exclude(status=Status.NOT_FILED).first():
        raise ReportError(f"{later} follows this one, so it cannot return to draft.")
    if other := Report.objects.filter(case=case, status__in=OPEN).exclude(id=report_id).first():
        raise ReportError(f"{other} on this case is still open.")
    record(report_id, events.Returned(reason=reason.strip()), actor=officer.actor)


@transaction.atomic
def approve(*, report_id: UUID, digest: str, approver: User) -> None:
    """Freezes the content. `digest` is of what the approver read, so that nothing else can be approved."""
    require(approver, Permission.APPROVE_REPORTS)
    found = locked(report_id, Status.IN_REVIEW)
    sql.lock(APPROVAL_LOCK)
    if approver.actor in authors_of(found):
        raise ReportError("You wrote or edited this report, so someone else must approve it.")
    if doubt := doubt_about(approver.actor, authors_of(found)):
        raise ReportError(doubt)
    document = document_of(found)
    if blockers := blockers_of(document, problems_of(document)):
        raise ReportError(f"This report cannot be approved yet. {' '.join(one.message for one in blockers)}")
    if digest != document.digest:
        raise ReportError("The report has changed since you opened it. Read it again.")
    approval = events.Approved(
        digest=digest, valuation=document.valuation, rates_position=document.rates_position, edition=EDITION
    )
    record(report_id, approval, actor=approver.actor)


def authors_of(found: ReportRecord) -> set[str]:
    """An amendment starts from the text that it amends, so that text's authors are its authors too."""
    report = found.report
    inherited = authors_of(read_report(report.prior)) if report.kind == Kind.AMENDMENT and report.prior else set()
    return found.authors | inherited


@transaction.atomic
def mark_filed(*, report_id: UUID, filed_on: date, officer: User) -> None:
    require(officer, Permission.WRITE_REPORTS)
    found = locked(report_id, Status.APPROVED)
    assert found.approval
    if not timezone.localdate(found.approval.at) <= filed_on <= timezone.localdate():
        raise ReportError("The filing date must lie between the day of approval and today.")
    filed = events.Filed(
        filed_on=filed_on,
        institution_revision=current_institution().revision,
        prior_bsa_id=document_of(found).recorded_prior_id,
    )
    record(report_id, filed, actor=officer.actor)


@transaction.atomic
def acknowledge(*, report_id: UUID, bsa_id: str, officer: User, warnings: tuple[FilingWarning, ...] = ()) -> None:
    """Records the identifier that the authority gave, or corrects one that was mistyped."""
    require(officer, Permission.WRITE_REPORTS)
    locked(report_id, *SENT)
    _require_text(bsa_id := bsa_id.strip(), "Give the identifier from the acknowledgement.")
    if current_institution().files_with_fincen and not re.fullmatch("[0-9]{14}", bsa_id):
        raise ReportError("A BSA ID has 14 digits.")
    if other := Report.objects.filter(bsa_id=bsa_id).exclude(id=report_id).first():
        raise ReportError(f"{other} already has this identifier.")
    record(report_id, events.Acknowledged(bsa_id=bsa_id, warnings=warnings), actor=officer.actor)


@transaction.atomic
def decide_not_to_file(*, case: Case, reason: str, officer: User, seen: str | None = None) -> Report:
    """Ends the case's open report, or records the decision where none was drafted.

    `seen` is the id of the open report on the officer's page, or empty if it showed none.
    """
    require(officer, Permission.APPROVE_REPORTS)
    _require_text(reason, "Give the reason for not filing.")
    decision = events.NotFiled(reason=reason.strip())
    reports = _locked_reports(case)
    if report := reports.filter(status__in=OPEN).first():
        if seen not in (None, str(report.id)):
            raise ReportError(f"{report} was opened on this case meanwhile. Read it before you decide.")
        found = locked(report.id, *OPEN)
        # Returning it to draft first must not be a way round the second person.
        if of_kind(events.Approved, found.events):
            if officer.actor in authors_of(found):
                raise ReportError("This report has been approved and you wrote it, so someone else must cancel it.")
            if doubt := doubt_about(officer.actor, authors_of(found)):
                raise ReportError(doubt)
        return reports.get(id=record(report.id, decision, actor=officer.actor).stream)
    if reports.covering([case.id]).exists():
        raise ReportError("This case already has a decision on filing.")
    return _open(case, officer, decision)


def _locked_reports(case: Case) -> ReportQuerySet:
    """Those on the case or on the rest of its investigation. Locking a case's stream leaves no trace in it."""
    cases = [case.id, *cases_with(case.id)]
    lock_streams(dict.fromkeys(cases, "case"))
    return Report.objects.covering(cases)


def _lock_case(case: Case) -> ReportQuerySet:
    """The matter's reports, none of them open."""
    reports = _locked_reports(case)
    if report := reports.filter(status__in=OPEN).first():
        raise ReportError(f"{report} on this matter is still open.")
    return reports


def _open(
    case: Case, officer: User, then: Payload, *, kind: Kind = Kind.INITIAL, prior: UUID | None = None, reason: str = ""
) -> Report:
    # An alert alone does not start the clock. Declining the case does, and so does deciding to draft.
    declined = kind == Kind.INITIAL and case.status == CaseStatus.DECLINED
    detected_on = timezone.localdate(case.closed_at if declined else None)
    if kind == Kind.CONTINUING and prior and isinstance(then, events.DraftRequested) and then.period:
        # It cannot fall due before the report that it continues was filed.
        detected_on = max(then.period[1], Report.objects.get(id=prior).filed_on or date.min)
    opened = events.Opened(
        case=case.id,
        case_reference=case.reference,
        alert=read_kind(CaseOpened, [case.id])[0].payload.alert,
        name=case.customer_name or case.account,
        report_kind=kind,
        prior=prior,
        reason=reason,
        detected_on=detected_on,
        due_on=earliest_due_date(detected_on),
        synthetic=case.synthetic,
        other_cases=tuple(cases_with(case.id)),
    )
    report_id = uuid4()
    append([Entry(report_id, opened, officer.actor), Entry(report_id, then, officer.actor)])
    if isinstance(then, events.DraftRequested):
        jobs.enqueue(DRAFT_JOB, [report_id])
    return Report.objects.get(id=report_id)


def _require_text(text: str, message: str) -> None:
    if not text.strip():
        raise ReportError(message)
