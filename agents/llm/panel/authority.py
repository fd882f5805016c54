"""Which cases a model sees, and what its advice may change. These are pure functions of the policy."""

from msgspec.structs import replace

from agents.llm.events import AdviceGiven
from agents.policy.policy import Authority, LanguageModel, Policy, Routing
from cases.findings import Ground, Verdict
from cases.models import Decision

# The only doubts that a model may settle. A hard stop, a failure or any other ground always needs a person.
OPEN_TO_JUDGEMENT = {"lone_signal", "uncertain", "low_confidence", "precedent_contradicts"}


def is_routed(verdict: Verdict, rules: LanguageModel) -> bool:
    escalated = verdict.decision == Decision.ESCALATE
    return rules.routing is Routing.EVERY_CASE or (rules.routing is Routing.ESCALATIONS and escalated)


def may_change(verdict: Verdict, rules: LanguageModel) -> bool:
    """Whether any advice could change this verdict. Only then does the verdict wait for the model."""
    if verdict.decision != Decision.ESCALATE:
        return rules.routing is Routing.EVERY_CASE
    settleable = not verdict.hard_stop and all(ground.code in OPEN_TO_JUDGEMENT for ground in verdict.grounds)
    return is_routed(verdict, rules) and rules.authority is Authority.RESOLVE and settleable


def with_advice(verdict: Verdict, advice: AdviceGiven, policy: Policy) -> Verdict:
    """The code's verdict, changed by the advice as far as the policy lets it be."""
    if not may_change(verdict, policy.language_model):
        return verdict
    if verdict.decision == Decision.ESCALATE:
        return _resolved(verdict, advice, policy)
    if advice.recommendation == verdict.decision:
        return replace(verdict, grounds=[*verdict.grounds, Ground("model_agrees", "The language model agrees.")])
    text = (
        f"By the rules alone the case would have been {verdict.decision.label.lower()}, but the language model "
        f"advises to {advice.verb}, at risk {advice.risk:.0f}."
    )
    return replace(verdict, decision=Decision.ESCALATE, grounds=[Ground("model_objects", text)])


def _resolved(verdict: Verdict, advice: AdviceGiven, policy: Policy) -> Verdict:
    limits, move = policy.decisions, policy.language_model.largest_move
    risk = min(max(advice.risk, verdict.risk - move), verdict.risk + move)
    confidence = min(advice.confidence, verdict.confidence + move / 100)
    reached = {Decision.AUTO_APPROVE: risk < limits.approve_below, Decision.AUTO_DECLINE: risk >= limits.decline_from}
    if not reached.get(advice.recommendation) or confidence < limits.minimum_confidence:
        return verdict
    text = (
        f"The rules would have escalated the case. The language model advises to {advice.verb}, and took the risk "
        f"from {verdict.risk:.0f} to {risk:.0f}, within the {move:g} points that the policy allows it."
    )
    grounds = [Ground("model_resolved", text)]
    return replace(verdict, decision=advice.recommendation, risk=risk, confidence=round(confidence, 4), grounds=grounds)
