"""Counts of cases that cost the same however many there are.

A trigger on the Case table keeps them, so they follow a rebuild too. It only ever inserts, so
that no writer waits for another, and the sweep adds the rows up.
"""

from cases.models import Decision
from sentry_site.db import sql


def case_counts() -> dict[str, int]:
    counts = dict(sql.execute("SELECT decision, sum(cases)::bigint FROM cases_tally GROUP BY decision").fetchall())
    decisions = {decision: counts.get(decision, 0) for decision in Decision.values}
    decided, pending = sum(decisions.values()), counts.get("", 0)
    return {"submitted": decided + pending, "decided": decided, "pending": pending, **decisions}


def compact() -> None:
    sql.execute(
        """WITH old AS (DELETE FROM cases_tally WHERE (SELECT count(*) FROM cases_tally) > 20 RETURNING *)
        INSERT INTO cases_tally (decision, cases) SELECT decision, sum(cases) FROM old GROUP BY decision"""
    )
