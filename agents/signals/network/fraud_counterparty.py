from agents.catalogue.parameters import curve
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.neighbours import judge_nearness, read_nearby_fraud
from agents.evidence.outcomes import NEARBY_FRAUD
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class FraudCounterparty(Signal):
    """Somebody with whom the customer lately exchanged transfers was in a confirmed fraud."""

    code = "fraud_counterparty"
    title = "Dealings with known fraud"
    specialist = Specialist.NETWORK
    next_step = "Read the earlier fraud outcomes, and see whether this payment follows the same course."
    needs = (read_nearby_fraud,)
    likeness = Likeness.NEAR_FRAUD

    weight = curve("The weight, by the number of such accounts.", (1, 0.4), (3, 0.5))

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if not (frauds := dossier.rows(NEARBY_FRAUD)):
            return
        # What was done to a victim is not held against them again.
        suffered = {
            row.counterparty
            for row in frauds
            if row.account in activity.accounts and row.role in ("victim", "unwitting")
        }
        parties = (
            {activity.counterparty(row) or "" for row in activity.recent(activity.rows)}
            - suffered
            - {*activity.accounts}
        )
        judge_nearness(card, self.code, dict.fromkeys(parties, 1), self.weight, "dealt with it lately")
