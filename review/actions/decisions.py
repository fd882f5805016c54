"""People's decisions. Each that becomes final is also an outcome in the ledger, for precedents and learning."""

from collections.abc import Collection, Sequence
from uuid import UUID

import msgspec
from django.db import transaction
from django.utils import timezone

from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from cases.accounts.second_person import doubt_about
from cases.ledger.loading import loading
from cases.ledger.rows import OutcomeRow
from cases.ledger.tables import OUTCOMES
from cases.lifecycle.events import STATUS_AFTER
from cases.log.reading import read_kind
from cases.log.writing import Entry, append, record
from cases.models import Case, Decision, Event, Status
from cases.watchlists.clearing import unresolved_hits
from review import events
from review.actions.guards import ReviewError, item_of, lock_cases, require_fit, require_free, waiting_item, written
from review.events import Action, CaseDecided, Judgement
from review.models import Need
from review.queue.admission import placing_of
from review.queue.selectors import is_blind
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


@transaction.atomic
def decide_cases(
    *,
    case_ids: Collection[UUID],
    action: Action,
    reason: str,
    reviewer: User,
    typology: str | None = None,
    actor: str | None = None,
) -> list[Case]:
    """Decides one case, or several of one customer, all or none. Returns them as they now stand.

    A case above the policy's limit stays in review until it is confirmed. `actor` is the reviewer's key, if any.
    """
    judgement = _judgement(action, reason, reviewer, typology)
    cases, policy = lock_cases(case_ids), active_policy().policy
    items = [waiting_item(case, Need.DECISION) for case in cases]
    if len({item.party for item in items}) > 1:
        raise ReviewError("Only cases of one customer can be decided together.")
    for item in items:
        require_free(item, reviewer)
    _record([(case, _decision(case, judgement, policy)) for case in cases], actor or reviewer.actor)
    return list(Case.objects.filter(id__in=case_ids))


@transaction.atomic
def confirm_decision(
    *, case_id: UUID, reviewer: User, remark: str = "", proposal: int | None = None, actor: str | None = None
) -> None:
    """`proposal` is the sequence number of the one that the reviewer read, so that no other can be confirmed."""
    case, actor = _lock_for(Need.CONFIRMATION, case_id, reviewer), actor or reviewer.actor
    proposed = read_kind(events.DecisionProposed, [case_id])[-1]
    if proposal not in (None, proposed.sequence):
        raise ReviewError(f"{case} was sent back and decided anew since you opened it. Read it again.")
    if doubt := doubt_about(actor, [proposed.actor]):
        raise ReviewError(doubt)
    second = {"confirmed_by": reviewer.username, "remark": written(remark, "remark") if remark.strip() else None}
    _record([(case, msgspec.structs.replace(_final(case, proposed.payload), **second))], actor)


@transaction.atomic
def return_proposal(*, case_id: UUID, reason: str, reviewer: User, actor: str | None = None) -> None:
    _lock_for(Need.CONFIRMATION, case_id, reviewer)
    returned = events.ProposalReturned(reviewer=reviewer.username, reason=written(reason))
    record(case_id, returned, actor=actor or reviewer.actor)


@transaction.atomic
def override_verdict(*, case_id: UUID, reason: str, reviewer: User, typology: str | None = None) -> Case:
    """Reverses an automatic verdict. Above the policy's limit, the case is reopened to wait for confirmation."""
    case, policy = _lock_closed(case_id, reviewer), active_policy().policy
    if Event.objects.filter(stream_id=case_id, kind=CaseDecided.kind).exists():
        raise ReviewError(f"A person has decided {case}. A senior reviewer can reopen it.")
    action = Action.DECLINE if case.status == Status.APPROVED else Action.APPROVE
    decision = _decision(case, _judgement(action, reason, reviewer, typology), policy)
    if isinstance(decision, events.DecisionProposed):
        _reopen(case, decision.reason, reviewer)
    _record([(case, decision)], reviewer.actor)
    return Case.objects.get(id=case_id)


