from datetime import timedelta
from itertools import pairwise

from agents.catalogue.parameters import days, dollars, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import since
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, duration


class Dormant(Signal):
    """An account that had long been idle has begun to move money."""

    code = "dormant"
    title = "A dormant account wakes"
    specialist = Specialist.PATTERN
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    likeness = Likeness.STRANGERS

    idle = days(60, "An account is dormant after this long without activity.")
    least = dollars(500, "One of the payments since must be this large.")
    weight = share(0.25, "Its weight.")

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        recent, earlier = activity.recent(activity.rows), activity.baseline(activity.rows)
        if not recent or dossier.is_busy:
            return
        slept_throughout = not earlier and dossier.known_since == dossier.horizon
        times = [row.occurred_at for row in (*earlier[-1:], *recent)]
        gaps = pairwise([dossier.horizon, *times] if slept_throughout else times)
        gap, woke = max(((end - start, end) for start, end in gaps), default=(timedelta(), dossier.raised_at))
        card.measure(quiet_days=gap.days)
        if gap >= self.idle and any(activity.at_least(row, self.least) for row in since(recent, woke)):
            woken, over = since(recent, woke), "over " if slept_throughout else ""
            text = (
                f"The account was idle for {over}{duration(gap)} until {day(woke)}, and has since moved {sums(woken)}."
            )
            card.concern(self.code, self.weight, text, [*card.history, PROFILE], woken)
