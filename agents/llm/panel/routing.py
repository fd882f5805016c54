"""Passing cases to the model, and reaching the verdicts that waited for it."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from django.conf import settings
from django.utils import timezone
from msgspec.structs import replace

from agents.learning.model import Thresholds
from agents.llm.events import AdviceGiven, Fallback, ModelAsked
from agents.llm.panel.authority import is_routed, may_change, with_advice
from agents.llm.panel.consulting import with_data
from agents.panel.dossier import Dossier
from agents.policy.policy import Policy
from cases import jobs
from cases.ledger.rows import AlertRow
from cases.lifecycle.events import VerdictReached
from cases.lifecycle.findings import Ground, Mode
from cases.log.payloads import Payload
from sentry_site.llm_settings import configured

ADVISE, JUDGE, ANSWER = "model_advice", "model_verdict", "model_answer"


class Referral(msgspec.Struct):
    """Enough to read the same evidence again, and to commit the code's verdict if all else fails."""

    alert: AlertRow
    position: int
    reached: VerdictReached
    limits: Thresholds
    at: datetime


def asking(dossier: Dossier, reached: VerdictReached) -> ModelAsked | None:
    rules = dossier.policy.language_model
    if not is_routed(reached.verdict, rules) or not with_data(dossier):
        return None
    return ModelAsked(model=configured(settings.LANGUAGE_MODEL).model, verdict_waits=may_change(reached.verdict, rules))


def closing_events(reached: VerdictReached, asked: ModelAsked | None) -> list[Payload]:
    if asked is None:
        return [reached]
    return [asked] if asked.verdict_waits else [reached, asked]


def refer(concluded: Sequence[tuple[Dossier, VerdictReached]], limits: Thresholds) -> list[list[Payload]]:
    """Queues the model's work, and gives for each case the events that follow the code's findings."""
    referrals: dict[str, list[Referral]] = {ADVISE: [], JUDGE: []}
    closings = []
    for dossier, reached in concluded:
        if asked := asking(dossier, reached):
            referral = Referral(dossier.alert, dossier.position, reached, limits, timezone.now())
            referrals[JUDGE if asked.verdict_waits else ADVISE].append(referral)
        closings.append(closing_events(reached, asked))
    for kind, arguments in referrals.items():
        jobs.enqueue(kind, arguments)
    return closings


def after_advice(
    reached: VerdictReached,
    advice: AdviceGiven | None,
    fallbacks: Sequence[Fallback],
    policy: Policy,
    limits: Thresholds,
) -> VerdictReached:
    """Advice that rests on a part of the panel changes nothing."""
    if fallbacks or advice is None:
        return as_fallback(reached, fallbacks[0])
    return replace(reached, verdict=with_advice(reached.verdict, advice, policy, limits), mode=Mode.LANGUAGE_MODEL)


def as_fallback(reached: VerdictReached, fallback: Fallback) -> VerdictReached:
    text = f"The language model gave no full answer ({fallback.failure.label}), so the rules alone decided."
    grounds = [*reached.verdict.grounds, Ground("model_fell_back", text)]
    return replace(reached, verdict=replace(reached.verdict, grounds=grounds))
