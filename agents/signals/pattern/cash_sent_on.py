from agents.catalogue.parameters import count, curve, days, dollars, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import MONTH, in_order, since
from agents.detectors.parties import usual_month
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist


class CashSentOn(MonitoredSignal):
    """Cash far beyond the customer's habit was paid in, and most of it then left by transfer."""

    code = "cash_sent_on"
    title = "Cash paid in and sent on"
    specialist = Specialist.PATTERN
    fact = "flow"
    next_step = "Ask where the cash came from, and who the payees are."
    likeness = Likeness.SPEED

    warm_up = warm_up(0)
    within = days(45, "The cash came within this time.")
    least_total = dollars(10_000, "A smaller total is no concern.")
    deposits = count(2, "Nor are fewer deposits.")
    least_multiple = multiple(3, "Nor a total under this multiple of the customer's earlier cash in such a time.")
    sent_on = share(0.5, "This share of it must have left.")
    weight = curve("The weight, by the cash in dollars' worth.", (10_000, 0.42), (30_000, 0.6))

    def wakes(self, new: NewRow) -> bool:
        return (
            new.outgoing
            and new.is_transfer
            and new.row.channel != "cash"
            and new.dollars >= self.least_total * self.sent_on / 2
        )

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        start = dossier.focus - self.within
        cash = since(activity.cash_in, start)
        if len(cash) < self.deposits or (came := activity.worth(cash)) < self.least_total:
            return
        usual = usual_month(dossier, activity.cash_in, start)
        if usual is None and dossier.profile.kind == "business" and dossier.within_profile:
            return
        debits = [
            row
            for row in since(activity.unusual_out, cash[0].occurred_at)
            if row.channel != "cash" and activity.at_least(row, activity.settings.notable_transfer)
        ]
        if (
            came >= (usual or 0) * (self.within / MONTH) * self.least_multiple
            and activity.worth(debits) >= came * self.sent_on
        ):
            text = f"{len(cash)} cash deposits came to {sums(cash)}, and {sums(debits)} then left by transfer."
            card.concern(self.code, self.weight(came), text, card.history, in_order([*cash, *debits]))
