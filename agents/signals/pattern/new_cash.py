from agents.catalogue.parameters import count, dollars, share
from agents.catalogue.signal import Likeness, Signal
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class NewCash(Signal):
    """Cash that falls short of structuring is still worth a question on an account that never took any."""

    code = "new_cash"
    title = "Cash on an account that took none"
    specialist = Specialist.PATTERN
    fact = "cash"
    next_step = "Ask where the cash came from, and why it came in parts. Do not mention the reporting threshold."
    likeness = Likeness.CASH

    least = dollars(2_000, "A smaller deposit does not count.")
    deposits = count(2, "Fewer deposits are no concern.")
    weight = share(0.33, "Its weight.")

    def judge(self, card: Scorecard) -> None:
        activity = card.activity
        cash = [row for row in activity.cash_in if activity.at_least(row, self.least)]
        if len(cash) >= self.deposits and not activity.baseline(cash) and activity.baseline(activity.rows):
            text = (
                f"{plural(len(cash), 'cash deposit')} came to {sums(cash)}, "
                "on an account that had taken none of that size."
            )
            card.concern(self.code, self.weight, text, card.history, cash)
