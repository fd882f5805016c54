from agents.catalogue.parameters import share
from agents.catalogue.signal import Likeness, Signal
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class ImpossibleTravel(Signal):
    """The sender of the alert says that nobody could have travelled there since the account was last used."""

    code = "impossible_travel"
    title = "Impossible travel"
    specialist = Specialist.IDENTITY
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = (Reader.read_identifiers,)
    likeness = Likeness.PLACE

    weight = share(0.6, "Its weight.")
    on_own_device = share(0.35, "Its weight on the customer's own device.")
    on_own_proxy = share(0.12, "Its weight on their own device behind a proxy, which moves its user in a second.")

    def judge(self, card: Scorecard) -> None:
        alert = card.dossier.alert
        if alert.impossible_travel:
            weight = self.weight
            if card.dossier.is_settled("device", alert.device):
                weight = self.on_own_proxy if alert.proxy else self.on_own_device
            card.concern(self.code, weight, "The alert says that nobody could have travelled here since the last use.")
