from agents.catalogue.parameters import count, curve, multiple
from agents.catalogue.signal import Signal
from agents.evidence.precedents import PRECEDENTS, Neighbour
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class PrecedentFraud(Signal):
    """The most similar cases whose outcome was known at the time ended as fraud."""

    code = "precedent_fraud"
    title = "Similar cases were fraud"
    specialist = Specialist.PRECEDENT
    next_step = "Open the most similar cases, and see what told fraud from the rest."
    explanations = {"precedent_clean": "Similar cases were legitimate"}

    close = multiple(0.45, "A case further off than this, in the measures of behaviour, is not similar.")
    least = count(3, "With fewer similar cases the specialist has no data.")
    weight = curve("The weight, by the share of fraud among them.", (0, 0), (0.3, 0.12), (1, 0.7))
    doubt = count(2, "The weight shrinks as if this many more cases had been legitimate.")

    def find(self, dossier: Dossier) -> list[Neighbour]:
        close = [row for row in dossier.rows(PRECEDENTS) if row.distance <= self.close]
        return close if len(close) >= self.least else []

    def judge(self, card: Scorecard) -> None:
        if not (close := self.find(card.dossier)):
            return
        frauds = sum(row.fraud for row in close)
        card.measure(
            precedents=len(close), precedent_fraud_share=frauds / len(close), precedent_distance=close[0].distance
        )
        text = f"Of the {plural(len(close), 'closest case')} with a known outcome, {frauds or 'none'} ended as fraud."
        if frauds:
            weight = self.weight(frauds / len(close)) * len(close) / (len(close) + self.doubt)
            card.concern(self.code, weight, text, [PRECEDENTS], close)
        else:
            card.clear("precedent_clean", text, [PRECEDENTS], close)
