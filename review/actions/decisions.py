"""People's decisions. Each that becomes final is also an outcome in the ledger, for precedents and learning."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from uuid import UUID

import msgspec
from django.db import transaction
from django.utils import timezone

from agents.catalogue.typology import typologies
from agents.policy.versions import active_policy
from cases.accounts.second_person import doubt_about
from cases.ledger.loading import loading
from cases.ledger.rows import OutcomeRow, Role
from cases.ledger.tables import OUTCOMES
from cases.lifecycle.events import STATUS_AFTER
from cases.log.reading import read_kind
from cases.log.writing import Entry, append, record
from cases.models import Case, Decision, Event, Status
from cases.watchlists.clearing import unresolved_hits
from review import events
from review.actions.claims import hand_over
from review.actions.guards import (
    ReviewError,
    is_waiting,
    lock_cases,
    require_alone,
    require_fit,
    require_free,
    require_seen,
    waiting_item,
    written,
)
from review.events import Action, CaseDecided, Judgement
from review.models import OPEN_NEEDS, Need
from review.queue.admission import draw_for_quality, placings_of
from review.queue.selectors import is_blind
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


@transaction.atomic
def decide_case(
    *,
    case_id: UUID,
    action: Action,
    reason: str,
    reviewer: User,
    typology: str | None = None,
    role: Role | None = None,
    additions: int | None = None,
    actor: str | None = None,
) -> Case:
    """Returns the case as it now stands: above the policy's limit, it stays in review until it is confirmed.

    `actor` is the reviewer's key, if any.
    """
    judgement = judgement_of(action, reason, reviewer, typology, role)
    case = _lock_for(Need.DECISION, case_id, reviewer)
    require_seen([case_id], additions)
    record_judgements([(case, _decision(case, judgement))], actor or reviewer.actor)
    return Case.objects.get(id=case_id)


@transaction.atomic
def confirm_decision(
    *,
    case_id: UUID,
    reviewer: User,
    remark: str = "",
    proposal: int | None = None,
    additions: int | None = None,
    actor: str | None = None,
) -> None:
    """`proposal` is the sequence number of the one that the reviewer read, so that no other can be confirmed."""
    case, actor = _lock_for(Need.CONFIRMATION, case_id, reviewer), actor or reviewer.actor
    proposed = read_kind(events.DecisionProposed, [case_id])[-1]
    if proposal not in (None, proposed.sequence):
        raise ReviewError(f"{case} was sent back and decided anew since you opened it. Read it again.")
    require_seen([case_id], additions)
    if doubt := doubt_about(actor, [proposed.actor]):
        raise ReviewError(doubt)
    record_judgements([(case, final(case, proposed.payload, confirmed_by=reviewer.username, remark=remark))], actor)


@transaction.atomic
def return_proposal(*, case_id: UUID, reason: str, reviewer: User, actor: str | None = None) -> None:
    case = _lock_for(Need.CONFIRMATION, case_id, reviewer)
    proposer = read_kind(events.DecisionProposed, [case_id])[-1].payload.reviewer
    send_back([case], proposer=proposer, reason=written(reason), reviewer=reviewer, actor=actor or reviewer.actor)


@transaction.atomic
def override_verdict(
    *, case_id: UUID, reason: str, reviewer: User, typology: str | None = None, role: Role | None = None
) -> Case:
    """Reverses an automatic verdict. Above the policy's limit, the case is reopened to wait for confirmation."""
    case = _lock_closed(case_id, reviewer)
    require_alone(case)
    if decided_by_people([case_id]):
        raise ReviewError(f"A person has decided {case}. A senior reviewer can reopen it.")
    action = Action.DECLINE if case.status == Status.APPROVED else Action.APPROVE
    decision = _decision(case, judgement_of(action, reason, reviewer, typology, role))
    if isinstance(decision, events.DecisionProposed):
        requeue([case], decision.reason, reviewer)
    record_judgements([(case, decision)], reviewer.actor)
    return Case.objects.get(id=case_id)


@transaction.atomic
def reopen_case(*, case_id: UUID, reason: str, reviewer: User) -> None:
    require(reviewer, Permission.SUPERVISE_REVIEW)
    case = _lock_closed(case_id, reviewer)
    require_alone(case)
    requeue([case], written(reason), reviewer)


@transaction.atomic
def review_sample(
    *, case_id: UUID, action: Action, reason: str, reviewer: User, typology: str | None = None, role: Role | None = None
) -> bool:
    """Records a blind review, which changes nothing of the case. Returns whether it agrees with the verdict."""
    judgement = judgement_of(action, reason, reviewer, typology, role)
    case = _lock_for(Need.BLIND_REVIEW, case_id, reviewer)
    result = events.SampleReviewed(**msgspec.structs.asdict(judgement), agrees=action.status == case.status)
    record_judgements([(case, result)], reviewer.actor)
    return result.agrees


@transaction.atomic
def check_quality(*, case_id: UUID, agrees: bool, reason: str, reviewer: User) -> None:
    """Records a second opinion on a person's decision. It changes nothing: to put a decision right, reopen it."""
    _lock_for(Need.QUALITY_CHECK, case_id, reviewer)
    decided_by = read_kind(CaseDecided, [case_id])[-1].payload.reviewer
    checked = events.QualityChecked(
        reviewer=reviewer.username, decided_by=decided_by, agrees=agrees, reason=written(reason)
    )
    record(case_id, checked, actor=reviewer.actor)


