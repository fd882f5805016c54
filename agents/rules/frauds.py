"""The frauds that are known of a period, to hold a rule's hits against."""

from collections import defaultdict
from datetime import datetime

from agents.detectors.activity import MONTH
from sentry_site.db import sql

# The latest word on a thing stands, and fraud wins a tie. An outcome on a whole account has no time of its own.
# A fraudulent payment counts for the customer on either side of it, and for its payer where neither is a customer.
FRAUDS = """
    SELECT coalesce(side.customer, latest.account), occurred_at
    FROM (
        SELECT DISTINCT ON (about) * FROM labels_at(%(position)s)
        WHERE about IN (SELECT about FROM labels_at(%(position)s) WHERE fraud AND known_at >= %(start)s)
        ORDER BY about, known_at DESC, fraud DESC
    ) latest
    LEFT JOIN LATERAL (
        SELECT customer FROM accounts_at(%(position)s)
        WHERE id IN (latest.account, latest.counterparty) AND customer IS NOT NULL
    ) side ON true
    WHERE fraud AND (occurred_at BETWEEN %(start)s AND %(end)s) IS NOT FALSE
"""


class KnownFrauds:
    def __init__(self, start: datetime, end: datetime, position: int) -> None:
        times = defaultdict(list)
        for subject, time in sql.execute(FRAUDS, {"position": position, "start": start, "end": end}, prepare=False):
            times[subject].append(time)
        self.times: dict[str, list[datetime | None]] = dict(times)  # by customer

    def near(self, subject: str, time: datetime) -> bool:
        return any(one is None or abs(one - time) <= MONTH for one in self.times.get(subject, ()))
