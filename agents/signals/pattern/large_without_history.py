from agents.catalogue.parameters import curve, dollars, share
from agents.catalogue.signal import Likeness, Signal
from agents.signals.pattern.unusual_amount import UnusualAmount
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist


class LargeWithoutHistory(Signal):
    """A large payment on an account with too little history to say what is usual for it."""

    code = "large_without_history"
    title = "Large payment with no history"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Confirm the source of the funds and the purpose of a payment this large."
    likeness = Likeness.SIZE

    least = dollars(2_000, "A smaller payment is not large.")
    weight = curve("The weight, by the sum in dollars' worth.", (2_000, 0.15), (10_000, 0.32), (100_000, 0.5))
    incoming = share(0.9, "What is left for money that arrives.")

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        judged = dossier.once(dossier.signal(UnusualAmount).find)
        if judged is None or judged.peers or judged.like_it:
            return
        size = card.activity.size(judged.row.amount, judged.row.currency) or 0
        expected = dossier.times_declared is not None and 0 < dossier.times_declared <= 1
        if size >= self.least and not expected:
            text = f"{amount_of(judged.row)} is large, and the account has too little history to compare it with."
            card.concern(
                self.code,
                self.weight(size) * (1 if judged.outgoing else self.incoming),
                text,
                card.history,
                [judged.row],
            )
