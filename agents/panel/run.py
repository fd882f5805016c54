"""Running the specialists over a batch of alerts. Live cases, precedents and backtests all come through here."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import InterfaceError, OperationalError, connection, transaction

from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.policy.policy import Policy
from agents.specialists import identity, network, pattern, precedent
from cases.evidence.query import plan_for_lookups
from cases.ledger.rows import AlertRow
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Finding, FindingState, Mode, Reason, Specialist
from cases.log.reading import read_kind
from sentry_site.db.storage import is_storage_error

logger = logging.getLogger(__name__)


class Method(NamedTuple):
    gather: Callable[[Reader], None]
    assess: Callable[[Dossier], Finding]


# Precedent comes last, because it searches by what the others measured. None sees another's score.
METHODS = {
    Specialist.PATTERN: Method(pattern.gather, pattern.assess),
    Specialist.IDENTITY: Method(identity.gather, identity.assess),
    Specialist.NETWORK: Method(network.gather, network.assess),
    Specialist.PRECEDENT: Method(precedent.gather, precedent.assess),
}
MEASURERS = (Specialist.PATTERN, Specialist.IDENTITY, Specialist.NETWORK)


@transaction.atomic(savepoint=False)
def investigate(
    alerts: Sequence[AlertRow],
    policy: Policy,
    position: int,
    specialists: Sequence[Specialist] = tuple(METHODS),
    *,
    replay: bool = False,
) -> list[Dossier]:
    """A dossier for each alert, with its evidence and findings, as of when it was raised.

    A `replay` does not see versions of a customer that were known only later.
    """
    plan_for_lookups()
    dossiers = [Dossier(alert, alert.raised_at, position, policy, is_replay=replay) for alert in alerts]
    for specialist in specialists:
        consult(specialist, dossiers)
    return dossiers


def consult(specialist: Specialist, dossiers: Sequence[Dossier]) -> None:
    """Adds the specialist's finding to each dossier. A failure is a finding too, and touches only its own case."""
    if not dossiers:
        return
    method = METHODS[specialist]
    try:
        with transaction.atomic():
            method.gather(Reader(specialist, dossiers))
        findings = [method.assess(dossier) for dossier in dossiers]
    except Exception as error:
        if is_storage_error(error) or (
            isinstance(error, OperationalError | InterfaceError) and not connection.is_usable()
        ):
            raise
        if len(dossiers) > 1:
            consult(specialist, dossiers[: len(dossiers) // 2])
            consult(specialist, dossiers[len(dossiers) // 2 :])
            return
        logger.exception("The %s specialist failed", specialist)
        findings = [failure(specialist, f"It stopped with {type(error).__name__}.")]
    for dossier, finding in zip(dossiers, findings, strict=True):
        dossier.findings[specialist] = finding


def failure(specialist: Specialist, why: str) -> Finding:
    return Finding(specialist=specialist, state=FindingState.FAILED, reasons=[Reason(code="failed", text=why)])


def logged_measurements(cases: Iterable[UUID]) -> dict[UUID, list[Finding]]:
    return logged_findings(cases, MEASURERS)


def logged_findings(
    cases: Iterable[UUID], specialists: Sequence[Specialist] = tuple(METHODS)
) -> dict[UUID, list[Finding]]:
    """What the specialists found for each case's verdict: no second look, and no language model's finding."""
    logged = defaultdict(list)
    for event in read_kind(FindingMade, cases):
        finding = event.payload.finding
        if event.payload.question is None and finding.mode is Mode.RULES and finding.specialist in specialists:
            logged[event.stream].append(finding)
    return dict(logged)
