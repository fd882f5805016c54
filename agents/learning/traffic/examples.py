"""What the monitoring model learns from: transactions reported as fraud, and a sample of the others."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from agents.learning.examples import LEAST_OF_EACH_LABEL, TooFewOutcomesError
from agents.learning.traffic.features import DAY
from agents.learning.traffic.reading import COLUMNS, Transfer
from agents.learning.traffic.scoring import PERIOD_DAYS
from sentry_site.db import sql

TRAINING_PERIOD = timedelta(days=365)
MOST_FRAUDS, ORDINARY_SAMPLED, ACCOUNTS_SAMPLED = 20_000, 60_000, 5_000
WEEK = 7 * DAY

LEDGER = (
    "transactions_at(%(position)s) t WHERE status <> 'declined' AND occurred_at >= %(since)s AND occurred_at < %(now)s"
)
WEEK_OF = f"floor(extract(epoch FROM occurred_at) / {WEEK})::int"
KNOWN_FRAUD = """
    SELECT * FROM (
        SELECT DISTINCT ON (about) * FROM labels_at(%(position)s) WHERE known_at < %(now)s
        ORDER BY about, known_at DESC, fraud DESC
    ) latest WHERE fraud
"""
FRAUDS = f"""
    SELECT {COLUMNS} FROM {LEDGER} AND id IN (SELECT transaction FROM ({KNOWN_FRAUD}) known)
    ORDER BY occurred_at DESC, id LIMIT {MOST_FRAUDS}
"""
# A fraud that names no transaction says that the account's traffic is not ordinary, and not which of it.
UNTRACED = f"SELECT account FROM ({KNOWN_FRAUD}) known WHERE transaction IS NULL"
ORDINARY = f"""
    SELECT {COLUMNS} FROM {LEDGER}
        AND (hashtext(id) & 1048575) < 1048576 * (%(shares)s::jsonb ->> {WEEK_OF}::text)::float
"""
ACTIVE_ACCOUNTS = f"""
    WITH active AS (SELECT DISTINCT unnest(ARRAY[from_account, to_account]) AS id FROM {LEDGER}),
        own AS (SELECT id FROM accounts_at(%(position)s) WHERE customer IS NOT NULL)
    SELECT id FROM active WHERE id IS NOT NULL AND (id IN (SELECT id FROM own) OR NOT EXISTS (SELECT FROM own))
    ORDER BY hashtext(id), id LIMIT {ACCOUNTS_SAMPLED}
"""


def _training_period(now: datetime, position: int) -> dict[str, Any]:
    """The year up to the latest known fraud."""
    period = {"position": position, "now": now}
    [(latest,)] = sql.execute(f"SELECT max(occurred_at) FROM ({KNOWN_FRAUD}) known", period, prepare=False)
    return period | {"since": (latest or now) - TRAINING_PERIOD}


def reported_frauds(now: datetime, position: int) -> list[Transfer]:
    """Raises TooFewOutcomesError where there are too few to learn from."""
    frauds = [Transfer(*row) for row in sql.execute(FRAUDS, _training_period(now, position), prepare=False)]
    if len(frauds) < LEAST_OF_EACH_LABEL:
        raise TooFewOutcomesError(
            f"{len(frauds):,} transactions were reported as fraud, and a monitoring model needs {LEAST_OF_EACH_LABEL}."
        )
    return frauds


def ordinary_traffic(frauds: Sequence[Transfer], now: datetime, position: int) -> tuple[list[Transfer], float]:
    """A sample of what was not reported, and the share of all traffic that is fraud.

    Each week gives as much of the sample as it gave of the frauds. So the trees cannot learn the date, and weeks whose
    frauds are yet to be reported do not pass for clean.
    """
    period = _training_period(now, position)
    traffic = dict(
        sql.execute(f"SELECT {WEEK_OF}, count(*) FROM {LEDGER} GROUP BY 1", period, prepare=False).fetchall()
    )
    reported = Counter(one.second // WEEK for one in frauds)
    shares = {week: ORDINARY_SAMPLED * count / len(frauds) / traffic[week] for week, count in reported.items()}
    sampled = sql.execute(ORDINARY, period | {"shares": sql.as_json(shares)}, prepare=False).fetchall()
    suspects, known = {account for (account,) in sql.execute(UNTRACED, period, prepare=False)}, {*frauds}
    ordinary = [
        one
        for one in map(Transfer._make, sampled)
        if one not in known and one.from_account not in suspects and one.to_account not in suspects
    ]
    if len(ordinary) < LEAST_OF_EACH_LABEL:
        raise TooFewOutcomesError("The ledger holds next to no ordinary traffic to tell the reported frauds from.")
    # Reports lag, so the four weeks with the most of them come nearest to the truth.
    month = max((range(week - 3, week + 1) for week in reported), key=lambda weeks: sum(reported[one] for one in weeks))
    share = sum(reported[week] for week in month) / sum(traffic.get(week, 0) for week in month)
    return ordinary, min(share, len(frauds) / (len(frauds) + len(ordinary)))


def active_accounts(now: datetime, position: int) -> tuple[list[str], datetime]:
    """A sample of the bank's accounts that were used in the ledger's last 30 days, and when those ended."""
    latest = "SELECT max(occurred_at) FROM transactions_at(%s) WHERE occurred_at < %s"
    [(end,)] = sql.execute(latest, [position, now], prepare=False)
    month = {"position": position, "now": now, "since": end - timedelta(days=PERIOD_DAYS)}
    return [account for (account,) in sql.execute(ACTIVE_ACCOUNTS, month, prepare=False)], end
