"""Making precedents. Only outcomes make them, reported or decided by a person: never the panel's own verdicts."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from agents import panel
from agents.policy.versions import active_policy
from agents.specialists.precedent import behaviour, shape
from cases import sql
from cases.events import FindingMade
from cases.findings import Finding, FindingState, signals_of
from cases.intake import case_id
from cases.jobs import Claimed, handles
from cases.ledger.labels import STUDY
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import AlertRow, content_id
from cases.log.reading import read_kind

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


@handles(STUDY, batch=200, give_up=give_up)
def study(jobs: list[Claimed]) -> None:
    position = current_position()
    rows = sql.execute(LABELLED_ALERTS, {"outcomes": [job.argument for job in jobs], "position": position})
    labelled = [Labelled._make((*row[:4], AlertRow(**dict(zip(ALERT_COLUMNS, row[4:], strict=True))))) for row in rows]
    findings = _findings_at_the_time(list({one.alert.id: one.alert for one in labelled}.values()), position)
    precedents = []
    for one in labelled:
        if all(finding.state is not FindingState.FAILED for finding in findings[one.alert.id]):
            vector = behaviour(signals_of(findings[one.alert.id]))
            precedents.append(
                one._asdict()
                | {"id": content_id(one.alert.id, one.outcome), "alert": one.alert.id, "raised_at": one.alert.raised_at}
                | {"shape": shape(vector), "behaviour": str(vector)}
            )
    if precedents:
        columns = sql.column_list(precedents[0])
        with loading(source="precedents", actor="agent:precedent") as load:
            load.changed = (
                sql.execute(
                    f"""INSERT INTO agents_precedent ({columns}, version, load_id) SELECT {columns}, 1, %s
                FROM json_populate_recordset(NULL::agents_precedent, %s::json) ORDER BY id ON CONFLICT DO NOTHING""",
                    [load.id, sql.as_json(precedents)],
                ).rowcount
                > 0
            )


def _findings_at_the_time(alerts: Sequence[AlertRow], position: int) -> dict[str, list[Finding]]:
    """What the panel found, where it ran. For imported history it runs now, as of each alert."""
    logged = defaultdict(list)
    for event in read_kind(FindingMade, [case_id(alert.id) for alert in alerts]):
        if event.payload.question is None and event.payload.finding.specialist in panel.MEASURERS:
            logged[event.stream].append(event.payload.finding)
    findings = {alert.id: logged[case_id(alert.id)][: len(panel.MEASURERS)] for alert in alerts}
    history = [alert for alert in alerts if not findings[alert.id]]
    for dossier in panel.investigate(history, active_policy().policy, position, panel.MEASURERS):
        findings[dossier.alert.id] = list(dossier.findings.values())
    return findings
