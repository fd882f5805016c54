from collections.abc import Sequence

from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import in_order, since, span
from agents.detectors.parties import means, usual_month
from agents.evidence.activity import Payment
from agents.signals.pattern.returned_deposit import ReturnedDeposit
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class BustOut(MonitoredSignal):
    """After a quiet history, spending shoots up on cash and on goods that are easy to resell."""

    code = "bust_out"
    title = "A sudden run on cash and resaleable goods"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Check whether the latest payments to the account have cleared, and try to reach the customer."
    likeness = Likeness.CASH_LIKE

    within = days(21, "The spending falls within this time.")
    least = dollars(250, "A smaller purchase does not count.")
    resaleable = share(0.3, "Goods in a category of this weight are easy to resell.")
    purchases = count(3, "Fewer purchases are no concern.")
    least_total = dollars(3_000, "Nor is a smaller total.")
    least_multiple = multiple(4, "Nor one under this multiple of what they spent on such things in an earlier month.")
    weight = curve("The weight, by the total over the customer's usual month.", (0.5, 0.25), (1, 0.36), (3, 0.44))
    cash_like = multiple(1.3, "Its multiple where some of it was cash, or something like cash.")
    returned = multiple(1.6, "Its multiple where a payment into the account came back unpaid.")

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.row.channel == "card" and new.dollars >= self.least and new.row.mcc is not None

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        weights, start = activity.settings.category_weights, dossier.focus - self.within
        easy = {code for code, weight in weights.items() if weight >= self.resaleable}

        def resaleable(rows: Sequence[Payment]) -> list[Payment]:
            return [row for row in rows if row.channel == "cash" or row.mcc in easy]

        rows = [row for row in resaleable(since(activity.debits, start)) if activity.at_least(row, self.least)]
        by_card = sum(row.channel == "card" for row in rows)
        if len(rows) < self.purchases or 2 * by_card < len(rows) or not (spending := means(dossier, start)):
            return
        usual = usual_month(dossier, resaleable(activity.debits), start) or 0
        if (spent := activity.worth(rows)) < max(self.least_total, usual * self.least_multiple):
            return
        weight = self.weight(spent / spending)
        if any(row.channel == "cash" or row.mcc in activity.settings.cash_like for row in rows):
            weight *= self.cash_like
        text = (
            f"{sums(rows)} went on cash and resaleable goods in {duration(span(rows))}, "
            f"{spent / spending:,.1f} times the customer's usual month"
        )
        if returned := [row for row, _ in dossier.once(dossier.signal(ReturnedDeposit).find)]:
            weight, text = (
                weight * self.returned,
                f"{text}, and {sums(returned)} paid into the account came back unpaid",
            )
        card.concern(self.code, weight, f"{text}.", card.history, in_order([*rows, *returned]))
