"""What is due: open reports, and declined cases that still need a decision whether to file."""

from datetime import date, timedelta

from django.db.models import BooleanField, Exists, Func, OuterRef, Q, QuerySet, UUIDField
from django.db.models.expressions import RawSQL
from django.utils import timezone

from cases.ledger.loading import current_position
from cases.models import Case
from cases.models import Status as CaseStatus
from sar.filing.institution import current_institution
from sar.models import Kind, Report
from sar.models.report import OPEN, ReportQuerySet
from sar.reports.amounts import RATE_DAYS
from sar.reports.content import Filing

# The highest rate of those that could apply, so that a doubt lists the case.
_RATE = f"""CASE WHEN cases_case.currency = %s THEN 1 ELSE (
    SELECT max(CASE WHEN r.to_currency = %s THEN r.rate ELSE 1 / r.rate END) FROM rates_at(%s) r
    WHERE (r.currency = cases_case.currency AND r.to_currency = %s
            OR r.to_currency = cases_case.currency AND r.currency = %s)
        AND r.day BETWEEN (raised_at AT TIME ZONE %s)::date - {RATE_DAYS} AND (raised_at AT TIME ZONE %s)::date) END"""


def due_date(kind: str, filing: Filing) -> date:
    """The extra days are for finding a subject, and only an initial report has them."""
    institution = current_institution()
    searching = kind == Kind.INITIAL and not filing.subjects
    days = institution.filing_days_without_subject if searching else institution.filing_days
    return filing.detected_on + timedelta(days)


def earliest_due_date(detected_on: date) -> date:
    """Until the draft says whether there is a subject."""
    return detected_on + timedelta(current_institution().filing_days)


def open_reports() -> ReportQuerySet:
    return Report.objects.filter(status__in=OPEN).order_by("due_on", "id")


def undecided_cases() -> QuerySet[Case]:
    """Declined cases that reach the threshold, may reach it or met a hard stop, with no report. The oldest are first.

    This is worked out when asked, so the panel does nothing for it and a new rate or threshold counts at once.
    """
    institution, zone = current_institution(), timezone.get_default_timezone_name()
    currency = institution.currency
    parameters = [currency, currency, current_position(), currency, currency, zone, zone]
    # One comparison, so that the rate is looked up once: an amount or a rate that is not known makes it null.
    below = RawSQL(f"coalesce(amount * {_RATE} < %s, false)", [*parameters, institution.threshold], BooleanField())
    return (
        Case.objects.filter(~Exists(Report.objects.filter(case=OuterRef("id"))), status=CaseStatus.DECLINED)
        .exclude(id__in=Report.objects.values(covered=Func("other_cases", function="unnest", output_field=UUIDField())))
        .alias(below=below)
        .filter(Q(hard_stop=True) | Q(below=False))
        .order_by("closed_at", "id")
    )
