"""Making precedents and training examples. Only outcomes make them: never the panel's own verdicts."""

import logging
from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

from agents.learning.model import signals_by_specialist
from agents.panel import run
from agents.panel.decide import decide
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from agents.specialists.precedent import behaviour, shape
from cases.jobs import Claimed, handles
from cases.ledger.labels import STUDY
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import AlertRow, content_id
from cases.lifecycle.findings import Finding, FindingState, signals_of
from cases.lifecycle.intake import case_id
from sentry_site.db import sql

logger = logging.getLogger(__name__)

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


@handles(STUDY, batch=200, at_once=1, give_up=give_up)
def study(jobs: list[Claimed]) -> None:
    position = current_position()
    rows = sql.execute(LABELLED_ALERTS, {"outcomes": [job.argument for job in jobs], "position": position})
    labelled = [Labelled._make((*row[:4], AlertRow.from_columns(row[4:]))) for row in rows]
    alerts, policy = list({one.alert.id: one.alert for one in labelled}.values()), active_policy().policy
    findings = {
        alert: found
        for alert, found in _findings_at_the_time(alerts, policy, position).items()
        if all(finding.state is not FindingState.FAILED for finding in found)
    }
    examples = [_example(alert, findings[alert.id], policy) for alert in alerts if alert.id in findings]
    sql.insert_new("agents_example", sorted(examples, key=itemgetter("alert")))
    with loading(source="precedents", actor="agent:precedent") as load:
        precedents = [_precedent(one, findings[one.alert.id], load.id) for one in labelled if one.alert.id in findings]
        load.changed = sql.insert_new("agents_precedent", sorted(precedents, key=itemgetter("id"))) > 0


def _example(alert: AlertRow, findings: list[Finding], policy: Policy) -> dict[str, Any]:
    verdict = decide(findings, policy)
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
    """What the panel found, where it ran. For imported history it runs now, as of each alert."""
    logged = run.logged_measurements(case_id(alert.id) for alert in alerts)
    findings = {alert.id: logged.get(case_id(alert.id), []) for alert in alerts}
    history = [alert for alert in alerts if not findings[alert.id]]
    for dossier in run.investigate(history, policy, position, run.MEASURERS):
        findings[dossier.alert.id] = list(dossier.findings.values())
    return findings
