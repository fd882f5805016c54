"""A scan: detectors find suspects, the specialists rule out the innocent ones, and the rest become alerts once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from agents.detectors.activity import DAY
from agents.evidence.activity import HISTORY_DAYS
from agents.monitoring.subjects import ACTIVITY, ALERTS_RAISED, LINKED, SUBJECTS, Raised, Subject
from agents.monitoring.suspects import Suspect, find_suspects, with_latest_row
from agents.panel import run
from agents.panel.dossier import Dossier
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from agents.screening.alerts import rescreen
from cases.importing.transfers.payments import MENTIONED
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import AlertRow, content_id
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.findings import FindingState, Specialist
from cases.log.payloads import Payload, event_kind
from cases.log.writing import record
from sentry_site.presentation.wording import day, plural

SCAN_STREAM = uuid5(NAMESPACE_URL, "sentrydesk:scans")
SUBJECTS_AT_ONCE = 200
EVER = datetime.fromisoformat("1900-01-01T00:00Z")
PREFIX = "SCAN-"
FLOWS = ("rapid_movement", "fan_in", "fan_out", "round_trip")
RULES = (
    "structuring",
    *FLOWS,
    "layering",
    "cycle",
    "listed_country",
    "card_testing",
    "spree",
    "contact_changed",
    "ring",
)
# The specialists' innocent explanations, and the rule that each answers.
HABITS = {
    "cash_trade": "structuring",
    "usual_turnover": "rapid_movement",
    "usual_fan_in": "fan_in",
    "usual_fan_out": "fan_out",
    "usual_remittance": "listed_country",
}


class _Known(NamedTuple):
    """Of one subject, as the scan works back through time."""

    raised: list[Raised]
    habits: set[str]
    reported: set[str]  # the ids of rows that are part of an alert


@event_kind("scan.finished")
class ScanFinished(Payload, frozen=True, kw_only=True):
    position: int
    policy_version: int
    since: datetime | None = None
    customers: int
    alerts: int

    def describe(self) -> str:
        period = f" from {day(self.since)}" if self.since else ""
        scanned = plural(self.customers, "customer or account", "customers and accounts")
        return f"Scanned {scanned}{period}, and raised {plural(self.alerts, 'new alert')}."


def scan(
    *, actor: str, since: datetime | None = None, progress: Callable[[int, int], None] = lambda done, total: None
) -> ScanFinished:
    """Each batch is committed by itself. Scanning again takes up where an interrupted scan left off."""
    active, position, start, raised = active_policy(), current_position(), since or EVER, 0
    subjects = SUBJECTS.one(position, since=start, mentioned=MENTIONED).rows
    for first in range(0, len(subjects), SUBJECTS_AT_ONCE):
        progress(first, len(subjects))
        batch = subjects[first : first + SUBJECTS_AT_ONCE]
        raised += _raise(list(_on_activity(batch, active.policy, position, start)), actor)
    raised += rescreen(actor=actor)
    finished = ScanFinished(
        position=position, policy_version=active.version, since=since, customers=len(subjects), alerts=raised
    )
    return record(SCAN_STREAM, finished, actor=actor).payload


def _raise(alerts: list[AlertRow], actor: str) -> int:
    if not alerts:
        return 0
    with loading(source="Scan", actor=actor) as load:
        load.add_missing(ALERTS, alerts)
        return intake.open_cases(alerts, actor=actor)


def _on_activity(subjects: list[Subject], policy: Policy, position: int, start: datetime) -> Iterator[AlertRow]:
    period = policy.detection.review_days * DAY
    earlier: defaultdict[str, list[Raised]] = defaultdict(list)
    accounts = [account for one in subjects for account in one.accounts]
    for account, before in ALERTS_RAISED.one(position, accounts=accounts).rows:
        earlier[account].append(before)
    linked = set(LINKED.one(position, accounts=accounts).rows)
    wanted = [{"accounts": one.accounts, "since": start - HISTORY_DAYS * DAY} for one in subjects]
    trials: list[tuple[Suspect, AlertRow, _Known]] = []
    for subject, activity in zip(subjects, ACTIVITY.run(wanted, position), strict=True):
        known = _Known([alert for account in subject.accounts for alert in earlier[account]], set(), set())
        suspects = find_suspects(subject.accounts, activity.rows[::-1], policy, start)
        if linked.intersection(subject.accounts) and not _has_ring_alert(known.raised):
            suspects = with_latest_row(suspects, activity.rows[:1], start)
        if not all(_is_covered(suspect, known.raised, period) for suspect in suspects):
            for suspect in suspects:
                last = suspect.rows[-1]
                account = next(one for one in subject.accounts if one in (last.from_account, last.to_account))
                trials.append((suspect, AlertRow(id=last.id, raised_at=suspect.at, account=account), known))
    dossiers = run.investigate([alert for _, alert, _ in trials], policy, position, run.MEASURERS)
    for (suspect, alert, (raised, habits, reported)), dossier in zip(trials, dossiers, strict=True):
        told = {"ring"} if _has_ring_alert(raised) else set()
        rules = _rules_met(dossier, _explained_later(suspect, dossier, habits) | told)
        habits.update(HABITS[code] for finding in dossier.findings.values() for code in HABITS.keys() & finding.signals)
        if not rules:
            continue
        is_part_of_later = all(row.id in reported for row in suspect.rows)
        reported.update(row.id for row in suspect.rows)
        if not (
            is_part_of_later or _is_covered(suspect, raised, period) or _only_continues(suspect, rules, raised, period)
        ):
            alert.id, alert.rule = _alert_id(alert.account, alert.id), ", ".join(rules)
            raised.append(Raised(alert.id, alert.raised_at, alert.rule))
            yield alert


def _has_ring_alert(raised: list[Raised]) -> bool:
    """A ring is a standing fact, so it is news only once."""
    return any("ring" in alert.rules for alert in raised)


def _explained_later(suspect: Suspect, dossier: Dossier, habits: set[str]) -> set[str]:
    """Everyone is a stranger at the start of an export, so there the later months serve as the baseline."""
    if not suspect.lacks_baseline or not dossier.within_profile:
        return set()
    explained = habits | {*FLOWS} if suspect.parties_recur else {*habits}
    repeated = dossier.findings[Specialist.PATTERN].signals.get("pass_throughs", 0) > 1
    # A conduit has regular parties too, so it takes a declared volume to tell it from a business.
    if repeated and "rapid_movement" not in habits and dossier.times_declared is None:
        explained.discard("rapid_movement")
    return explained


def _rules_met(dossier: Dossier, explained: set[str]) -> list[str]:
    findings, least = dossier.findings.values(), dossier.policy.decisions.corroborating_risk / 100
    if any(finding.state is FindingState.FAILED for finding in findings):
        return ["unexplained"]  # A suspect that could not be judged is not dropped.
    met = {code for finding in findings for code, weight in finding.signals.items() if weight >= least}
    return [rule for rule in RULES if rule in met - explained]


def _is_covered(suspect: Suspect, raised: list[Raised], period: timedelta) -> bool:
    """Whether the suspect lies in the period under review of an alert that there already is."""
    return any(suspect.at <= alert.raised_at < suspect.at + period for alert in raised)


def _only_continues(suspect: Suspect, rules: list[str], raised: list[Raised], period: timedelta) -> bool:
    """A few more rows of what a recent alert already reported are no news."""
    return any(
        suspect.at - period < alert.raised_at < suspect.at
        and {*rules} <= alert.rules
        and 2 * sum(row.occurred_at > alert.raised_at for row in suspect.rows) < len(suspect.rows)
        for alert in raised
    )


def _alert_id(*cause: object) -> str:
    return PREFIX + content_id(*cause)[:12].upper()
