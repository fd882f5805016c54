"""Structuring: cash broken up so that no single transaction is reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from agents.detectors.activity import DAY, Activity, busiest, by_currency, since, total, when
from agents.evidence.activity import Movement

JUST_UNDER = Decimal("0.8")
SIZEABLE = Decimal("0.15")


@dataclass(frozen=True)
class Structuring:
    rows: Sequence[Movement]
    deposits: bool  # or else withdrawals
    threshold: Decimal
    just_under: int  # how many lie between 80% of the threshold and the threshold itself


def find_structuring(activity: Activity) -> list[Structuring]:
    """At most one finding for each direction and currency, over all of the customer's accounts."""
    found = []
    for deposits, rows in ((True, activity.credits), (False, activity.debits)):
        for currency, cash in by_currency(row for row in rows if row.channel == "cash").items():
            if threshold := activity.settings.cash_thresholds.get(currency):
                pieces = [row for row in cash if threshold * SIZEABLE <= row.amount <= threshold]
                if structured := _structured(activity, pieces, threshold):
                    just_under = sum(row.amount >= threshold * JUST_UNDER for row in structured)
                    found.append(Structuring(structured, deposits, threshold, just_under))
    return found


def _structured(activity: Activity, pieces: list[Movement], threshold: Decimal) -> list[Movement]:
    recent = activity.recent(pieces)
    near = [row for row in pieces if row.amount >= threshold * JUST_UNDER]
    marked: set[Movement] = set()
    # Sums just under the threshold tell even when they are weeks apart.
    if activity.recent(near) and (len(near) >= 3 or len(busiest(near, 7 * DAY)) == 2):
        marked.update(near)
    # Smaller sums tell when together they pass it quickly.
    for window, times, least in ((DAY, 1, 2), (7 * DAY, 1, 3), (timedelta(days=30), 2, 4)):
        for index, row in enumerate(recent):
            group = since(recent[: index + 1], row.occurred_at - window)
            if len(group) >= least and total(group) > threshold * times:
                marked.update(group)
    return sorted(marked, key=lambda row: (when(row), row.id))


def is_cash_trade(activity: Activity, structuring: Structuring) -> bool:
    """Whether the cash looks like takings: months of it at this level, in sums that do not hug the threshold."""
    currency, threshold = structuring.rows[0].currency, structuring.threshold

    def cash_of(period: Activity) -> list[Movement]:
        rows = period.credits if structuring.deposits else period.debits
        return [row for row in period.recent(rows) if row.channel == "cash" and row.currency == currency]

    now, earlier = cash_of(activity), [cash_of(period) for period in activity.earlier_periods()]
    # Someone who also goes over the threshold is not avoiding the report.
    reported = sum(row.amount > threshold for row in now)
    if reported >= max(2, len(now) / 5):
        return True
    alike = [rows for rows in earlier if total(rows) * Decimal("1.7") >= total(now)]
    if len(alike) < min(2, max(1, len(earlier) - 1)):
        return False

    def hugging(rows: list[Movement]) -> float:
        return sum(threshold * Decimal("0.88") <= row.amount <= threshold for row in rows) / max(len(rows), 1)

    baseline = [row for rows in earlier for row in rows]
    if reported:
        return True
    changed = hugging(now) > hugging(baseline) + 0.45 and hugging(now) * len(now) >= 3
    return not changed and hugging([*baseline, *now]) < 0.6
