from agents.catalogue.parameters import count, dollars, share
from agents.catalogue.signal import Signal
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class RoundAmounts(Signal):
    """Most large transfers are round sums, as invoices seldom are."""

    code = "round_amounts"
    title = "Round sums"
    specialist = Specialist.PATTERN
    next_step = "Ask who the counterparties are and what the payments were for, and see invoices or contracts."

    least = dollars(1_000, "A smaller transfer does not count.")
    unit = count(500, "A round sum is a multiple of this.")
    transfers = count(3, "Fewer round sums are no concern.")
    most = share(0.5, "More than this share of the large transfers must be round.")
    weight = share(0.08, "Its weight.")

    def judge(self, card: Scorecard) -> None:
        activity = card.activity
        transfers = [row for row in (*activity.unusual_in, *activity.unusual_out) if activity.at_least(row, self.least)]
        rounded = [row for row in transfers if row.amount and not row.amount % self.unit]
        if len(rounded) >= self.transfers and len(rounded) > self.most * len(transfers):
            text = (
                f"{len(rounded)} of {plural(len(transfers), 'large transfer')} were round sums, as invoices seldom are."
            )
            card.concern(self.code, self.weight, text, card.history, rounded)
