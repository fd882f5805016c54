"""An investigation's decision is the decision of each of its cases, except those that a person had already closed."""

from collections.abc import Sequence
from uuid import UUID

import msgspec
from django.db import transaction

from cases.accounts.second_person import doubt_about
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import Role
from cases.ledger.tables import OUTCOMES
from cases.log.reading import read_kind
from cases.log.writing import record
from cases.models import Case
from review.actions import decisions
from review.actions.claims import hand_over
from review.actions.guards import ReviewError, is_waiting, require_seen, written
from review.casework.activity import NAMED_TRANSACTIONS, Entry
from review.casework.listing import Total
from review.events import Action, DecisionProposed, Judgement
from review.investigations import events, outcomes
from review.investigations.guards import lock_investigations, lock_members, require_unchanged, require_unclaimed
from review.investigations.parties import by_account
from review.models import Investigation, Stage
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


@transaction.atomic
def decide_investigation(
    *,
    investigation_id: UUID,
    action: Action,
    reason: str,
    investigator: User,
    typology: str | None = None,
    revision: int | None = None,
    additions: int | None = None,
    actor: str | None = None,
) -> Investigation:
    """Returns it as it now stands: above the policy's limit, it waits for a second person."""
    investigation, cases = _lock(investigation_id, investigator, Stage.OPEN, revision)
    require_seen([case.id for case in cases], additions)
    said = decisions.judgement_of(action, reason, investigator, typology)
    judgement = events.Judgement(action=action, reviewer=said.reviewer, reason=said.reason, typology=said.typology)
    if action is Action.DECLINE and (unsure := [party for party in investigation.parties if not party.confirmed]):
        more = f" and {len(unsure) - 1} more" if unsure[1:] else ""
        raise ReviewError(f"First confirm the role of {unsure[0].name}{more}, or remove who has no part in it.")
    actor = actor or investigator.actor
    if is_large(cases, _entries(investigation)):
        record(investigation_id, events.Proposed(**msgspec.structs.asdict(judgement)), actor=actor)
        waiting = _judged(investigation, list(filter(is_waiting, cases)), judgement)
        proposals = [(case, DecisionProposed(**msgspec.structs.asdict(one))) for case, one in waiting]
        decisions.record_judgements(proposals, actor)
    else:
        _close(investigation, cases, judgement, actor)
    return Investigation.objects.get(id=investigation_id)


@transaction.atomic
def confirm_investigation(
    *,
    investigation_id: UUID,
    reviewer: User,
    remark: str = "",
    revision: int | None = None,
    additions: int | None = None,
    actor: str | None = None,
) -> None:
    investigation, cases = _lock_as_second_person(investigation_id, reviewer, revision)
    require_seen([case.id for case in cases], additions)
    proposed, actor = read_kind(events.Proposed, [investigation_id])[-1], actor or reviewer.actor
    if doubt := doubt_about(actor, [proposed.actor]):
        raise ReviewError(doubt)
    _close(investigation, cases, proposed.payload, actor, confirmed_by=reviewer.username, remark=remark)


@transaction.atomic
def return_investigation(
    *, investigation_id: UUID, reason: str, reviewer: User, revision: int | None = None, actor: str | None = None
) -> None:
    _, cases = _lock_as_second_person(investigation_id, reviewer, revision)
    proposer = read_kind(events.Proposed, [investigation_id])[-1].payload.reviewer
    reason, actor = written(reason), actor or reviewer.actor
    record(investigation_id, events.Returned(reviewer=reviewer.username, proposer=proposer, reason=reason), actor=actor)
    waiting = list(filter(is_waiting, cases))
    decisions.send_back(waiting, proposer=proposer, reason=reason, reviewer=reviewer, actor=actor)


