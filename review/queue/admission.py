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
from cases.lifecycle.events import ActivityJoined, CaseOpened, VerdictReached
from cases.log.payloads import Recorded
from cases.log.reading import read_kind
from cases.log.writing import Entry, append, reacts, record
from cases.models import Case, Decision
from review.events import CaseDecided, CasePlacedAgain, CaseQueued, CaseRouted, CaseSampled, Placing, QualitySampled
from review.investigations.events import party_key
from review.models import OPEN_NEEDS
from review.queue.teams import team_for

ACTOR = "system:review"
PLACED_BY = ("risk", "hard_stop", "amount", "currency", "customer", "account")

# Not seeded, so that nobody who chooses an alert's id can keep it out of the sample.
draw = SystemRandom().random


@reacts(VerdictReached)
def admit(verdicts: list[Recorded[VerdictReached]]) -> None:
    policy = active_policy().policy
    entries, waiting = [], []
    for event in verdicts:
        if event.payload.verdict.decision == Decision.ESCALATE or event.payload.verdict.needs_person:
            waiting.append(event.stream)
        elif draw() < policy.review.sample_share:
            due_at = event.at + timedelta(hours=policy.review.due_hours)
            entries.append(Entry(event.stream, CaseSampled(due_at=due_at), ACTOR))
    # The case, and not its verdict, since activity may have joined it meanwhile.
    cases = list(Case.objects.filter(id__in=waiting).only(*PLACED_BY))
    entries += (Entry(case, CaseQueued(placing=one), ACTOR) for case, one in _placings(policy, cases).items())
    append(entries)


@reacts(ActivityJoined)
def place_again(additions: list[Recorded[ActivityJoined]]) -> None:
    """A due time only comes nearer, and a case stays with the team that a person moved it to."""
    waiting = Case.objects.filter(id__in=[event.stream for event in additions], item__need__in=OPEN_NEEDS)
    cases = list(waiting.select_related("item"))
    placings, moved = placings_of(cases), {event.stream for event in read_kind(CaseRouted, [one.id for one in cases])}
    entries = []
    for case in cases:
        item, placing = case.item, placings[case.id]
        if (placing.amount, placing.size, placing.hard_stop) != (item.amount, item.size, item.hard_stop):
            team = item.team if case.id in moved else placing.team or item.team
            placing = msgspec.structs.replace(placing, due_at=min(item.due_at, placing.due_at), team=team)
            entries.append(Entry(case.id, CasePlacedAgain(placing=placing), ACTOR))
    append(entries)


def draw_for_quality(case_id: UUID, decided: CaseDecided) -> None:
    review = active_policy().policy.review
    if draw() < review.quality_share:
        due_at = timezone.now() + timedelta(hours=review.due_hours)
        deciders = [name for name in (decided.reviewer, decided.confirmed_by) if name]
        record(case_id, QualitySampled(due_at=due_at, deciders=deciders), actor=ACTOR)


def placings_of(cases: Sequence[Case], investigation: UUID | None = None) -> dict[UUID, Placing]:
    placings = _placings(active_policy().policy, cases)
    return {case: msgspec.structs.replace(one, investigation=investigation) for case, one in placings.items()}


def _placings(policy: Policy, cases: Sequence[Case]) -> dict[UUID, Placing]:
    # Only teams need the alerts, and the panel's speed counts every query.
    opened = read_kind(CaseOpened, [case.id for case in cases]) if policy.review.teams else []
    alerts = {event.stream: event.payload.alert for event in opened}
    return {case.id: _place(policy, case, alerts.get(case.id)) for case in cases}


def _place(policy: Policy, case: Case, alert: AlertRow | None) -> Placing:
    hours = policy.review.urgent_due_hours if case.hard_stop else policy.review.due_hours
    # The confirmation limits say what a large sum is in each currency, so they compare amounts without a rate.
    limit = policy.review.confirmation_limits.get(case.currency or "")
    return Placing(
        due_at=timezone.now() + timedelta(hours=hours),
        risk=case.risk or 0,
        hard_stop=case.hard_stop,
        amount=case.amount,
        size=round(float(case.amount / limit), 8) if case.amount and limit else 0.0,
        party=party_key(case.customer, case.account),
        team=team_for(policy.review.teams, alert, case) if alert else "",
    )
