"""What puts a case in the queue: a verdict that needs a person, or a draw for blind review or a quality check."""

from collections.abc import Sequence
from datetime import timedelta
from secrets import SystemRandom
from uuid import UUID

import msgspec
from django.utils import timezone

from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from cases.ledger.rows import AlertRow
from cases.lifecycle.events import CaseOpened, VerdictReached
from cases.lifecycle.findings import Subject
from cases.log.payloads import Recorded
from cases.log.reading import read_kind
from cases.log.writing import Entry, append, reacts, record
from cases.models import Case, Decision
from review.events import CaseDecided, CaseQueued, CaseSampled, Placing, QualitySampled
from review.investigations.events import party_key
from review.queue.teams import team_for

ACTOR = "system:review"

# Not seeded, so that nobody who chooses an alert's id can keep it out of the sample.
draw = SystemRandom().random


@reacts(VerdictReached)
def admit(verdicts: list[Recorded[VerdictReached]]) -> None:
    policy = active_policy().policy
    entries, waiting = [], {}
    for event in verdicts:
        if event.payload.verdict.decision == Decision.ESCALATE or event.payload.verdict.needs_person:
            waiting[event.stream] = event.payload
        elif draw() < policy.review.sample_share:
            due_at = event.at + timedelta(hours=policy.review.due_hours)
            entries.append(Entry(event.stream, CaseSampled(due_at=due_at), ACTOR))
    # Most need nothing of their alert, and the panel's speed counts every query.
    alerts = _alerts([one for one, reached in waiting.items() if policy.review.teams or not reached.subject.customer])
    for stream, reached in waiting.items():
        verdict = reached.verdict
        placing = _place(policy, reached.subject, alerts.get(stream), verdict.risk, hard_stop=verdict.hard_stop)
        entries.append(Entry(stream, CaseQueued(placing=placing), ACTOR))
    append(entries)


def draw_for_quality(case_id: UUID, decided: CaseDecided) -> None:
    review = active_policy().policy.review
    if draw() < review.quality_share:
        due_at = timezone.now() + timedelta(hours=review.due_hours)
        deciders = [name for name in (decided.reviewer, decided.confirmed_by) if name]
        record(case_id, QualitySampled(due_at=due_at, deciders=deciders), actor=ACTOR)


def placings_of(cases: Sequence[Case], investigation: UUID | None = None) -> dict[UUID, Placing]:
    policy, alerts = active_policy().policy, _alerts([case.id for case in cases])
    return {
        case.id: msgspec.structs.replace(
            _place(policy, case, alerts[case.id], case.risk or 0, hard_stop=case.hard_stop), investigation=investigation
        )
        for case in cases
    }


def _alerts(case_ids: Sequence[UUID]) -> dict[UUID, AlertRow]:
    return {event.stream: event.payload.alert for event in read_kind(CaseOpened, case_ids)}


def _place(policy: Policy, subject: Subject | Case, alert: AlertRow | None, risk: float, *, hard_stop: bool) -> Placing:
    hours = policy.review.urgent_due_hours if hard_stop else policy.review.due_hours
    # The confirmation limits say what a large sum is in each currency, so they compare amounts without a rate.
    limit = policy.review.confirmation_limits.get(subject.currency or "")
    return Placing(
        due_at=timezone.now() + timedelta(hours=hours),
        risk=risk,
        hard_stop=hard_stop,
        amount=subject.amount,
        size=round(float(subject.amount / limit), 8) if subject.amount and limit else 0.0,
        party=party_key(subject.customer, alert.account if alert else None),
        team=team_for(policy.review.teams, alert, subject) if alert else "",
    )
