from collections.abc import Sequence

from agents.catalogue.parameters import curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import before, between, span, total
from agents.detectors.parties import left_after_excuse, left_on_average, means, name_on
from agents.evidence.activity import Payment
from agents.evidence.identity import RELATIONS
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.signals.pattern.hard_to_follow import is_untraceable
from agents.specialists.scorecard import Scorecard, amount_of, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class MisdirectedPayment(MonitoredSignal):
    """A large payment from a stranger was meant for another name, or is far beyond the account and leaves at once."""

    code = "misdirected_payment"
    title = "A stranger's large payment, moved on"
    specialist = Specialist.PATTERN
    fact = "flow"
    next_step = "Ask the sending bank whether the payment was meant for this customer, and hold what is left."
    needs = (Reader.read_relations,)
    likeness = Likeness.SPEED

    least = dollars(7_500, "A smaller credit does not count.")
    other_name = share(0.55, "Its weight where the payment names somebody else as its beneficiary.")
    means_multiple = multiple(2, "Otherwise it must be this multiple of the customer's usual month.")
    within = days(7, "And money must leave within this time.")
    weight = curve("The weight, by the share of it that left.", (0.1, 0), (0.2, 0.25), (0.4, 0.42), (0.8, 0.55))
    untraceable = multiple(1.25, "Its multiple where money left as cash or crypto, or went abroad.")

    def wakes(self, new: NewRow) -> bool:
        if new.outgoing:
            return new.is_transfer and new.dollars >= new.policy.detection.notable_transfer
        return new.row.channel in ("wire", "ach") and new.dollars >= self.least

    def may_fire(self, dossier: Dossier) -> bool:
        return not dossier.is_latest_routine

    def _names_another(self, dossier: Dossier, row: Payment) -> bool:
        known = [dossier.profile.name, *(one.name for one in dossier.rows(RELATIONS))]
        words = {word for name in known for word in names.core_of(name)}
        return bool(row.own_name and dossier.profile.name) and words.isdisjoint(names.core_of(row.own_name))

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        for credit in activity.recent(activity.transfers_in):
            if credit.channel not in ("wire", "ach") or not activity.at_least(credit, self.least):
                continue
            if any(
                activity.party(row) == activity.party(credit)
                for row in before(activity.transfers_in, credit.occurred_at - self.within)
            ):
                continue
            debits = [
                row
                for row in between(activity.unusual_out, credit.occurred_at, credit.occurred_at + self.within)
                if row.currency == credit.currency
            ]
            weight, text = (
                self._of_onward(card, credit, debits),
                f"{amount_of(credit)} came from {name_on(dossier, credit)}, a new payer",
            )
            if self._names_another(dossier, credit):
                weight, text = max(weight, self.other_name), f"{text}, in the name of {credit.own_name}"
            if weight:
                text += f", and {sums(debits)} left within {duration(span([credit, *debits]))}." if debits else "."
                card.concern(self.code, weight, text, card.history, [credit, *debits])

    def _of_onward(self, card: Scorecard, credit: Payment, debits: Sequence[Payment]) -> float:
        dossier, activity = card.dossier, card.activity
        if not debits or activity.dollars(credit) < self.means_multiple * (means(dossier, credit.occurred_at) or 0):
            return 0
        left = left_on_average(card, debits)
        weight = self.weight(float(total(debits) / (credit.amount or 1))) * min(left, left_after_excuse(card, [credit]))
        return weight * (self.untraceable if any(is_untraceable(dossier, row) for row in debits) else 1)
