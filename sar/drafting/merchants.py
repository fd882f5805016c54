"""Other cards that were tried at the same merchants. Stolen numbers are tested in batches."""

from collections.abc import Collection
from datetime import timedelta

from agents.evidence.activity import COLUMNS, Movement
from agents.policy.policy import Policy
from cases.evidence.query import Query

MOST_TRIALS = 500

TRIALS = Query(
    "trials_at_merchants",
    "Card attempts in this time, at those of these merchants that few accounts had paid before it",
    f"""
    SELECT {COLUMNS} FROM transactions_at(:position)
    WHERE channel = 'card' AND occurred_at BETWEEN :since AND :until AND to_account IN (
        SELECT merchant FROM unnest(:merchants) merchant
        WHERE :established > (
            SELECT count(*) FROM (
                SELECT DISTINCT from_account FROM transactions_at(:position)
                WHERE to_account = merchant AND occurred_at < :since LIMIT :established
            ) payers))
    ORDER BY occurred_at, id LIMIT {MOST_TRIALS}
    """,
    {"merchants": "text[]", "since": "timestamptz", "until": "timestamptz", "established": "int"},
    Movement,
)


def trials_beside(rows: Collection[Movement], policy: Policy, position: int) -> list[Movement]:
    """A merchant that many have paid before has honest customers on that day too, and so links nobody."""
    times = [row.occurred_at for row in rows]
    if not (merchants := sorted({row.to_account for row in rows if row.to_account})):
        return []
    window = timedelta(hours=policy.detection.pass_through_hours)
    return TRIALS.one(
        position,
        merchants=merchants,
        since=min(times) - window,
        until=max(times) + window,
        established=policy.explanations.established_payers,
    ).rows