@transaction.atomic
def unblind_case(*, case_id: UUID, reviewer: User) -> None:
    """Shows a sampled case's verdict to a reviewer who needs it now. Somebody else must then review it."""
    lock_cases([case_id])
    if is_blind(reviewer, case_id):
        record(case_id, events.CaseUnblinded(reviewer=reviewer.username), actor=reviewer.actor)


def needs_confirmation(sums: Iterable[tuple[Decimal | None, str | None]]) -> bool:
    """Whether these amounts add up to a large sum. A currency that the policy gives no limit is never a small one."""
    limits = active_policy().policy.review.confirmation_limits
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for amount, currency in sums:
        totals[currency or ""] += amount or 0
    return any(total > limits.get(currency, 0) for currency, total in totals.items())


def decided_by_people(case_ids: Collection[UUID]) -> set[UUID]:
    return set(Event.objects.filter(stream_id__in=case_ids, kind=CaseDecided.kind).values_list("stream_id", flat=True))


def judgement_of(
    action: Action, reason: str, reviewer: User, typology: str | None, role: Role | None = None
) -> Judgement:
    """Where no role is given, the customer has the one that the typology gives them."""
    require(reviewer, Permission.DECIDE_CASES)
    if action is Action.APPROVE:
        return Judgement(action=action, reviewer=reviewer.username, reason=written(reason))
    if typology and typology not in typologies():
        raise ReviewError("There is no such typology.")
    role = role or (typologies()[typology].customer_role if typology else None)
    return Judgement(
        action=action, reviewer=reviewer.username, reason=written(reason), typology=typology or None, role=role
    )


def final(case: Case, judgement: Judgement, *, confirmed_by: str | None = None, remark: str = "") -> CaseDecided:
    automatic = STATUS_AFTER[Decision(str(case.decision))]
    waited = timezone.now() - waiting_item(case).queued_at if is_waiting(case) else None
    return CaseDecided(
        **msgspec.structs.asdict(judgement),
        confirmed_by=confirmed_by,
        remark=written(remark, "remark") if remark.strip() else None,
        overrides=automatic not in (Status.IN_REVIEW, judgement.action.status),
        waited_seconds=None if waited is None else int(waited.total_seconds()),
    )


def send_back(cases: Sequence[Case], *, proposer: str, reason: str, reviewer: User, actor: str) -> None:
    returned = events.ProposalReturned(reviewer=reviewer.username, reason=reason, proposer=proposer)
    append([Entry(case.id, returned, actor) for case in cases])
    hand_over(cases, to=proposer, actor=actor)


def requeue(cases: Sequence[Case], reason: str, reviewer: User, investigation: UUID | None = None) -> None:
    placings = placings_of(cases, investigation)
    append(
        [
            Entry(case, events.CaseReopened(placing=placing, reviewer=reviewer.username, reason=reason), reviewer.actor)
            for case, placing in placings.items()
        ]
    )


def record_judgements(judgements: Sequence[tuple[Case, Judgement]], actor: str) -> None:
    """The one way in which a person's judgement of a case is recorded, alone or in an investigation."""
    if why := unresolved_hits(case.id for case, judgement in judgements if judgement.action is Action.APPROVE):
        raise ReviewError(why)
    recorded = append([Entry(case.id, judgement, actor) for case, judgement in judgements])
    outcomes = [
        OutcomeRow(
            known_at=recorded[0].at,
            label=judgement.action.label,
            alert=case.alert,
            typology=judgement.typology,
            role=judgement.role,
            note=judgement.reason,
            source="review" if isinstance(judgement, CaseDecided) else "sample",
        )
        for case, judgement in judgements
        if not isinstance(judgement, events.DecisionProposed)
    ]
    # One decision has one chance of being checked, however many cases it closes.
    if recorded and isinstance(recorded[0].payload, CaseDecided):
        draw_for_quality(recorded[0].stream, recorded[0].payload)
    with loading(source="review", actor=actor) as load:
        load.add(OUTCOMES, outcomes)


def _decision(case: Case, judgement: Judgement) -> Judgement:
    if needs_confirmation([(case.amount, case.currency)]):
        return events.DecisionProposed(**msgspec.structs.asdict(judgement))
    return final(case, judgement)


def _lock_for(need: Need, case_id: UUID, reviewer: User) -> Case:
    require(reviewer, Permission.DECIDE_CASES)
    [case] = lock_cases([case_id])
    item = waiting_item(case, need)
    if need in OPEN_NEEDS:
        require_alone(case)
    require_fit(item, reviewer)
    require_free(item, reviewer)
    return case


def _lock_closed(case_id: UUID, reviewer: User) -> Case:
    require(reviewer, Permission.DECIDE_CASES)
    [case] = lock_cases([case_id])
    if is_blind(reviewer, case_id):
        raise ReviewError(f"{case} awaits a blind review. Review it, or choose to see its verdict first.")
    if case.closed_at is None or is_waiting(case):
        raise ReviewError(f"{case} is not closed.")
    return case