@transaction.atomic
def reopen_investigation(*, investigation_id: UUID, reason: str, reviewer: User, actor: str | None = None) -> None:
    """Reopens the cases that it had closed. Its outcomes stand until it is decided again."""
    require(reviewer, Permission.SUPERVISE_REVIEW)
    [investigation] = lock_investigations([investigation_id], reviewer, Stage.CLOSED)
    closed = set(read_kind(events.Decided, [investigation_id])[-1].payload.cases)
    cases = [case for case in lock_members(investigation) if case.id in closed]
    reason, actor = written(reason), actor or reviewer.actor
    record(investigation_id, events.Reopened(reviewer=reviewer.username, reason=reason), actor=actor)
    decisions.requeue(cases, reason, reviewer, investigation_id)
    hand_over(cases, to=investigation.owner, actor=actor)


def undecided(cases: Sequence[Case]) -> list[Case]:
    """Those that the investigation's decision will close."""
    settled = decisions.decided_by_people([case.id for case in cases if not is_waiting(case)])
    return [case for case in cases if case.id not in settled]


def is_large(cases: Sequence[Case], entries: Sequence[Entry | Total]) -> bool:
    """The cases and the transactions tell of the same money, so each is added up on its own."""
    return any(decisions.needs_confirmation((one.amount, one.currency) for one in rows) for rows in (cases, entries))


def _lock(investigation_id: UUID, user: User, stage: Stage, revision: int | None) -> tuple[Investigation, list[Case]]:
    [investigation] = lock_investigations([investigation_id], user, stage)
    require_unchanged(investigation, revision)
    cases = undecided(lock_members(investigation))
    require_unclaimed(cases, user)
    return investigation, cases


def _lock_as_second_person(
    investigation_id: UUID, reviewer: User, revision: int | None
) -> tuple[Investigation, list[Case]]:
    locked = _lock(investigation_id, reviewer, Stage.PROPOSED, revision)
    proposer = read_kind(events.Proposed, [investigation_id])[-1].payload.reviewer
    if reviewer.username == proposer or not reviewer.can(Permission.SUPERVISE_REVIEW):
        raise ReviewError("A senior reviewer other than the one who decided must confirm.")
    return locked


def _entries(investigation: Investigation) -> list[Entry]:
    return NAMED_TRANSACTIONS.one(current_position(), ids=investigation.transactions).rows


def _judged(
    investigation: Investigation, cases: Sequence[Case], judgement: events.Judgement
) -> list[tuple[Case, Judgement]]:
    """Each case's own judgement, with its customer's role."""
    roles: dict[str | None, Role | None] = {}
    if judgement.action is Action.DECLINE:
        roles = {account: party.role for account, party in by_account(investigation.parties).items()}
    said = msgspec.structs.asdict(judgement)
    return [(case, Judgement(**said, role=roles.get(case.account))) for case in cases]


def _close(
    investigation: Investigation,
    cases: Sequence[Case],
    judgement: events.Judgement,
    actor: str,
    *,
    confirmed_by: str | None = None,
    remark: str = "",
) -> None:
    parties = investigation.parties if judgement.action is Action.DECLINE else []
    decided = events.Decided(
        **msgspec.structs.asdict(judgement),
        confirmed_by=confirmed_by,
        remark=written(remark, "remark") if remark.strip() else None,
        cases=[case.id for case in cases],
        subject_accounts=outcomes.subject_accounts(parties),
        losses=outcomes.losses(parties, _entries(investigation)),
    )
    finals = [
        (case, decisions.final(case, one, confirmed_by=confirmed_by, remark=remark))
        for case, one in _judged(investigation, cases, judgement)
    ]
    decisions.record_judgements(finals, actor)
    # After the cases' own outcomes, so that of a payment that a subject's alert names, the victim's word stands.
    earlier = read_kind(events.Decided, [investigation.id])
    recorded = record(investigation.id, decided, actor=actor)
    with loading(source="review", actor=actor) as load:
        load.add(OUTCOMES, outcomes.outcomes_of(recorded, earlier, alerted={case.transaction for case in cases}))
