"""Putting what monitoring finds on record: new cases, and more activity for open ones."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b

import msgspec
from django.db import transaction
from django.db.models import Q

from agents.detectors.activity import in_order
from agents.monitoring.amounts import largest_sum
from agents.monitoring.subjects import Span
from agents.monitoring.triage import LIVE, SCANNED, Seen, triage
from agents.monitoring.watching import Watch, find_alarms
from agents.panel import run, supervisor
from agents.panel.dossier import Dossier
from agents.panel.sweep import Alarm
from agents.policy.versions import Versioned
from cases.evidence.query import plan_for_lookups
from cases.ledger.loading import loading
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import ActivityJoined, CaseOpened, FindingMade
from cases.log.reading import read_kind
from cases.log.writing import Entry, append, lock_streams
from cases.models import Case, Decision, Status
from sentry_site.db import sql
from sentry_site.presentation.wording import day

ACTOR = "system:monitoring"
SUBJECT_LOCKS = 7_020


@transaction.atomic
def monitor(spans: Sequence[Span], watch: Watch, *, actor: str = ACTOR, prefix: str = LIVE) -> int:
    """Looks at the spans, and returns how many alerts it raised. Looking again raises none."""
    plan_for_lookups()
    active = watch.active
    if not (found := find_alarms(spans, watch)):
        return 0
    subjects = [alarms[0].moment.source for alarms in found]
    _lock(subjects)
    seen = _cases_of(subjects, active, watch.position)
    result = triage(
        [(alarms, seen[alarms[0].moment.source]) for alarms in found], active, watch.position, prefix=prefix
    )
    if not (result.raised or result.joined):
        return 0
    with loading(source="Monitoring", actor=actor) as load:
        alerts = [dossier.alert for dossier in result.raised]
        load.add_missing(ALERTS, alerts)
        raised = intake.open_cases(alerts, actor=actor)
        _join(
            result.joined,
            {case.alert: case for cases in seen.values() for case in cases},
            active,
            watch.position,
            actor,
        )
    return raised


def _lock(subjects: Sequence[Dossier]) -> None:
    """Two workers must not each raise an alert on one customer."""
    names = (one.profile.customer or one.alert.account for one in subjects)
    keys = sorted({int.from_bytes(blake2b(name.encode(), digest_size=3).digest()) for name in names})
    sql.execute("SELECT count(pg_advisory_xact_lock(%s::int, key)) FROM unnest(%s::int[]) key", [SUBJECT_LOCKS, keys])


def _cases_of(subjects: Sequence[Dossier], active: Versioned, position: int) -> dict[Dossier, list[Seen]]:
    """Their cases, oldest first. One that the panel approved on a client's alert put nothing before anybody."""
    owners = {account: one for one in subjects for account in one.accounts}
    relevant = Case.objects.filter(account__in=owners).exclude(
        Q(status=Status.APPROVED, decision=Decision.AUTO_APPROVE)
        & ~Q(alert__startswith=LIVE)
        & ~Q(alert__startswith=SCANNED)
    )
    # Held until the commit, so that nobody closes a case between this look and the activity that joins it.
    lock_streams(dict.fromkeys(relevant.filter(status=Status.IN_REVIEW).values_list("id", flat=True), "case"))
    cases = {
        case.id: case
        for case in relevant.only("alert", "account", "raised_at", "status").order_by("raised_at", "alert")
    }
    seen = {key: Seen(case.alert, case.raised_at, case.status == Status.IN_REVIEW) for key, case in cases.items()}
    for made in read_kind(FindingMade, cases):
        seen[made.stream].add_findings([made.payload.finding])
    for joined in read_kind(ActivityJoined, cases):
        seen[joined.stream].rows.update(joined.payload.rows)
        seen[joined.stream].signals.update(joined.payload.signals)
    # The panel is a pure function, so what it will say of a waiting case can be known now.
    opened = read_kind(CaseOpened, [key for key, case in cases.items() if case.status == Status.PENDING])
    for event, dossier in zip(
        opened, run.investigate([one.payload.alert for one in opened], active.policy, position), strict=True
    ):
        decision = supervisor.conclude(dossier, active).verdict.decision
        seen[event.stream].is_open = decision == Decision.ESCALATE
        if decision != Decision.AUTO_APPROVE or dossier.alert.is_own:
            seen[event.stream].add_findings(dossier.findings.values())
    found: dict[Dossier, list[Seen]] = {one: [] for one in subjects}
    for key, case in cases.items():
        found[owners[case.account]].append(seen[key])
    return found


def _join(
    joined: Mapping[str, list[Alarm]], seen: Mapping[str, Seen], active: Versioned, position: int, actor: str
) -> None:
    """Each case is told once, and its specialists look again as of the latest of the activity."""
    latest = [msgspec.structs.replace(alarms[-1].moment.dossier.alert, id=alert) for alert, alarms in joined.items()]
    cases, entries = Case.objects.in_bulk([intake.case_id(alert) for alert in joined]), []
    for dossier in run.investigate(latest, active.policy, position, run.MEASURERS):
        concerns = [concern for alarm in joined[dossier.alert.id] for concern in alarm.concerns]
        last_words = {concern.code: concern.text for concern in concerns}
        case, known = cases[intake.case_id(dossier.alert.id)], seen[dossier.alert.id]
        known.add_findings(dossier.findings.values())
        before = (case.amount, case.currency) if case.amount and case.currency else None
        amount, currency = largest_sum(dossier, {*known.rows, *filter(None, [case.transaction])}, before) or (
            None,
            None,
        )
        event = ActivityJoined(
            until=dossier.raised_at,
            signals=list(last_words),
            rows=[row.id for row in in_order(row for concern in concerns for row in concern.payments)],
            text=" ".join(last_words.values()),
            hard_stop=any(concern.hard_stop for concern in concerns),
            amount=amount,
            currency=currency,
        )
        entries.append(Entry(case.id, event, actor))
        question = f"What does the activity up to {day(dossier.raised_at)} show?"
        entries += (
            entry for one in run.MEASURERS for entry in supervisor.specialist_entries(dossier, one, question=question)
        )
    append(entries)
