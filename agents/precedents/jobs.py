"""Making precedents and training examples. Only outcomes make them: never the panel's own verdicts."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple
from uuid import UUID

from agents.learning.drift import decided_under_these_inputs
from agents.learning.inputs import inputs_of, rules_of
from agents.learning.model import signals_by_specialist
from agents.models import Example
from agents.panel import run
from agents.panel.decide import decide
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from agents.specialists.precedent import behaviour, shape
from cases.jobs import Claimed, enqueue, handles
from cases.ledger.labels import STUDY
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import AlertRow, content_id
from cases.lifecycle.events import EvidenceRead
from cases.lifecycle.findings import Finding, FindingState, signals_of
from cases.lifecycle.intake import case_id
from cases.log.reading import read_kind
from sentry_site import VERSION
from sentry_site.db import sql

logger = logging.getLogger(__name__)

REMEASURE = "remeasure"
BATCH = 200
ALERT_COLUMNS = AlertRow.__struct_fields__
LABELLED_ALERTS = f"""
    SELECT o.id, greatest(o.known_at, a.raised_at), o.label = 'fraud', o.source, {sql.column_list(ALERT_COLUMNS, "a.")}
    FROM unnest(%(outcomes)s::text[]) wanted (id)
    CROSS JOIN LATERAL (SELECT * FROM cases_outcome WHERE id = wanted.id LIMIT 1) o
    CROSS JOIN LATERAL (
        SELECT * FROM alerts_at(%(position)s) WHERE id = o.alert
        UNION ALL
        SELECT * FROM alerts_at(%(position)s) WHERE transaction = o.transaction
        OFFSET 0
    ) a
"""


class Labelled(NamedTuple):
    outcome: str
    known_at: datetime
    fraud: bool
    source: str
    alert: AlertRow


def give_up(jobs: list[Claimed]) -> None:
    logger.error("Outcome %s could not be made a precedent", jobs[0].argument)


@handles(STUDY, batch=BATCH, at_once=1, give_up=give_up)
def study(jobs: list[Claimed]) -> None:
    position = current_position()
    rows = sql.execute(LABELLED_ALERTS, {"outcomes": [job.argument for job in jobs], "position": position})
    labelled = [Labelled._make((*row[:4], AlertRow.from_columns(row[4:]))) for row in rows]
    alerts, policy = list({one.alert.id: one.alert for one in labelled}.values()), active_policy().policy
    findings = _findings_at_the_time(alerts, policy, position)
    _store_examples(alerts, findings, policy)
    with loading(source="precedents", actor="agent:precedent") as load:
        precedents = [_precedent(one, findings[one.alert.id], load.id) for one in labelled if one.alert.id in findings]
        load.changed = sql.insert_new("agents_precedent", sorted(precedents, key=itemgetter("id"))) > 0


def queue_remeasuring() -> bool:
    """Queues the examples that were made under other signals or rules, the latest first. False if there are none."""
    policy = active_policy().policy
    stale = Example.objects.exclude(inputs=inputs_of(policy), rules=rules_of(policy))
    alerts = list(stale.order_by("-raised_at").values_list("alert", flat=True))
    enqueue(REMEASURE, [alerts[first : first + BATCH] for first in range(0, len(alerts), BATCH)])
    return bool(alerts)


def _drop_examples(jobs: list[Claimed]) -> None:
    logger.error("Examples could not be measured again, and are dropped")
    Example.objects.filter(alert__in=jobs[0].argument).delete()


@handles(REMEASURE, at_once=1, give_up=_drop_examples)
def remeasure(jobs: list[Claimed]) -> None:
    wanted, policy, position = jobs[0].argument, active_policy().policy, current_position()
    rows = sql.execute(
        f"SELECT {sql.column_list(ALERT_COLUMNS)} FROM alerts_at(%s) WHERE id = ANY (%s)", [position, wanted]
    )
    alerts = [AlertRow.from_columns(row) for row in rows]
    findings = _findings_at_the_time(alerts, policy, position)
    Example.objects.filter(alert__in=wanted).delete()
    _store_examples(alerts, findings, policy)


def _store_examples(alerts: Sequence[AlertRow], findings: dict[str, list[Finding]], policy: Policy) -> None:
    made_under = {"inputs": inputs_of(policy), "rules": rules_of(policy), "product_version": VERSION}
    examples = [_example(alert, findings[alert.id], policy) | made_under for alert in alerts if alert.id in findings]
    sql.insert_new("agents_example", sorted(examples, key=itemgetter("alert")))


def _example(alert: AlertRow, findings: list[Finding], policy: Policy) -> dict[str, Any]:
    verdict = decide(findings, policy, may_decline=not alert.is_own)
    return {
        "alert": alert.id,
        "raised_at": alert.raised_at,
        "signals": sql.as_json(signals_by_specialist(findings)),
        "rules_decision": verdict.decision.value,
        "rules_risk": verdict.risk,
    }


def _precedent(labelled: Labelled, findings: list[Finding], load_id: int) -> dict[str, Any]:
    alert, vector = labelled.alert, behaviour(signals_of(findings))
    return labelled._asdict() | {
        "id": content_id(alert.id, labelled.outcome),
        "version": 1,
        "load_id": load_id,
        "alert": alert.id,
        "raised_at": alert.raised_at,
        "shape": shape(vector),
        "behaviour": str(vector),
    }


def _findings_at_the_time(alerts: Sequence[AlertRow], policy: Policy, position: int) -> dict[str, list[Finding]]:
    """What today's specialists find as of each alert. An alert on which one of them fails is left out."""
    cases = {case_id(alert.id): alert for alert in alerts}
    logged = run.logged_measurements(decided_under_these_inputs(cases, policy))
    findings = {cases[case].id: found for case, found in logged.items()}
    # A case is measured on the ledger that it saw, since a later row or KYC flag could give its outcome away.
    seen: dict[UUID, int] = {}
    for event in read_kind(EvidenceRead, cases.keys() - logged.keys()):
        seen.setdefault(event.stream, event.payload.evidence.position)
    by_position = defaultdict(list)
    for case, alert in cases.items():
        if case not in logged:
            by_position[seen.get(case, position)].append(alert)
    for then, own in by_position.items():
        for dossier in run.investigate(own, policy, then, run.MEASURERS, replay=True):
            findings[dossier.alert.id] = list(dossier.findings.values())
    return {
        alert: found
        for alert, found in findings.items()
        if all(finding.state is not FindingState.FAILED for finding in found)
    }
