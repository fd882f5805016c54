from agents.catalogue.parameters import share
from agents.catalogue.signal import Likeness, Signal
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class KycStatus(Signal):
    """The customer has not passed the checks of their identity."""

    code = "kyc_status"
    title = "KYC not passed"
    specialist = Specialist.IDENTITY
    next_step = "Complete the KYC checks, and resolve what they flagged."
    likeness = Likeness.KYC

    failed = share(0.6, "Its weight where the checks failed.")
    unverified = share(0.35, "Its weight where they were not made.")
    pending = share(0.18, "Its weight while they are being made.")

    def judge(self, card: Scorecard) -> None:
        status = card.dossier.profile.kyc_status or ""
        if weight := {"failed": self.failed, "unverified": self.unverified, "pending": self.pending}.get(status):
            card.concern(self.code, weight, f"The customer's KYC status is {status}.", [PROFILE])
