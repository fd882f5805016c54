"""The model's jobs. Each step commits as it happens, and none is tried twice: what fails falls back to the rules."""

from functools import partial
from uuid import UUID

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from agents.llm.events import AdviceGiven, FellBack
from agents.llm.failures import BROKEN_OFF, Failure
from agents.llm.panel.consulting import SUPERVISOR, answer, consult
from agents.llm.panel.routing import ADVISE, ANSWER, JUDGE, Referral, after_advice, as_fallback
from agents.llm.session import Session
from agents.models import Purpose
from agents.panel import run
from agents.panel.dossier import Dossier
from agents.panel.reanalysis import Request, second_look
from agents.panel.supervisor import SUPERVISOR as DECIDER
from agents.policy.policy import Policy
from agents.policy.versions import policy_of
from cases.jobs import Claimed, handles
from cases.lifecycle.events import VerdictReached
from cases.lifecycle.intake import case_id
from cases.log.payloads import Payload
from cases.log.reading import of_kind, read
from cases.log.writing import lock_streams, record
from cases.models import Case, Status
from sentry_site.llm_settings import configured

CASES_AT_ONCE = settings.LANGUAGE_MODEL.cases_at_once if settings.LANGUAGE_MODEL else 1
model_job = partial(handles, atomic=False, attempts=1)


def _write(case: UUID, payload: Payload, role: str) -> None:
    record(case, payload, actor=f"model:{role}")


def _session(case: UUID, policy: Policy, seconds: float | None = None) -> Session:
    return Session(
        endpoint=configured(settings.LANGUAGE_MODEL),
        purpose=Purpose.CASES,
        rules=policy.language_model,
        write=partial(_write, case),
        seconds=seconds,
    )


def _referral(claimed: list[Claimed]) -> tuple[UUID, Referral]:
    referral = msgspec.convert(claimed[0].argument, Referral)
    return case_id(referral.alert.id), referral


def _dossier(referral: Referral, policy: Policy) -> Dossier:
    """The same position gives the same evidence, so the model cites what the log already holds."""
    return run.investigate([referral.alert], policy, referral.position)[0]


def _interrupted(role: str = SUPERVISOR) -> FellBack:
    return FellBack(role=role, failure=Failure.INTERRUPTED, detail=BROKEN_OFF)


def _end_advice(claimed: list[Claimed], fallback: FellBack | None = None) -> None:
    case, _ = _referral(claimed)
    events = read(case)
    ended = of_kind(AdviceGiven, events) or any(one.payload.role == SUPERVISOR for one in of_kind(FellBack, events))
    if not ended:
        _write(case, fallback or _interrupted(), SUPERVISOR)


@model_job(ADVISE, give_up=_end_advice, at_once=CASES_AT_ONCE)
def advise(claimed: list[Claimed]) -> None:
    case, referral = _referral(claimed)
    if Case.objects.filter(id=case, status=Status.IN_REVIEW).exists():
        policy = policy_of(referral.reached.policy_version)
        consult(_session(case, policy), _dossier(referral, policy))
    else:
        _end_advice(claimed, FellBack(role=SUPERVISOR, failure=Failure.TIMEOUT, detail="A person decided first."))


@transaction.atomic
def _commit_once(case: UUID, reached: VerdictReached) -> None:
    lock_streams({case: "case"})
    if Case.objects.filter(id=case, decision=None).exists():
        record(case, reached, actor=DECIDER)


def _keep_the_rules_verdict(claimed: list[Claimed], fallback: FellBack | None = None) -> None:
    case, referral = _referral(claimed)
    _end_advice(claimed, fallback)
    _commit_once(case, as_fallback(referral.reached, fallback or _interrupted()))


@model_job(JUDGE, give_up=_keep_the_rules_verdict, at_once=CASES_AT_ONCE)
def judge(claimed: list[Claimed]) -> None:
    case, referral = _referral(claimed)
    policy = policy_of(referral.reached.policy_version)
    # Time in the queue counts, so that a slow endpoint cannot build a backlog of cases without a verdict.
    left = policy.language_model.deadline_seconds - (timezone.now() - referral.at).total_seconds()
    if left <= 0:
        late = FellBack(
            role=SUPERVISOR, failure=Failure.TIMEOUT, detail="The time ran out before the case's turn came."
        )
        return _keep_the_rules_verdict(claimed, late)
    session = _session(case, policy, left)
    advice = consult(session, _dossier(referral, policy))
    return _commit_once(case, after_advice(referral.reached, advice, session.fallbacks, policy, referral.limits))


def _leave_unanswered(claimed: list[Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, Request)
    _write(request.case, _interrupted(request.specialist), request.specialist)


@model_job(ANSWER, give_up=_leave_unanswered, at_once=1)
def answer_question(claimed: list[Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, Request)
    dossier = second_look(request.case, request.specialist, request.seen)
    answer(_session(request.case, dossier.policy), dossier, request.specialist, request.question)
