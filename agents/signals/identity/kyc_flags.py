from agents.catalogue.parameters import curve, share, words
from agents.catalogue.signal import Likeness, Signal
from agents.detectors import names
from agents.evidence.identity import PROFILE
from agents.signals.identity.grave_kyc_flag import GraveKycFlag
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed


class KycFlags(Signal):
    """The customer carries other KYC flags. One that the policy does not know is not taken to be harmless."""

    code = "kyc_flags"
    title = "KYC flags"
    specialist = Specialist.IDENTITY
    next_step = "Complete the KYC checks, and resolve what they flagged."
    likeness = Likeness.KYC

    mild_words = words(
        "pep, politically exposed, cash intensive, non resident, foreign, student, minor, senior, vip, "
        "employee, staff, "
        "thin file, new customer, address, expir, renewal, review due, high net worth",
        "A flag with a word that starts with one of these only describes the customer.",
    )
    weight = curve("The weight of such flags, by their number.", (1, 0.2), (3, 0.55))
    unknown = share(0.35, "The least weight where a flag is neither mild nor grave.")

    def judge(self, card: Scorecard) -> None:
        dossier, flags = card.dossier, card.dossier.profile.flags
        told = {*dossier.policy.hard_stops.sanctions_among(flags), *dossier.signal(GraveKycFlag).among(flags)}
        if others := [flag for flag in flags if flag not in told]:
            weight = self.weight(len(others))
            if not all(names.holds(flag, self.mild_words, whole=False) for flag in others):
                weight = max(weight, self.unknown)
            text = (
                f"The customer carries the KYC flag{'s' if len(others) > 1 else ''} "
                f"{listed([f'“{flag}”' for flag in others])}."
            )
            card.concern(self.code, weight, text, [PROFILE])
