from agents.catalogue.signal import Signal
from agents.evidence.activity import BUSY_PERIOD
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class TooManyRows(Signal):
    """More transactions are in question than the policy lets one case read, so some were not looked at."""

    code = "too_many_rows"
    title = "Too many transactions to read"
    specialist = Specialist.PATTERN
    next_step = "Look through the smaller transactions, which were not read."

    enabled = True  # What was not looked at is not clean, whatever the policy.

    def judge(self, card: Scorecard) -> None:
        most = card.dossier.policy.detection.most_rows
        if len(card.dossier.rows(BUSY_PERIOD)) > most:
            text = (
                f"More than {most:,} transactions are in question. Only the cash, the largest and the latest were read."
            )
            card.concern(self.code, 0, text, [BUSY_PERIOD], hard_stop=True)
