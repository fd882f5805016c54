from agents.catalogue.parameters import curve, share
from agents.catalogue.signal import Signal
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class Anomalous(Signal):
    """Several measures are each a little out of the ordinary at once."""

    code = "anomalous"
    title = "Out of the ordinary in several ways"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    runs_last = True

    amount = curve("What the amount adds to the score, by its deviations from the median.", (0, 0), (12, 0.35))
    pace = curve("What the day's payments add, by their multiple of the busiest earlier day.", (0, 0), (3, 0.2))
    payee = curve("What a new payee adds, by that signal's weight.", (0, 0), (0.2, 0.15))
    category = curve("What a risky category adds, by that signal's weight.", (0, 0), (0.3, 0.15))
    volume = curve("What the month's volume adds, by its multiple of the expected activity.", (0, 0), (5, 0.15))
    least_score = share(0.6, "A lower score is no concern.")
    weight = curve("The weight, by the score.", (0.6, 0.1), (1, 0.4))

    def judge(self, card: Scorecard) -> None:
        parts = {
            "amount_z": self.amount,
            "day_count_ratio": self.pace,
            "new_payee": self.payee,
            "category": self.category,
            "times_declared": self.volume,
        }
        score = sum(part(card.signals.get(name, 0)) for name, part in parts.items())
        card.measure(anomaly=score)
        if score >= self.least_score:
            text = f"Amount, pace, payee, category and volume together give an anomaly score of {score:.2f} out of 1."
            card.concern(self.code, self.weight(score), text, card.history)
