"""The supervisor's rule. It is a pure function, so a verdict can be worked out again from the log."""

from collections.abc import Iterator, Sequence

from agents.catalogue.signal import fact_of, title_of
from agents.catalogue.typology import typologies
from agents.learning.explaining import explain
from agents.learning.model import EVEN_ODDS, NOTHING_LEARNED, Learned, Thresholds
from agents.policy.policy import Decisions, Policy
from agents.specialists.scorecard import noisy_or
from cases.lifecycle.findings import Finding, FindingState, Ground, Mode, Reason, Specialist, Verdict, signals_of
from cases.models import Decision
from sentry_site.presentation.wording import percentage

OWN_ALERT = Ground(
    "own_alert", "Monitoring raised it after the money had moved, so it is never declined: a person decides."
)
NO_APPROVALS = Ground("approval_off", "The policy has switched automatic approval off.")
LAUNDERING = Ground(
    "laundering", "Stopping the payment does not end a suspicion of laundering, so a person gets it too."
)


def decide(
    findings: Sequence[Finding], policy: Policy, learned: Learned = NOTHING_LEARNED, *, may_decline: bool = True
) -> Verdict:
    # An abstention is left out: it is no vote for either side.
    reported = [finding for finding in findings if finding.state is FindingState.REPORTED]
    risks = [finding.risk or 0 for finding in reported]
    if learned.model:
        score = learned.model.score(findings)
        risk, confidence = score.risk, max(score.risk, 100 - score.risk) / 100
        decision, grounds = _by_model(risk, findings, policy, learned)
        explanation = explain(score, findings)
    else:
        # A low score in one category does not offset a high one in another.
        risk = 100 * noisy_or(reason.weight for reason in _one_for_each_fact(reported))
        confidence = noisy_or(finding.confidence or 0 for finding in reported)
        decision, grounds = _by_starting_rules(reported, risk, confidence, policy.decisions)
        if decision != Decision.AUTO_APPROVE and (closing := _by_monitoring_model(reported, policy)):
            decision, grounds = Decision.AUTO_APPROVE, [closing]
        if why := learned.suspended.get(decision):
            decision, grounds = Decision.ESCALATE, [Ground("over_budget", why)]
        explanation = []
    if decision == Decision.AUTO_APPROVE and not policy.decisions.approves:
        decision, grounds = Decision.ESCALATE, [NO_APPROVALS]
    if decision != Decision.AUTO_APPROVE and not may_decline:
        decision, grounds = Decision.ESCALATE, [OWN_ALERT]
    if stops := list(_stops(findings)):
        decision, grounds = Decision.ESCALATE, stops + (grounds if decision == Decision.ESCALATE else [])
    needs_person = decision == Decision.AUTO_DECLINE and _shows_laundering(findings, policy.decisions)
    return Verdict(
        decision=decision,
        risk=risk,
        confidence=round(confidence, 4),
        grounds=[*grounds, *([LAUNDERING] if needs_person else []), *explanation],
        needs_person=needs_person,
        hard_stop=any(ground.code == "hard_stop" for ground in grounds),
        spread=round(max(risks) - min(risks), 2) if risks else 0.0,
    )


def thresholds(policy: Policy, learned: Learned) -> Thresholds:
    """The risks beyond which `decide` may close a case, on its own scale. None where it may not."""
    approve_below = policy.decisions.approve_below if policy.decisions.approves else 0
    if learned.model:
        below, above = learned.model_thresholds(policy.budgets)
        return Thresholds(min(below or 0, approve_below) or None, above)
    return Thresholds(
        None if Decision.AUTO_APPROVE in learned.suspended else approve_below or None,
        None if Decision.AUTO_DECLINE in learned.suspended else policy.decisions.decline_from,
    )


def _by_model(
    risk: float, findings: Sequence[Finding], policy: Policy, learned: Learned
) -> tuple[Decision, list[Ground]]:
    assert learned.model
    limits, budgets = thresholds(policy, learned), policy.budgets
    said, decision = f"The model's risk of {risk:.3g}", limits.decision(risk)
    if decision == Decision.AUTO_APPROVE:
        unfamiliar = learned.model.unfamiliar(findings)
        if 100 * noisy_or(reason.weight for reason in unfamiliar) >= policy.decisions.approve_below:
            text = f"{said} is low, but it has learnt from too few cases like this one: {unfamiliar[0].text}"
            return Decision.ESCALATE, [Ground("unfamiliar", text)]
        kept = f"keeps missed fraud within {percentage(budgets.missed_fraud)}"
        return decision, [Ground("low_risk", f"{said} is below {limits.approve_below:.3g}, which {kept}.")]
    if decision == Decision.AUTO_DECLINE:
        kept = f"keeps wrong declines within {percentage(budgets.wrongly_declined)}"
        return decision, [Ground("high_risk", f"{said} is above {limits.decline_above:.3g}, which {kept}.")]
    if learned.model_thresholds(budgets).decision(risk) == Decision.AUTO_APPROVE:
        text = f"{said} is not below the policy's {policy.decisions.approve_below:g}."
        return decision, [Ground("uncertain", text) if policy.decisions.approves else NO_APPROVALS]
    own = learned.model.thresholds(budgets)
    if limit := learned.limits.get(own.decision(risk)):
        return decision, [Ground("over_budget", f"{said} decides nothing. {limit.why}")]
    if (own.approve_below if risk < EVEN_ODDS else own.decline_above) is None:
        way = "approving" if risk < EVEN_ODDS else "declining"
        text = f"{said} decides nothing: there are too few outcomes to show that {way} would stay within the budget."
        return decision, [Ground("no_bound", text)]
    return decision, [Ground("uncertain", f"{said} is too high to approve and too low to decline.")]


