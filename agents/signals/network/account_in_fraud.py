from agents.catalogue.parameters import curve, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import DAY
from agents.detectors.outcomes import guilt, held_against, read_outcomes
from agents.evidence.outcomes import PARTY_OUTCOMES
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, plural


class AccountInFraud(Signal):
    """The account was in a confirmed fraud. One in which the customer was found to be the victim does not count."""

    code = "account_in_fraud"
    title = "Earlier fraud on the account"
    specialist = Specialist.NETWORK
    next_step = "Read the earlier fraud outcomes, and see whether this payment follows the same course."
    needs = (read_outcomes,)
    likeness = Likeness.OWN_FRAUD

    as_subject = share(0.6, "Its weight where the account itself was found fraudulent.")
    weight = curve("Otherwise, by the days since the latest: a stolen card is replaced.", (7, 0.4), (45, 0.08))

    def judge(self, card: Scorecard) -> None:
        dossier, account = card.dossier, card.dossier.alert.account
        if frauds := held_against(dossier, dossier.rows(PARTY_OUTCOMES), account):
            is_subject = any(guilt(dossier, row, account) == 1 for row in frauds)
            weight = self.as_subject if is_subject else self.weight((dossier.until - frauds[0].known_at) / DAY)
            text = (
                f"The account was in {plural(len(frauds), 'confirmed fraud')}, "
                f"the latest known on {day(frauds[0].known_at)}."
            )
            card.concern(self.code, weight, text, [PARTY_OUTCOMES], frauds)
