"""Which cases a model sees, and what its advice may change. These are pure functions of the policy."""

from msgspec.structs import replace

from agents.learning.model import Thresholds
from agents.llm.events import AdviceGiven
from agents.policy.policy import Authority, LanguageModel, Policy, Routing
from cases.lifecycle.findings import Ground, Verdict
from cases.models import Decision

# The only doubts that a model may settle. A hard stop or a failure, which comes first among the grounds, is not one.
OPEN_TO_JUDGEMENT = {"lone_signal", "uncertain", "low_confidence", "precedent_contradicts"}


def is_routed(verdict: Verdict, rules: LanguageModel) -> bool:
    escalated = verdict.decision == Decision.ESCALATE
    return rules.routing is Routing.EVERY_CASE or (rules.routing is Routing.ESCALATIONS and escalated)


def may_change(verdict: Verdict, rules: LanguageModel) -> bool:
    """Whether any advice could change this verdict. Only then does the verdict wait for the model."""
    if verdict.decision != Decision.ESCALATE:
        return rules.routing is Routing.EVERY_CASE
    settleable = not verdict.hard_stop and verdict.grounds[0].code in OPEN_TO_JUDGEMENT
    return is_routed(verdict, rules) and rules.authority is Authority.RESOLVE and settleable


def with_advice(verdict: Verdict, advice: AdviceGiven, policy: Policy, limits: Thresholds) -> Verdict:
    """The code's verdict, changed by the advice as far as the policy lets it be.

    `limits` are those that `decide` used, so a model can close no case in a way that the rules may not.
    """
    if not may_change(verdict, policy.language_model):
        return verdict
    if verdict.decision == Decision.ESCALATE:
        return _resolved(verdict, advice, policy, limits)
    if advice.recommendation == verdict.decision:
        return replace(verdict, grounds=[*verdict.grounds, Ground("model_agrees", "The language model agrees.")])
    text = (
        f"By the rules alone the case would have been {verdict.decision.label.lower()}, but the language model "
        f"advises to {advice.verb}, at risk {advice.risk:.0f}."
    )
    return replace(verdict, decision=Decision.ESCALATE, grounds=[Ground("model_objects", text)])


def _resolved(verdict: Verdict, advice: AdviceGiven, policy: Policy, limits: Thresholds) -> Verdict:
    (below, above), move = limits, policy.language_model.largest_move
    lowest, highest = 100 - _raised(100 - verdict.risk, move), _raised(verdict.risk, move)
    risk = min(max(advice.risk, lowest), highest)
    confidence = min(advice.confidence, verdict.confidence + move / 100)
    reached = {
        Decision.AUTO_APPROVE: below is not None and risk < below,
        Decision.AUTO_DECLINE: above is not None and risk > above,
    }
    if not reached.get(advice.recommendation) or confidence < policy.decisions.minimum_confidence:
        return verdict
    text = (
        f"The rules would have escalated the case. The language model advises to {advice.verb}, and took the risk "
        f"from {verdict.risk:.3g} to {risk:.3g}, within the move that the policy allows it."
    )
    grounds = [Ground("model_resolved", text)]
    resolved = replace(verdict, decision=advice.recommendation, risk=risk, confidence=round(confidence, 4))
    # The rules had a doubt, so a decline on a model's word stops the payment and leaves the matter to a person.
    return replace(resolved, grounds=grounds, needs_person=advice.recommendation == Decision.AUTO_DECLINE)


def _raised(risk: float, move: float) -> float:
    """The risk with its odds multiplied, by the factor that adds `move` points in the middle of the scale.

    A learned model may approve only below a risk of 1, where a move by whole points would reach nearly every case.
    """
    for_it, against = risk * (100 + move) ** 2, (100 - risk) * (100 - move) ** 2
    return 100 * for_it / (for_it + against) if against else 100
