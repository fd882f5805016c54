from agents.catalogue.parameters import share, words
from agents.catalogue.signal import Likeness, Signal
from agents.detectors import names
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed


class GraveKycFlag(Signal):
    """The customer carries a flag under which no account should be in ordinary use. It forces a review."""

    code = "grave_kyc_flag"
    title = "Grave KYC flag"
    specialist = Specialist.IDENTITY
    next_step = "Find out who set the flag and why, and whether the account should be in use at all."
    likeness = Likeness.KYC

    grave_words = words(
        "terror, tf, frozen, freeze, blocked, deceased, dead, death, mule, fraud, launder, traffick, proliferation, "
        "law enforcement, subpoena, 314, criminal, convict, identity theft, stolen, watchlist, blacklist",
        "A flag with a word that starts with one of these is grave.",
    )
    weight = share(0.7, "Its weight.")

    def among(self, flags: list[str]) -> list[str]:
        return [flag for flag in flags if names.holds(flag, self.grave_words, whole=False)]

    def judge(self, card: Scorecard) -> None:
        if flags := self.among(card.dossier.profile.flags):
            text = f"The customer carries the flag {listed([f'“{flag}”' for flag in flags])}."
            card.concern(self.code, self.weight, text, [PROFILE], hard_stop=True)
