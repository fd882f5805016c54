from agents.catalogue.parameters import curve, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import total
from agents.detectors.parties import left_on_average
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import money


class AboveProfile(Signal):
    """A month's volume is far above the activity that the customer said to expect."""

    code = "above_profile"
    title = "Above the expected activity"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Ask for proof of income or turnover, and update the expected activity if it holds."
    likeness = Likeness.VOLUME

    weight = curve("The weight, by the multiple of the policy's limit for volume.", (1, 0.15), (2, 0.35), (5, 0.55))
    rest_share = share(0.7, "One payment makes the excess where the rest stays under this share of that limit.")
    one_payment = share(0.4, "What is left then: a car or an inheritance is judged as a payment, not as a month.")

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        times, declared = dossier.times_declared, dossier.profile.expected_monthly_volume
        card.measure(times_declared=times)
        if times is None or declared is None or dossier.within_profile:
            return
        rows, limit = dossier.month_of_activity, dossier.policy.detection.profile_multiple
        weight = self.weight(times / limit) * left_on_average(card, rows)
        if (total(rows) - max(row.amount for row in rows)) / declared < limit * self.rest_share:
            weight *= self.one_payment
        occupation = f" (occupation: {dossier.profile.occupation})" if dossier.profile.occupation else ""
        text = (
            f"{sums(rows)} moved in 30 days, "
            f"{times:,.1f} times the expected {money(declared, rows[0].currency)} a month{occupation}."
        )
        card.concern(self.code, weight, text, [*card.history, PROFILE], rows)
