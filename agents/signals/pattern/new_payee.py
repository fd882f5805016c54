from agents.catalogue.parameters import count, curve, dollars, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import before
from agents.detectors.parties import name_on
from agents.signals.pattern.unusual_amount import UnusualAmount
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class NewPayee(Signal):
    """The payment goes to somebody whom the customer has not paid before."""

    code = "new_payee"
    title = "First payment to a payee"
    specialist = Specialist.PATTERN
    fact = "strangers"
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = UnusualAmount.needs
    likeness = Likeness.STRANGERS

    least = dollars(100, "A smaller payment does not count.")
    least_history = count(5, "Earlier payments without which every payee is new.")
    weight = curve("The weight, by the sum in dollars' worth.", (100, 0.04), (500, 0.16), (3_000, 0.22))
    by_card = share(0.6, "What is left for a card payment.")

    def judge(self, card: Scorecard) -> None:
        dossier, amounts = card.dossier, card.dossier.signal(UnusualAmount)
        judged = dossier.once(amounts.find)
        if judged is None or not judged.outgoing or judged.same_party or not card.activity.party(row := judged.row):
            return
        if card.activity.at_least(row, self.least) and len(judged.earlier) >= self.least_history:
            weight = self.weight(card.activity.dollars(row)) * (self.by_card if row.channel == "card" else 1)
            weight *= amounts.left_after_explanations(card, row)
            again = any(
                card.activity.party(one) == card.activity.party(row)
                for one in before(card.activity.debits, row.occurred_at)[len(judged.earlier) :]
            )
            name = name_on(dossier, row)
            text = (
                f"{name} was first paid in the last {duration(amounts.episode)}."
                if again
                else f"First payment to {name}."
            )
            card.concern(self.code, weight, text, card.history, [row])
