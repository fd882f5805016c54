"""What becomes of an alarm: nothing if a case has seen it, part of an open case, or a new alert."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from agents.detectors.activity import (
    DAY,
)
from agents.evidence.activity import Payment
from agents.panel import run, supervisor
from agents.panel.dossier import Concern, Dossier
from agents.panel.sweep import Alarm
from agents.policy.versions import Versioned
from cases.ledger.rows import AlertRow, content_id
from cases.lifecycle.findings import Finding
from cases.models import Decision

LIVE, SCANNED = "MON-", "SCAN-"  # how the ids of monitoring's own alerts begin


@dataclass(eq=False)
class Seen:
    """A case of the subject's, and what it has put before a person. A case covers only the rows that it saw."""

    alert: str
    raised_at: datetime
    is_open: bool
    rows: set[str] = field(default_factory=set)
    signals: set[str] = field(default_factory=set)

    def add_findings(self, findings: Iterable[Finding]) -> None:
        for reason in (reason for finding in findings for reason in finding.reasons):
            if not reason.clears:
                self.rows.update(reason.rows)
                self.signals.add(reason.code)

    def add_concerns(self, concerns: Iterable[Concern]) -> None:
        for concern in concerns:
            self.rows.update(row.id for row in concern.rows)
            self.signals.add(concern.code)


@dataclass
class Triaged:
    raised: list[Dossier] = field(default_factory=list)  # each new alert, with the panel's findings on it
    joined: dict[str, list[Alarm]] = field(default_factory=lambda: defaultdict(list))  # by the open case's alert


def own_alert(*cause: object, prefix: str = LIVE, **columns: object) -> AlertRow:
    """Its id follows from its cause, so that nothing is raised twice."""
    return AlertRow(id=prefix + content_id(*cause)[:12].upper(), is_own=True, **columns)  # type: ignore[arg-type]


def triage(
    subjects: Sequence[tuple[list[Alarm], list[Seen]]],
    active: Versioned,
    position: int,
    *,
    replay: bool = False,
    prefix: str = LIVE,
) -> Triaged:
    """Takes each subject's alarms in order, since whether an alert stays open decides what becomes of the next."""
    result = Triaged()
    waiting = [(iter(alarms), seen) for alarms, seen in subjects]
    while True:
        news = [(alarm, rest, seen) for rest, seen in waiting if (alarm := _next_news(rest, seen, result))]
        if not news:
            return result
        dossiers = run.investigate(
            [_alert_for(alarm, seen, prefix) for alarm, _, seen in news], active.policy, position, replay=replay
        )
        for dossier, (alarm, _, seen) in zip(dossiers, news, strict=True):
            decision = supervisor.conclude(dossier, active).verdict.decision
            seen.append(case := Seen(dossier.alert.id, dossier.alert.raised_at, decision == Decision.ESCALATE))
            case.add_findings(dossier.findings.values())
            case.add_concerns(alarm.concerns)
            result.raised.append(dossier)
        waiting = [(rest, seen) for _, rest, seen in news]


def _next_news(alarms: Iterator[Alarm], seen: list[Seen], result: Triaged) -> Alarm | None:
    """The next alarm that needs an alert of its own. Those before it that are news join an open case."""
    for alarm in alarms:
        dossier = alarm.moment.dossier
        if not (concerns := [concern for concern in alarm.concerns if _is_unseen(concern, seen)]):
            continue
        if case := next((one for one in reversed(seen) if _continues(dossier, concerns, one)), None):
            case.add_concerns(concerns)
            result.joined[case.alert].append(alarm._replace(concerns=concerns))
        elif concerns := [concern for concern in concerns if _is_material(dossier, concern, seen)]:
            return alarm._replace(concerns=concerns)
    return None


def _continues(dossier: Dossier, concerns: list[Concern], case: Seen) -> bool:
    """Anything joins an open case within the days under review. After that, only more of the same does."""
    policy, days = dossier.policy, abs(dossier.raised_at - case.raised_at) / DAY
    is_same = any(concern.code in case.signals for concern in concerns)
    return case.is_open and days <= (policy.monitoring.open_days if is_same else policy.detection.review_days)


def _unseen_rows(concern: Concern, seen: list[Seen]) -> list[Payment]:
    return [row for row in concern.payments if not any(row.id in case.rows for case in seen)]


def _is_unseen(concern: Concern, seen: list[Seen]) -> bool:
    if concern.payments:
        return bool(_unseen_rows(concern, seen))
    return not any(concern.code in case.signals for case in seen)


def _is_material(dossier: Dossier, concern: Concern, seen: list[Seen]) -> bool:
    """A few more rows of what a person has closed are no news, unless they force a review."""
    if concern.hard_stop or not any(concern.code in case.signals for case in seen):
        return True
    unseen = _unseen_rows(concern, seen)
    doubled = 2 * len(unseen) >= len(concern.payments)
    return doubled or sum(map(dossier.as_read.dollars, unseen)) >= dossier.policy.monitoring.renewal_size


def _alert_for(alarm: Alarm, seen: list[Seen], prefix: str) -> AlertRow:
    moment, strongest_first = alarm.moment.dossier, sorted(alarm.concerns, key=lambda concern: -concern.weight)
    rule = ", ".join(dict.fromkeys(concern.code for concern in strongest_first))
    subject = moment.profile.customer or moment.alert.account
    columns = {"raised_at": moment.raised_at, "account": moment.alert.account, "transaction": moment.alert.transaction}
    # Files that give only dates bring more rows of one moment after its case is closed.
    earlier = sum(case.raised_at == moment.raised_at for case in seen)
    return own_alert(subject, moment.raised_at, earlier, prefix=prefix, rule=rule, **columns)
