"""What would settle an escalated case: the next step that an investigator would take for each concern."""

from collections.abc import Sequence

from agents.catalogue.signal import signal_classes
from agents.rules.definition import PREFIX
from cases.lifecycle.findings import Finding, FindingState

WORTH_A_STEP = 0.1


def settling_steps(findings: Sequence[Finding], limit: int = 3) -> list[str]:
    failed = [one.specialist.label.lower() for one in findings if one.state is FindingState.FAILED]
    concerns = [
        reason for one in findings for reason in one.reasons if reason.hard_stop or reason.weight >= WORTH_A_STEP
    ]
    concerns.sort(key=lambda reason: (not reason.hard_stop, -reason.weight))
    signals = signal_classes()
    steps = [f"Re-run the {name} analysis." for name in failed]
    steps += [signals[reason.code].next_step for reason in concerns if reason.code in signals]
    if any(reason.code.startswith(PREFIX) for reason in concerns):
        steps.append("Ask whether what the bank's rule found fits what is known of the customer.")
    return list(dict.fromkeys(steps))[:limit] or ["Load the account's history or profile, and re-run the analysis."]
