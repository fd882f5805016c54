from agents.catalogue.parameters import share
from agents.catalogue.signal import Likeness, Signal
from agents.evidence.identity import IDENTIFIERS
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, plural


class NewDevice(Signal):
    """The alert's device is new to a customer who had used others."""

    code = "new_device"
    title = "New device"
    specialist = Specialist.IDENTITY
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = (Reader.read_identifiers,)
    explanations = {"known_device": "A device long in use"}
    likeness = Likeness.ACCESS

    weight = share(0.22, "Its weight.")
    on_known_network = share(0.08, "Its weight on a network that the customer has used before.")

    def judge(self, card: Scorecard) -> None:
        dossier, alert = card.dossier, card.dossier.alert
        if alert.device is None:
            return
        settled = [
            row for row in dossier.rows(IDENTIFIERS) if row.kind == "device" and dossier.is_settled("device", row.value)
        ]
        text = f"The device is new to a customer who had used {plural(len(settled), 'other')}"
        if known := next((row for row in settled if row.value == alert.device), None):
            card.clear(
                "known_device",
                f"The customer has used this device since {day(known.first_seen)}.",
                [IDENTIFIERS],
                [known],
            )
        elif settled and dossier.is_settled("ip", alert.ip):
            text += ", but it is on a network that they have used before."
            card.concern(self.code, self.on_known_network, text, [IDENTIFIERS], settled)
        elif settled:
            card.concern(self.code, self.weight, f"{text}.", [IDENTIFIERS], settled)