def _by_monitoring_model(reported: Sequence[Finding], policy: Policy) -> Ground | None:
    """Its ground for closing, where it took the traffic for ordinary and what it cannot see is slight."""
    reasons = (reason for finding in reported for reason in finding.reasons)
    ordinary = next((reason for reason in reasons if reason.code == "ordinary_traffic"), None)
    if ordinary is None or any(finding.mode is not Mode.RULES for finding in reported):
        return None
    by_precedent = [one.risk or 0 for one in reported if one.specialist is Specialist.PRECEDENT]
    risk = 100 * noisy_or(one / 100 for one in (signals_of(reported)["unanswered_risk"], *by_precedent))
    return Ground("ordinary_traffic", ordinary.text) if risk < policy.decisions.approve_below else None


def _stops(findings: Sequence[Finding]) -> Iterator[Ground]:
    for finding in findings:
        yield from (
            Ground("hard_stop", f"Mandatory review: {reason.text}") for reason in finding.reasons if reason.hard_stop
        )
        if finding.state is FindingState.FAILED:
            yield Ground("specialist_failed", f"The {finding.specialist.label.lower()} specialist failed.")


def _one_for_each_fact(findings: Sequence[Finding]) -> list[Reason]:
    """The strongest first. Two specialists that tell of the same fact count once."""
    reasons = sorted((one for finding in findings for one in finding.reasons if one.weight), key=lambda one: one.weight)
    return sorted({fact_of(one.code): one for one in reasons}.values(), key=lambda one: -one.weight)


def _separate(findings: Sequence[Finding], least: float) -> list[Reason]:
    """The strong signals that corroborate each other.

    Those that retell one flow of money count as one. A second flow is more evidence, and so is who made the payment.
    """
    strong = [one for one in _one_for_each_fact(findings) if 100 * one.weight >= least]
    of_identity = [one for finding in findings if finding.specialist is Specialist.IDENTITY for one in finding.reasons]
    is_repeated = any(
        one.flows > 1 and 100 * finding.signals[one.code] >= least for finding in findings for one in finding.reasons
    )
    separate: list[Reason] = []
    told: set[str] = set()
    for reason in strong:
        if reason in of_identity:
            separate.append(reason)
        elif is_repeated or told.isdisjoint(reason.rows):
            separate.append(reason)
            told.update(reason.rows)
    return separate


def _shows_laundering(findings: Sequence[Finding], rules: Decisions) -> bool:
    strong = {
        one.code
        for finding in findings
        for one in finding.reasons
        if 100 * finding.signals.get(one.code, 0) >= rules.corroborating_risk
    }
    return any(one.laundering and not strong.isdisjoint(one.signals) for one in typologies().values())


def _by_starting_rules(
    reported: Sequence[Finding], risk: float, confidence: float, rules: Decisions
) -> tuple[Decision, list[Ground]]:
    declining, doubts = risk >= rules.decline_from, []
    signals = _separate(reported, rules.corroborating_risk)
    if risk >= rules.approve_below and len(signals) == 1:
        which = "." if signals[0].hard_stop else f": {signals[0].text}"
        doubts.append(Ground("lone_signal", f"One signal stands alone, with nothing to corroborate it{which}"))
    elif risk >= rules.approve_below and not (declining and signals):
        why = (
            "no signal is strong enough to decline on"
            if declining
            else f"short of the {rules.decline_from:g} to decline"
        )
        text = f"A risk of {risk:.1f} is too high to approve, and {why}."
        doubts.append(Ground("uncertain", text))
    if confidence < rules.minimum_confidence:
        text = (
            f"Too little is known: confidence is {confidence:.0%}, and the "
            f"policy asks for {rules.minimum_confidence:.0%}."
        )
        doubts.append(Ground("low_confidence", text))
    doubts += _contradicting_precedent(reported, rules)
    if doubts:
        return Decision.ESCALATE, doubts
    if declining:
        names = "; ".join(title_of(reason.code) for reason in signals)
        text = (
            f"A risk of {risk:.1f} reaches the policy's {rules.decline_from:g}, "
            f"on {len(signals)} separate signals: {names}."
        )
        return Decision.AUTO_DECLINE, [Ground("corroborated", text)]
    text = f"A risk of {risk:.1f} is below the policy's {rules.approve_below:g}, and nothing calls for a person."
    return Decision.AUTO_APPROVE, [Ground("low_risk", text)]


def _contradicting_precedent(reported: Sequence[Finding], rules: Decisions) -> list[Ground]:
    precedent = next((finding for finding in reported if finding.specialist is Specialist.PRECEDENT), None)
    if precedent is None or precedent.signals.get("precedents", 0) < rules.contradicting_precedents:
        return []
    others = 100 * noisy_or((finding.risk or 0) / 100 for finding in reported if finding is not precedent)
    fraud_share = precedent.signals.get("precedent_fraud_share", 0)
    against = (
        fraud_share if others < rules.approve_below else 1 - fraud_share if others >= rules.corroborating_risk else 0
    )
    if against >= rules.contradicting_share:
        return [Ground("precedent_contradicts", f"Similar cases contradict the panel. {precedent.reasons[0].text}")]
    return []
