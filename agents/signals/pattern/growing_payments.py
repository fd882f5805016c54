from collections import Counter

from agents.catalogue.parameters import alert_weight, curve, days, dollars, multiple, share, words
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.parties import (
    PARTY_EVIDENCE,
    is_abroad,
    is_business,
    is_elderly,
    is_person,
    left_after_excuse,
    name_on,
    new_payees,
)
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.signals.pattern.hard_to_follow import is_untraceable
from agents.signals.pattern.investment_payments import InvestmentPayments
from agents.specialists.scorecard import Scorecard, amount_of, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day


class GrowingPayments(MonitoredSignal):
    """A private customer keeps sending uneven, growing sums to somebody new, who sends nothing back."""

    code = "growing_payments"
    title = "Growing payments to somebody new"
    specialist = Specialist.PATTERN
    fact = "strangers"
    next_step = (
        "Ask the customer, in person if you can, who the payee is, how they met, and whether they have met in person."
    )
    needs = PARTY_EVIDENCE
    likeness = Likeness.STRANGERS

    alert_weight = alert_weight(0.5)
    within = days(150, "The payee was first dealt with in this time.")
    least = dollars(100, "A smaller payment does not count.")
    least_total = dollars(1_000, "A smaller total is no concern.")
    weight = curve("The weight, by the number of payments.", (1, 0), (2, 0.32), (3, 0.46), (5, 0.6))
    by_size = curve("The weight's multiple, by the total in dollars' worth.", (1_000, 0.7), (3_000, 1), (10_000, 1.2))
    by_growth = curve(
        "Its multiple, by the largest later payment over the first.", (1.02, 0.4), (1.25, 0.85), (2, 1.05), (4, 1.15)
    )
    repeated = share(
        0.5, "Where more than this share of three or more are of one amount, they are rent or instalments."
    )
    untraceable = multiple(1.25, "Its multiple where the money goes abroad, by wire, or as crypto or stored value.")
    abroad = multiple(1.25, "Its further multiple where a private person abroad gets the money.")
    pleas = words(
        "customs, emergency, hospital, surgery, ticket, flight, visa, bail, clearance, release, package, "
        "love, honey, darling",
        "A memo that holds one of these tells a story that scammers use.",
    )
    pleaded = multiple(1.3, "Its multiple then.")
    elderly = multiple(1.2, "Its multiple for an elderly customer.")
    to_business = share(0.6, "What is left where the payee is a business at home.")
    paid_back = share(0.4, "A payee who has sent back this share of it is no concern.")

    def wakes(self, new: NewRow) -> bool:
        sends = new.outgoing and new.is_transfer and new.row.channel != "cash"
        return sends and new.dollars >= self.least and new.profile.kind != "business"

    def may_fire(self, dossier: Dossier) -> bool:
        return any(rows[-1].occurred_at == dossier.raised_at for rows in dossier.once(self.find))

    def find(self, dossier: Dossier) -> list[list[Payment]]:
        activity = dossier.activity
        found, investments = [], dossier.signal(InvestmentPayments)
        for paid in new_payees(dossier, self.within) if is_person(dossier) else ():
            if is_business(dossier, paid[0].party_name) and all(map(investments.is_investment, paid)):
                continue  # That is told as an investment.
            rows = [row for row in paid if activity.at_least(row, self.least)]
            if (
                len(rows) < 2
                or rows[-1].occurred_at < activity.start
                or (sent := activity.worth(rows)) < self.least_total
            ):
                continue
            commonest = max(Counter(row.amount for row in rows).values())
            back = activity.worth(
                row for row in activity.transfers_in if activity.party(row) == activity.party(rows[0])
            )
            if back < sent * self.paid_back and not (len(rows) > 2 and commonest > self.repeated * len(rows)):
                found.append(rows)
        return found

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        for rows in dossier.once(self.find):
            growth = max(map(activity.dollars, rows[1:])) / activity.dollars(rows[0])
            weight = self.weight(len(rows)) * self.by_size(activity.worth(rows)) * self.by_growth(growth)
            is_private = not is_business(dossier, rows[-1].party_name)
            if any(row.channel == "wire" or is_untraceable(dossier, row) for row in rows):
                weight *= self.untraceable
            if is_abroad(dossier, rows[-1]):
                weight *= self.abroad if is_private else 1
            elif not is_private:
                weight *= self.to_business
            if any(names.holds(row.memo, self.pleas) for row in rows):
                weight *= self.pleaded
            if is_elderly(dossier):
                weight *= self.elderly
            text = (
                f"{len(rows)} payments to {name_on(dossier, rows[-1])}, "
                f"who was first paid on {day(rows[0].occurred_at)}, "
                f"came to {sums(rows)}: {amount_of(rows[0])} at first, and {amount_of(rows[-1])} last."
            )
            card.concern(self.code, weight * left_after_excuse(card, rows), text, card.history, rows)
