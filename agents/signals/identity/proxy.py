from agents.catalogue.parameters import share
from agents.catalogue.signal import Likeness, Signal
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class Proxy(Signal):
    """The sender of the alert says that the connection came through a proxy."""

    code = "proxy"
    title = "Connection through a proxy"
    specialist = Specialist.IDENTITY
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = (Reader.read_identifiers,)
    likeness = Likeness.PLACE

    weight = share(0.3, "Its weight.")
    on_own_device = share(0.06, "Its weight on the customer's own device.")

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if dossier.alert.proxy and dossier.is_settled("device", dossier.alert.device):
            card.concern(
                self.code, self.on_own_device, "The connection came through a proxy, from the customer's own device."
            )
        elif dossier.alert.proxy:
            card.concern(self.code, self.weight, "The connection came through a proxy.")
