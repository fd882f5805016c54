from agents.catalogue.signal import Signal
from agents.evidence.activity import ALERT_TRANSACTION
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day


class ApprovedThenReported(Signal):
    """Fraud was reported on a transaction or an alert whose case had been closed as not suspicious.

    It forces a review.
    """

    code = "approved_then_reported"
    title = "Fraud reported after approval"
    specialist = Specialist.IDENTITY
    next_step = "Read the report of the fraud and the earlier case, and look for other payments like it."

    def judge(self, card: Scorecard) -> None:
        alert, row = card.dossier.alert, card.dossier.transaction
        if alert.is_own and alert.rule == self.code:
            what = f"the payment of {amount_of(row)} on {day(row.occurred_at)}" if row else "an earlier alert"
            text = f"Fraud has been reported on {what}, whose case was closed as not suspicious."
            card.concern(self.code, 0, text, [ALERT_TRANSACTION], [row] if row else [], hard_stop=True)
