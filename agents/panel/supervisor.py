"""From a case's findings to its verdict, and the events that record both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from agents.detectors.activity import by_currency, total
from agents.evidence.activity import Movement, Payment
from agents.evidence.identity import PROFILE
from agents.learning.model import Thresholds
from agents.learning.versions import learned
from agents.panel.decide import decide, thresholds
from agents.panel.declines import with_reportable_totals
from agents.panel.dossier import Dossier
from agents.policy.versions import Versioned, active_policy
from cases.lifecycle.events import EvidenceRead, FindingMade, VerdictReached
from cases.lifecycle.findings import Finding, Specialist, Subject
from cases.lifecycle.intake import case_id
from cases.log.payloads import Payload
from cases.log.writing import Entry
from sentry_site import VERSION

SUPERVISOR = "agent:supervisor"
BATCH = 200

ModelsPart = Callable[[Sequence[tuple[Dossier, VerdictReached]], Thresholds], list[list[Payload]]]


def in_force() -> Versioned:
    """The active policy, with what outcomes have taught."""
    active = active_policy()
    return replace(active, learned=learned(active.policy))


def closings(dossiers: Sequence[Dossier], active: Versioned, consult: ModelsPart | None) -> list[list[Payload]]:
    """For each case, the events that follow its findings: the verdict alone, unless a language model has a part."""
    verdicts = with_reportable_totals([(dossier, conclude(dossier, active)) for dossier in dossiers])
    concluded = list(zip(dossiers, verdicts, strict=True))
    if consult:
        return consult(concluded, thresholds(active.policy, active.learned))
    return [[verdict] for _, verdict in concluded]


def conclude(dossier: Dossier, active: Versioned) -> VerdictReached:
    findings = list(dossier.findings.values())
    return VerdictReached(
        verdict=decide(findings, active.policy, active.learned, may_decline=not dossier.alert.is_own),
        subject=_subject(dossier),
        headline=_headline(findings),
        policy_version=active.version,
        model_version=active.learned.model_version,
        product_version=VERSION,
    )


def entries_of(dossier: Dossier, *closing: Payload) -> Iterator[Entry]:
    for specialist in dossier.findings:
        yield from specialist_entries(dossier, specialist)
    yield from (Entry(case_id(dossier.alert.id), payload, SUPERVISOR) for payload in closing)


def specialist_entries(dossier: Dossier, specialist: Specialist, *, question: str | None = None) -> Iterator[Entry]:
    stream, actor = case_id(dossier.alert.id), f"agent:{specialist}"
    for name, readers in dossier.read_by.items():
        if readers[0] is specialist:
            yield Entry(stream, EvidenceRead(specialist=specialist, evidence=dossier.evidence[name].record()), actor)
    yield Entry(stream, FindingMade(finding=dossier.findings[specialist], question=question), actor)


def _headline(findings: Sequence[Finding]) -> str:
    reasons = [reason for finding in findings for reason in finding.reasons]
    strongest = max(
        reasons, key=lambda reason: (reason.hard_stop, reason.weight if reason.weight >= 0.2 else 0, reason.clears)
    )
    return strongest.text


def _subject(dossier: Dossier) -> Subject:
    if not dossier.rows(PROFILE):
        return Subject()
    profile = dossier.profile
    named: list[Movement] = [dossier.transaction] if dossier.transaction else []
    # Monitoring's own alert names only the last row of a pattern.
    rows = named if named and not dossier.alert.is_own else _flagged_rows(dossier) or named
    return Subject(
        customer=profile.customer,
        customer_name=profile.name,
        amount=total(rows) if rows else None,
        currency=rows[0].currency if rows else None,
    )


def _flagged_rows(dossier: Dossier) -> list[Payment]:
    """Of the rows that the findings point to, the largest group in one direction and one currency."""
    activity = dossier.activity
    named = {
        row
        for finding in dossier.findings.values()
        for reason in finding.reasons
        if not reason.clears
        for row in reason.rows
    }
    groups = [
        group
        for side in (activity.credits, activity.debits)
        for group in by_currency(row for row in side if row.id in named).values()
    ]
    return max(groups, key=lambda rows: activity.size(total(rows), rows[0].currency) or 0, default=[])
