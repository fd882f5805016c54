from agents.catalogue.parameters import curve
from agents.catalogue.signal import Signal
from agents.detectors.neighbours import judge_nearness, read_nearby_fraud
from agents.detectors.trails import trail_rows
from agents.evidence.outcomes import NEARBY_FRAUD
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class FraudOnTrail(Signal):
    """An account that the customer's money passed through, a step or more away, was in a confirmed fraud."""

    code = "fraud_on_trail"
    title = "Known fraud on the money's trail"
    specialist = Specialist.NETWORK
    next_step = "Find out who owns the accounts that the money passed through, and whether they are connected."
    needs = (read_nearby_fraud,)

    weight = curve("The weight, by the number of such accounts.", (1, 0.3), (3, 0.38))

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if dossier.rows(NEARBY_FRAUD):
            on_trail = {account or "" for row in trail_rows(dossier) for account in (row.from_account, row.to_account)}
            nearer = {*activity.accounts, *map(activity.counterparty, activity.recent(activity.rows))}
            judge_nearness(
                card, self.code, dict.fromkeys(on_trail - nearer, 1), self.weight, "lie on the trail of its money"
            )