@transaction.atomic
def reopen_case(*, case_id: UUID, reason: str, reviewer: User) -> None:
    require(reviewer, Permission.SUPERVISE_REVIEW)
    _reopen(_lock_closed(case_id, reviewer), written(reason), reviewer)


@transaction.atomic
def review_sample(*, case_id: UUID, action: Action, reason: str, reviewer: User, typology: str | None = None) -> bool:
    """Records a blind review, which changes nothing of the case. Returns whether it agrees with the verdict."""
    judgement = _judgement(action, reason, reviewer, typology)
    case = _lock_for(Need.BLIND_REVIEW, case_id, reviewer)
    result = events.SampleReviewed(**msgspec.structs.asdict(judgement), agrees=action.status == case.status)
    _record([(case, result)], reviewer.actor)
    return result.agrees


@transaction.atomic
def unblind_case(*, case_id: UUID, reviewer: User) -> None:
    """Shows a sampled case's verdict to a reviewer who needs it now. Somebody else must then review it."""
    lock_cases([case_id])
    if is_blind(reviewer, case_id):
        record(case_id, events.CaseUnblinded(reviewer=reviewer.username), actor=reviewer.actor)


def needs_confirmation(case: Case, policy: Policy) -> bool:
    """A currency that the policy gives no limit is never taken to be a small sum."""
    return bool(case.amount and case.amount > policy.review.confirmation_limits.get(case.currency or "", 0))


def _judgement(action: Action, reason: str, reviewer: User, typology: str | None) -> Judgement:
    require(reviewer, Permission.DECIDE_CASES)
    typology = written(typology, "typology") if typology and action is Action.DECLINE else None
    return Judgement(action=action, reviewer=reviewer.username, reason=written(reason), typology=typology)


def _decision(case: Case, judgement: Judgement, policy: Policy) -> Judgement:
    if needs_confirmation(case, policy):
        return events.DecisionProposed(**msgspec.structs.asdict(judgement))
    return _final(case, judgement)


def _final(case: Case, judgement: Judgement) -> CaseDecided:
    item, automatic = item_of(case), STATUS_AFTER[Decision(str(case.decision))]
    queued = item.queued_at if item and item.need != Need.BLIND_REVIEW else None
    return CaseDecided(
        **msgspec.structs.asdict(judgement),
        overrides=automatic not in (Status.IN_REVIEW, judgement.action.status),
        waited_seconds=int((timezone.now() - queued).total_seconds()) if queued else None,
    )


def _lock_for(need: Need, case_id: UUID, reviewer: User) -> Case:
    require(reviewer, Permission.DECIDE_CASES)
    [case] = lock_cases([case_id])
    item = waiting_item(case, need)
    require_fit(item, reviewer)
    require_free(item, reviewer)
    return case


def _lock_closed(case_id: UUID, reviewer: User) -> Case:
    require(reviewer, Permission.DECIDE_CASES)
    [case] = lock_cases([case_id])
    if is_blind(reviewer, case_id):
        raise ReviewError(f"{case} awaits a blind review. Review it, or choose to see its verdict first.")
    if case.closed_at is None:
        raise ReviewError(f"{case} is not closed.")
    return case


def _reopen(case: Case, reason: str, reviewer: User) -> None:
    placing = placing_of(case, active_policy().policy)
    reopened = events.CaseReopened(placing=placing, reviewer=reviewer.username, reason=reason)
    record(case.id, reopened, actor=reviewer.actor)


def _record(judgements: Sequence[tuple[Case, Judgement]], actor: str) -> None:
    if why := unresolved_hits(case.id for case, judgement in judgements if judgement.action is Action.APPROVE):
        raise ReviewError(why)
    [first, *_] = append([Entry(case.id, judgement, actor) for case, judgement in judgements])
    outcomes = [
        OutcomeRow(
            known_at=first.at,
            label=judgement.action.label,
            alert=case.alert,
            typology=judgement.typology,
            note=judgement.reason,
            source="review" if isinstance(judgement, CaseDecided) else "sample",
        )
        for case, judgement in judgements
        if not isinstance(judgement, events.DecisionProposed)
    ]
    with loading(source="review", actor=actor) as load:
        load.add(OUTCOMES, outcomes)
