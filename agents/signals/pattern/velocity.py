from agents.catalogue.parameters import count, curve, days, multiple
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import DAY, before, busiest, leading_up, since
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist

HOUR = DAY / 24


class Velocity(Signal):
    """Far more payments in 24 hours than on the account's busiest earlier day."""

    code = "velocity"
    title = "Many payments in a day"
    specialist = Specialist.PATTERN
    fact = "burst"
    next_step = "Ask the cardholder whether they know these merchants, and whether they still have the card."
    likeness = Likeness.BURST

    least_payments = count(5, "Fewer payments in the day, or before it, are no burst.")
    lead_up = days(2, "These last days are no part of the history.")
    least_multiple = multiple(2, "The day must have this multiple of the busiest earlier day's payments.")
    weight = curve("The weight, by that multiple.", (2, 0.12), (5, 0.3))

    def judge(self, card: Scorecard) -> None:
        dossier, debits = card.dossier, card.activity.debits
        today = leading_up(debits, dossier.focus, DAY)
        card.measure(hour_count=len(since(today, dossier.focus - HOUR)), day_count=len(today))
        earlier = before(debits, dossier.focus - self.lead_up)
        if min(len(today), len(earlier)) < self.least_payments:
            return
        record = len(busiest(earlier, DAY))
        card.measure(day_count_ratio=len(today) / record)
        if len(today) >= self.least_multiple * record:
            text = f"{len(today)} payments in 24 hours came to {sums(today)}; the busiest earlier day had {record}."
            card.concern(self.code, self.weight(len(today) / record), text, card.history, today)
