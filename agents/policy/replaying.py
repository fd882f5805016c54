"""Trying a proposed policy on recent cases before anyone activates it. Nothing is logged or changed."""

from dataclasses import dataclass

from agents.learning.versions import learned
from agents.panel import run
from agents.panel.decide import decide
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from cases.ledger.loading import current_position
from cases.lifecycle.events import CaseOpened
from cases.lifecycle.findings import Verdict
from cases.log.reading import read_kind
from cases.models import Case


@dataclass(frozen=True)
class Change:
    case: Case
    now: Verdict
    proposed: Verdict


def replay_policy(proposed: Policy, cases: list[Case]) -> list[Change]:
    """Both policies run on the same ledger, so that a difference comes from the policy and not from later rows."""
    opened = {event.stream: event.payload.alert for event in read_kind(CaseOpened, [case.id for case in cases])}
    alerts, position = [opened[case.id] for case in cases], current_position()

    def verdicts(policy: Policy) -> list[Verdict]:
        dossiers, taught = run.investigate(alerts, policy, position), learned(policy)
        return [decide(list(dossier.findings.values()), policy, taught) for dossier in dossiers]

    compared = map(Change, cases, verdicts(active_policy().policy), verdicts(proposed))
    return [change for change in compared if change.now.decision != change.proposed.decision]
