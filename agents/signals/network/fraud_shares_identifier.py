from agents.catalogue.parameters import curve
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.neighbours import judge_nearness, read_nearby_fraud
from agents.evidence.outcomes import NEARBY_FRAUD
from agents.signals.network.ring import Ring
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class FraudSharesIdentifier(Signal):
    """Another account of the customer's, or one that shares their details, was in a confirmed fraud."""

    code = "fraud_shares_identifier"
    title = "Details shared with known fraud"
    specialist = Specialist.NETWORK
    next_step = Ring.next_step
    needs = (read_nearby_fraud,)
    likeness = Likeness.NEAR_FRAUD

    weight = curve("The weight at the closest tie, by the number of such accounts.", (1, 0.75), (3, 0.94))

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if dossier.rows(NEARBY_FRAUD):
            ties = {row.id: member.tie for member in dossier.once(dossier.signal(Ring).find) for row in member.rows}
            judge_nearness(
                card, self.code, ties | dict.fromkeys(dossier.accounts, 1), self.weight, "share an identifier with it"
            )
