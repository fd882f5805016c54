"""Keeping a batch small enough to hold in memory, so that alerts on busy accounts do not make the others wait."""

from collections.abc import Sequence

from agents.detectors.activity import DAY
from agents.policy.policy import Detection
from cases.evidence.query import plan_for_lookups
from cases.ledger.rows import AlertRow
from sentry_site.db import sql

ROWS_IN_A_BATCH = 100_000
ALWAYS_FIT = 4

# An estimate will do, so it counts index entries, whatever their version.
ROWS_IN_QUESTION = """
SELECT (
    SELECT count(*) FROM (
        SELECT FROM cases_transaction WHERE from_account = account AND occurred_at BETWEEN since AND until
        UNION ALL
        SELECT FROM cases_transaction WHERE to_account = account AND occurred_at BETWEEN since AND until
        LIMIT %(most)s
    ) found
)
FROM ROWS FROM (json_to_recordset(%(alerts)s::json) AS (account text, since timestamptz, until timestamptz))
    WITH ORDINALITY
ORDER BY ordinality
"""


def split(alerts: Sequence[AlertRow], detection: Detection) -> tuple[list[AlertRow], list[AlertRow]]:
    """The alerts to investigate now, and those whose rows do not fit beside them."""
    if len(alerts) <= ALWAYS_FIT:
        return list(alerts), []
    sizes = _rows_in_question(alerts, detection)
    # The lightest go first, after the oldest, which could otherwise be put off for ever.
    chosen, total = {0}, sizes[0]
    for place in sorted(range(1, len(alerts)), key=sizes.__getitem__):
        total += sizes[place]
        if total <= ROWS_IN_A_BATCH:
            chosen.add(place)
    now = [alert for place, alert in enumerate(alerts) if place in chosen]
    return now, [alert for place, alert in enumerate(alerts) if place not in chosen]


def _rows_in_question(alerts: Sequence[AlertRow], detection: Detection) -> list[int]:
    def period(alert: AlertRow) -> dict[str, object]:
        days = detection.review_days + (0 if alert.transaction else detection.late_days)
        return {"account": alert.account, "since": alert.raised_at - days * DAY, "until": alert.raised_at}

    plan_for_lookups()
    asked = {"alerts": sql.as_json([period(alert) for alert in alerts]), "most": detection.most_rows}
    return [rows for (rows,) in sql.execute(ROWS_IN_QUESTION, asked).fetchall()]
