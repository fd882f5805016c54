from agents.catalogue.parameters import share
from agents.catalogue.signal import Likeness, Signal
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class Emulator(Signal):
    """The sender of the alert says that the device is an emulator."""

    code = "emulator"
    title = "Emulated device"
    specialist = Specialist.IDENTITY
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    likeness = Likeness.PLACE

    weight = share(0.55, "Its weight.")

    def judge(self, card: Scorecard) -> None:
        if card.dossier.alert.emulator:
            card.concern(self.code, self.weight, "The alert says that the device is an emulator.")
