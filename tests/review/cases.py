"""Cases with a chosen verdict, so that tests of review do not depend on how the panel scores."""

from decimal import Decimal
from unittest.mock import patch

from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import FindingMade, VerdictReached
from cases.lifecycle.findings import Finding, FindingState, Ground, Reason, Specialist, Subject, Verdict
from cases.log.reading import read
from cases.log.writing import record
from cases.models import Case, Decision
from review.actions.decisions import decide_case
from review.events import Action
from tests.ledgers import alert

LARGE = 500_000


def judged(
    decision=Decision.ESCALATE, *, risk=60.0, amount=900, currency="USD", hard_stop=False, customer=None, **more
):
    needs_person = more.pop("needs_person", False)
    row = alert(more.pop("account", ""), **more)
    row["account"] = row["account"] or f"account-of-{row['id']}"
    [accepted] = intake.submit([intake.Submission(ALERTS.clean(row))], actor="system:tests")
    grounds = [Ground("test", "A ground of the verdict.")]
    reached = VerdictReached(
        verdict=Verdict(
            decision=decision,
            risk=risk,
            confidence=0.9,
            grounds=grounds,
            hard_stop=hard_stop,
            needs_person=needs_person,
        ),
        subject=Subject(customer=customer, amount=Decimal(amount), currency=currency),
        headline="The headline of the verdict.",
        policy_version=1,
    )
    record(accepted.id, reached, actor="agent:supervisor")
    return Case.objects.get(id=accepted.id)


def sampled(decision=Decision.AUTO_APPROVE, **more):
    with patch("review.queue.admission.draw", lambda: 0.0):
        return judged(decision, **more)


def decide(case, reviewer, action=Action.APPROVE, reason="The customer confirmed it"):
    return decide_case(case_id=case.id, action=action, reason=reason, reviewer=reviewer)


def fresh(case):
    return Case.objects.get(id=case.id)


def kinds(case):
    return [event.payload.kind for event in read(case.id)]


def pointing_to(code, rows, *, account, decision=Decision.ESCALATE, **more):
    """A case whose one concern is the signal `code`, about these transactions."""
    reason = Reason(code=code, text="A concern.", weight=0.6, rows=[row["id"] for row in rows])
    finding = Finding(specialist=Specialist.PATTERN, state=FindingState.REPORTED, risk=60, reasons=[reason])
    case = judged(decision, account=account, **more)
    record(case.id, FindingMade(finding=finding), actor="agent:transaction_pattern")
    return case
