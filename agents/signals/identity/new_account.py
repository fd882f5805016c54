from agents.catalogue.parameters import curve, days
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import DAY, before
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class NewAccount(Signal):
    """The account was opened lately, by a customer who had no other."""

    code = "new_account"
    title = "New account"
    specialist = Specialist.IDENTITY
    next_step = "Complete the KYC checks, and resolve what they flagged."
    likeness = Likeness.KYC

    weight = curve(
        "The weight, by the share that has passed of the days for which an account is new.", (0.2, 0.18), (1, 0.1)
    )
    earlier_activity = days(7, "Activity this long before the opening shows an old customer.")

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if (opened := dossier.profile.opened_at) is None or opened > dossier.raised_at:
            return
        age, new_for = dossier.raised_at - opened, dossier.policy.detection.new_account_days
        card.measure(account_days=age / DAY)
        if age.days < new_for and not before(card.activity.rows, opened - self.earlier_activity):
            card.concern(
                self.code,
                self.weight(age.days / new_for),
                f"The account was opened {duration(age)} before the alert.",
                [PROFILE],
            )
