from agents.catalogue.signal import Signal
from agents.evidence.activity import ALERT_TRANSACTION
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class UnknownTransaction(Signal):
    """The alert names a transaction that the ledger lacks, or that is another customer's. It cannot be judged."""

    code = "unknown_transaction"
    title = "The named transaction is missing"
    specialist = Specialist.PATTERN
    next_step = "Get the transaction from whoever sent the alert, then re-run the analysis."

    enabled = True  # What was not looked at is not clean, whatever the policy.

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if dossier.alert.transaction and dossier.transaction is None:
            problem = (
                "is not on this customer's accounts"
                if dossier.rows(ALERT_TRANSACTION)
                else "the ledger lacked at the time of the alert"
            )
            text = f"The alert names transaction {dossier.alert.transaction}, which {problem}."
            card.concern(self.code, 0, text, [ALERT_TRANSACTION], hard_stop=True)
