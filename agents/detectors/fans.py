"""Transfers from many strangers, or to many."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agents.detectors.activity import (
    Activity,
    by_currency,
    total,
)
from agents.detectors.habits import habit
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier


class Fan(NamedTuple):
    rows: Sequence[Payment]
    counterparties: int


def fan_among(activity: Activity, rows: Sequence[Payment], least: int) -> Fan | None:
    """The rows under review with parties that the baseline does not know, if there are enough such parties."""
    if len(recent := activity.recent(rows)) < least:
        return None
    strangers = {
        party for party in {*map(activity.party, recent)} if party and not activity.dealt_with(party, activity.start)
    }
    strange, parties = [row for row in recent if activity.party(row) in strangers], len(strangers)
    return Fan(strange, parties) if parties >= least else None


def usual_fan(dossier: Dossier, fan: Fan, find: Callable[[Activity], Fan | None]) -> str | None:
    """Words that say why the fan is the customer's way of life, if it is."""
    activity = dossier.activity
    as_busy = len(activity.baseline(activity.rows)) >= len(fan.rows) * activity.explanations.habit_scale
    if dossier.is_busy and dossier.within_profile and as_busy:
        return "and the account was as busy before"
    return habit(dossier, fan.rows, lambda period: found.rows if (found := find(period)) else [])


def largest_sum(activity: Activity, rows: Sequence[Payment]) -> float:
    """The largest total in one currency, in dollars' worth."""
    return max((sum(map(activity.dollars, group)) for group in by_currency(rows).values()), default=0)


def part_of(activity: Activity, part: Sequence[Payment], whole: Sequence[Payment]) -> float:
    if len({row.currency for row in (*part, *whole)}) == 1:
        return float(total(part) / (total(whole) or 1))
    of_part, of_whole = largest_sum(activity, part), largest_sum(activity, whole)
    # Between sums of unknown scale, only the timing can tell.
    return float(bool(part)) if math.inf in (of_part, of_whole) else of_part / (of_whole or 1)
