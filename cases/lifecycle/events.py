"""The events of a case up to its verdict, and the reducers that keep the Case table."""

from datetime import datetime
from decimal import Decimal

from cases.evidence.query import EvidenceRecord
from cases.ledger.rows import AlertRow
from cases.lifecycle.findings import Finding, FindingState, Mode, Specialist, Subject, Verdict
from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects, reduces
from cases.models import Case, Decision, Status
from sentry_site.presentation.wording import day, plural

STATUS_AFTER = {
    Decision.AUTO_APPROVE: Status.APPROVED,
    Decision.AUTO_DECLINE: Status.DECLINED,
    Decision.ESCALATE: Status.IN_REVIEW,
}


def _named(specialist: Specialist, mode: Mode) -> str:
    return specialist.label if mode is Mode.RULES else f"{specialist.label} (language model)"


@event_kind("case.opened")
class CaseOpened(Payload, frozen=True, kw_only=True):
    alert: AlertRow
    submission_digest: str
    synthetic: bool = False

    def describe(self) -> str:
        rule = f", raised by the rule {self.alert.rule}" if self.alert.rule else ""
        return f"Alert {self.alert.id} on account {self.alert.account} was received{rule}."


@event_kind("case.evidence_read")
class EvidenceRead(Payload, frozen=True, kw_only=True):
    """A tool call. Evidence that several specialists use is read once, for the first of them."""

    is_compressed = True

    specialist: Specialist
    evidence: EvidenceRecord
    mode: Mode = Mode.RULES

    def describe(self) -> str:
        query, count = self.evidence.query, self.evidence.count
        name = "earlier outcomes" if query == "precedents" else query.replace("_", " ")
        return f"{_named(self.specialist, self.mode)} read {name}: {plural(count, 'row')}."


@event_kind("case.finding_made")
class FindingMade(Payload, frozen=True, kw_only=True):
    is_compressed = True

    finding: Finding
    question: str | None = None  # set where a reviewer asked for detail

    def describe(self) -> str:
        finding = self.finding
        reason = f" {finding.reasons[0].text}" if finding.reasons else ""
        if finding.state is FindingState.REPORTED:
            return f"{_named(finding.specialist, finding.mode)} reported risk {finding.risk:.0f}.{reason}"
        return f"{finding.specialist.label}: {finding.state.label.lower()}.{reason}"


@event_kind("case.verdict_reached")
class VerdictReached(Payload, frozen=True, kw_only=True):
    verdict: Verdict
    subject: Subject
    headline: str
    policy_version: int
    model_version: int | None = None
    product_version: str = "0.1.0"  # the release that recorded none
    mode: Mode = Mode.RULES

    def describe(self) -> str:
        verdict = self.verdict
        return (
            f"{verdict.decision.label} at risk {verdict.risk:.0f} and confidence {verdict.confidence:.0%}, with the "
            f"scores {verdict.spread:.0f} points apart. {' '.join(ground.text for ground in verdict.grounds)}"
        )


@event_kind("case.activity_joined")
class ActivityJoined(Payload, frozen=True, kw_only=True):
    """Monitoring found more on the customer while the case was open. Fresh findings follow it."""

    until: datetime
    signals: list[str]
    rows: list[str]
    text: str
    hard_stop: bool = False
    amount: Decimal | None = None  # of the whole case, with this activity
    currency: str | None = None

    def describe(self) -> str:
        return f"Monitoring added the activity up to {day(self.until)}. {self.text}"


@projects(Case, CaseOpened)
def open_case(case: Case | None, event: Recorded[CaseOpened]) -> Case:
    alert = event.payload.alert
    return Case(
        id=event.stream,
        alert=alert.id,
        account=alert.account,
        transaction=alert.transaction,
        rule=alert.rule,
        raised_at=alert.raised_at,
        opened_at=event.at,
        submission_digest=event.payload.submission_digest,
        synthetic=event.payload.synthetic,
    )


@reduces(Case, VerdictReached)
def apply_verdict(case: Case, event: Recorded[VerdictReached]) -> None:
    verdict, subject = event.payload.verdict, event.payload.subject
    case.decision, case.decided_at, case.headline = verdict.decision, event.at, event.payload.headline
    case.risk, case.confidence, case.hard_stop = verdict.risk, verdict.confidence, case.hard_stop or verdict.hard_stop
    case.customer, case.customer_name = subject.customer, subject.customer_name
    # Activity that joined the case before its verdict has counted the alert's own too.
    if case.amount is None:
        case.amount, case.currency = subject.amount, subject.currency
    case.status = STATUS_AFTER[verdict.decision]
    case.closed_at = None if verdict.decision == Decision.ESCALATE else event.at


@reduces(Case, ActivityJoined)
def apply_joined_activity(case: Case, event: Recorded[ActivityJoined]) -> None:
    case.hard_stop = case.hard_stop or event.payload.hard_stop
    if event.payload.amount is not None:
        case.amount, case.currency = event.payload.amount, event.payload.currency
