import math

from agents.catalogue.parameters import dollars
from agents.catalogue.signal import Signal
from agents.evidence.activity import Payment
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import money


class OverLimit(Signal):
    """A transaction that the alert is about is over the policy's limit for automatic approval."""

    code = "over_limit"
    title = "Over the approval limit"
    specialist = Specialist.PATTERN
    next_step = "Confirm the source of the funds and the purpose of a payment this large."

    other_currencies = dollars(250_000, "The limit in a currency that has none of its own, by its recorded rate.")

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        limits = dossier.policy.hard_stops.approval_limits

        def is_over(row: Payment) -> bool:
            if row.currency in limits:
                return row.amount > limits[row.currency]
            return self.other_currencies < card.activity.dollars(row) < math.inf

        if over := [row for row in dossier.in_question if is_over(row)]:
            row = over[-1]
            limit = (
                money(limits[row.currency], row.currency)
                if row.currency in limits
                else f"${self.other_currencies:,.0f}'s worth"
            )
            text = f"{amount_of(row)} is over the limit of {limit} for automatic approval."
            card.concern(self.code, 0, text, card.history, over, hard_stop=True)
