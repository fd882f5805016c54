from agents.catalogue.parameters import count, curve
from agents.catalogue.signal import Likeness, Signal
from agents.signals.pattern.card_testing import CardTesting
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class Declines(Signal):
    """Several of the attempts in a burst of card testing were declined."""

    code = "declines"
    title = "Declined card attempts"
    specialist = Specialist.PATTERN
    next_step = CardTesting.next_step
    likeness = Likeness.BURST

    least = count(2, "Fewer declines are no concern.")
    weight = curve("The weight, by the number of declines.", (2, 0.3), (6, 0.55))

    def judge(self, card: Scorecard) -> None:
        burst = card.dossier.once(card.dossier.signal(CardTesting).find)
        if burst and len(declined := burst.declined) >= self.least and not burst.is_retry:
            text = f"{len(declined)} of the {len(burst.probes)} card attempts in the burst were declined."
            card.concern(self.code, self.weight(len(declined)), text, card.history, declined)
