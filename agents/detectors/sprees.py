"""A spree: several sizeable payments to strangers in a few days, as when an account is drained."""

from collections.abc import Sequence
from datetime import datetime
from statistics import median

from agents.detectors.activity import DAY, Activity, before, busiest, by_currency, leading_up, total
from agents.evidence.activity import Movement

WEEK = 7 * DAY
SIZEABLE_DOLLARS, LEAST_DOLLARS = 250, 1000


def find_spree(activity: Activity, until: datetime) -> Sequence[Movement]:
    """The spree in the week up to that time, if there is one."""
    week = leading_up(activity.debits, until, WEEK)
    if len(sizeable := [row for row in week if activity.at_least(row, SIZEABLE_DOLLARS)]) < 2:
        return []
    earlier = before(activity.debits, until - WEEK)
    known = {row.to_account for row in earlier}
    rows = max(by_currency(row for row in sizeable if row.to_account not in known).values(), key=len, default=[])
    if len(rows) < 2 or (activity.size(total(rows), rows[0].currency) or 0) < LEAST_DOLLARS:
        return []
    # Someone who often pays strangers this much, as a trader does, is on no spree.
    typical = median(row.amount for row in rows)
    like_these = {row.to_account for row in earlier if row.currency == rows[0].currency and 2 * row.amount >= typical}
    return rows if len(like_these) < 4 else []


def find_any_spree(activity: Activity) -> Sequence[Movement]:
    """The likeliest spree of the period under review. With no baseline everyone is a stranger, so there is none."""
    if not (known := {row.to_account for row in activity.baseline(activity.debits)}):
        return []
    recent = activity.recent(activity.debits)
    rows = [row for row in recent if row.to_account not in known and activity.at_least(row, SIZEABLE_DOLLARS)]
    return find_spree(activity, busiest(rows, WEEK)[-1].occurred_at) if rows else []
