from agents.catalogue.parameters import share
from agents.catalogue.signal import Signal
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed


class SanctionsFlag(Signal):
    """The customer carries a KYC flag that holds one of the policy's sanctions words. It forces a review."""

    code = "sanctions_flag"
    title = "Sanctions flag"
    specialist = Specialist.IDENTITY
    next_step = "Check the name, birth date and address against the sanctions entry. If it is them, block and report."

    weight = share(0.9, "Its weight.")

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if flags := dossier.policy.hard_stops.sanctions_among(dossier.profile.flags):
            text = f"The customer carries the sanctions flag {listed([f'“{flag}”' for flag in flags])}."
            card.concern(self.code, self.weight, text, [PROFILE], hard_stop=True)
