from agents.catalogue.parameters import alert_size, alert_weight, curve, dollars
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.signals.pattern.card_testing import CardTesting
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class CashOut(MonitoredSignal):
    """Larger attempts at unfamiliar merchants followed a burst of card testing."""

    code = "cash_out"
    title = "Purchases after card testing"
    specialist = Specialist.PATTERN
    next_step = CardTesting.next_step
    likeness = Likeness.BURST

    alert_weight = alert_weight(0.4)
    alert_size = alert_size(1_000)
    sizeable = dollars(250, "Monitoring looks for a burst before each card attempt of this sum or more.")
    weight = curve("The weight, by the number of probes.", (2, 0.2), (3, 0.42))

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.row.channel == "card" and new.dollars >= self.sizeable

    def judge(self, card: Scorecard) -> None:
        burst = card.dossier.once(card.dossier.signal(CardTesting).find)
        if burst and (rows := burst.cash_outs):
            text = (
                f"{plural(len(rows), 'larger attempt')} at unfamiliar merchants followed the burst, for {sums(rows)}."
            )
            card.concern(self.code, self.weight(len(burst.probes)), text, card.history, rows)
