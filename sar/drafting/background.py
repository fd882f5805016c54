"""Facts that a narrative states and that are not transactions: the alert, its session, and the watchlists."""

from collections.abc import Iterator
from decimal import Decimal

from django.utils import timezone

from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import SHARERS
from agents.panel.dossier import Dossier
from sar.checker import Scope
from sar.checker.statements import wording
from sar.models import Institution, Report
from sar.reports import events
from sar.reports.content import Matter
from sar.reports.document import read_document
from sar.reports.record import ReportRecord
from sar.reports.screening import screening_facts
from sar.reports.series import Series
from sentry_site.presentation.wording import listed, money, plural

SOURCES = {
    "referral": " on a referral",
    "customer_report": " on the customer's own report",
    "legal_process": " on legal process",
    "sanctions": " by sanctions screening",
}
DETAILS = {"device": "device", "phone": "phone number", "email": "email address", "card": "card"}
# By the institution's country and the currency. Any other figure in the policy is the institution's own.
LEGAL_THRESHOLDS = {
    ("US", "USD"): (Decimal(10_000), "currency transaction reporting threshold"),
    ("IN", "INR"): (Decimal(1_000_000), "cash reporting threshold"),
}


def background_facts(scope: Scope, found: ReportRecord, dossier: Dossier, institution: Institution) -> dict[str, str]:
    """By the name of the slot that each fills."""
    opened, matter = found.opened, found.get(events.DraftRequested).matter or Matter()
    assert scope.period
    assert scope.alert_date
    origin = f"alert {opened.alert.id}, raised on {wording.day(scope.alert_date, day_first=scope.day_first)}"
    origin += SOURCES.get(opened.alert.source or "", "")
    if matter.other_alerts:
        origin += f", and {plural(len(matter.other_alerts), 'related alert')}"
    file = f"investigation {matter.reference}" if matter.investigation else f"case number {opened.case_reference}"
    facts = {
        "filer": institution.name or "The institution",
        "currency": institution.currency,
        "origin": origin,
        "review_period": wording.span(*scope.period, ("from", "through"), day_first=scope.day_first),
        "file": file,
        "series_period": _series_period(found.report, scope),
        **dict(_cash_threshold(scope, institution)),
        **dict(_session(dossier, scope)),
        **dict(_shared_details(dossier)),
        **screening_facts(scope, dossier.policy),
    }
    return {name: text for name, text in facts.items() if text}


def _series_period(report: Report, scope: Scope) -> str:
    """FinCEN asks a continuing report for the dates of all the reports on the activity."""
    series = Series(report.case)
    if not (before := series.periods_before(report)) or not scope.period:
        return ""
    first, _ = read_document(series.filed_versions(before[0])[-1]).days
    return wording.span(first, scope.period[1], ("from", "through"), day_first=scope.day_first)


def _cash_threshold(scope: Scope, institution: Institution) -> Iterator[tuple[str, str]]:
    if scope.threshold:
        figure = money(scope.threshold, scope.threshold_currency)
        amount, law = LEGAL_THRESHOLDS.get((institution.country, scope.threshold_currency), (None, ""))
        own = f"the institution's monitoring threshold of {figure}"
        yield "cash_threshold", f"the {figure} {law}" if amount == scope.threshold else own


def _session(dossier: Dossier, scope: Scope) -> Iterator[tuple[str, str]]:
    alert = dossier.alert
    place = f" in {wording.country(alert.ip_country)}" if alert.ip_country else ""
    signs = {
        f"IP address {alert.ip}{place}": alert.ip,
        "a proxy": alert.proxy,
        "an emulator": alert.emulator,
        "impossible travel": alert.impossible_travel,
    }
    yield "session", listed([sign for sign, present in signs.items() if present])
    changes = []
    for kind, name in DETAILS.items():
        known = sorted((row for row in dossier.rows(IDENTIFIERS) if row.kind == kind), key=lambda row: row.first_seen)
        if len(known) > 1 and known[0].first_seen < dossier.review_start <= known[-1].first_seen:
            day = wording.day(timezone.localdate(known[-1].first_seen), day_first=scope.day_first)
            changes.append(f"a new {name} on {day}")
    yield "new_details", wording.series(changes)


def _shared_details(dossier: Dossier) -> Iterator[tuple[str, str]]:
    shared = []
    for kind, name in DETAILS.items():
        count = len({row.id for row in dossier.rows(SHARERS) if row.kind == kind})
        if 1 < count <= dossier.policy.detection.hub_accounts:
            # Others may have been linked since the alert.
            shared.append(
                f"{'an' if kind == 'email' else 'a'} {name} with at least {wording.number(count)} other accounts"
            )
    yield "shared_details", listed(shared)
