import math

from agents.catalogue.parameters import count, multiple, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import (
    by_currency,
)
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist


class UnknownSize(Signal):
    """A sum in a currency with no cash threshold, approval limit or recorded rate may be of any size.

    Only the customer's own earlier sums in that currency can show that it is ordinary.
    """

    code = "unknown_size"
    title = "A sum whose size cannot be judged"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Record a rate for the currency, then re-run the analysis."
    likeness = Likeness.SIZE

    weight = share(0.35, "Its weight. It forces a review where the customer otherwise deals in known currencies.")
    least_history = count(3, "Sums in that currency, from before the period under review, that show what is ordinary.")
    ordinary_multiple = multiple(1.5, "A sum up to this multiple of the largest of those is ordinary.")

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        limits = dossier.policy.hard_stops.approval_limits
        unknown = [
            row for row in dossier.in_question if activity.dollars(row) == math.inf and row.currency not in limits
        ]
        if not unknown:
            return
        earlier = by_currency(activity.baseline(activity.moved))
        ordinary = {
            currency: float(max(row.amount for row in rows)) * self.ordinary_multiple
            for currency, rows in earlier.items()
            if len(rows) >= self.least_history
        }
        if rows := [row for row in activity.recent(unknown) or unknown if row.amount > ordinary.get(row.currency, 0)]:
            text = (
                f"The size of {sums(rows)} cannot be judged: the policy has no threshold for it, "
                "and no rate is recorded."
            )
            is_foreign = any(activity.dollars(row) < math.inf for row in activity.rows)
            card.concern(self.code, self.weight, text, card.history, rows, hard_stop=is_foreign)
