from collections.abc import Sequence
from statistics import median

from agents.catalogue.parameters import alert_size, alert_weight, count, curve, days, dollars, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import before, by_currency, leading_up, span
from agents.detectors.parties import left_in_trade, left_on_average
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class Spree(MonitoredSignal):
    """Several sizeable payments to strangers in a few days, as when an account is drained."""

    code = "spree"
    title = "Run of payments to new payees"
    specialist = Specialist.PATTERN
    fact = "strangers"
    next_step = "Ask the customer, on a number held before this alert, whether they made the payments and why."
    likeness = Likeness.STRANGERS

    alert_weight = alert_weight(0.34)
    alert_size = alert_size(5_000)
    window = days(7, "The payments fall within this time.")
    sizeable = dollars(250, "A smaller payment does not count.")
    least_total = dollars(1_000, "A smaller total is no concern.")
    least_history = count(5, "Earlier payments without which every payee is new.")
    usual_payees = count(
        4, "A customer who paid this many others about as much before, as a trader does, gives no concern."
    )
    like_share = share(0.5, "The share of the run's median payment that counts as about as much.")
    weight = curve("The weight, by the number of payments.", (2, 0.24), (4, 0.4))
    by_card = share(0.8, "What is left where they are all card payments, as on a day's shopping.")
    by_size = curve("What is left of the weight, by the total in dollars' worth.", (1_000, 0.8), (4_000, 1))

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.dollars >= self.sizeable and new.row.channel != "cash"

    def find(self, dossier: Dossier) -> Sequence[Payment]:
        activity = dossier.activity
        lately = [
            row
            for row in leading_up(activity.debits, dossier.focus, self.window)
            if activity.at_least(row, self.sizeable)
        ]
        if len(lately) < 2:
            return []
        earlier = before(activity.debits, dossier.focus - self.window)
        known = {row.to_account for row in earlier}
        rows = max(by_currency(row for row in lately if row.to_account not in known).values(), key=len, default=[])
        if len(rows) < 2 or activity.worth(rows) < self.least_total:
            return []
        least = float(median(row.amount for row in rows)) * self.like_share
        like_these = {row.to_account for row in earlier if row.currency == rows[0].currency and row.amount >= least}
        has_basis = len(earlier) >= self.least_history or (dossier.times_declared or 1) >= 1
        return rows if has_basis and len(like_these) < self.usual_payees else []

    def judge(self, card: Scorecard) -> None:
        if rows := self.find(card.dossier):
            weight = self.weight(len(rows)) * self.by_size(card.activity.worth(rows))
            weight *= min(left_in_trade(card.dossier), left_on_average(card, rows))
            weight *= self.by_card if all(row.channel == "card" for row in rows) else 1
            text = f"{len(rows)} payments to new payees came to {sums(rows)} in {duration(span(rows))}."
            card.concern(self.code, weight, text, card.history, rows)
