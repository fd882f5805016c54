from agents.catalogue.parameters import alert_size, alert_weight, count, curve, dollars, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import DAY, Activity, before, span
from agents.detectors.fans import Fan, fan_among, largest_sum, part_of, usual_fan
from agents.detectors.parties import left_in_trade, left_on_average
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class FanOut(MonitoredSignal):
    """Transfers go to many payees that the customer had not dealt with."""

    code = "fan_out"
    title = "Money to many new payees"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Ask who the payees are and what the payments were for, and see invoices or contracts."
    explanations = {"usual_fan_out": "Many payees, as in earlier months"}
    likeness = Likeness.FAN

    warm_up = warm_up(65)
    alert_weight = alert_weight(0.6)
    alert_size = alert_size(10_000)
    payees = count(4, "Fewer new payees are no concern.")
    least = dollars(120, "A smaller transfer does not count.")
    weight = curve("The weight, by the number of payees.", (4, 0.3), (10, 0.42))
    by_size = curve("The weight's multiple, by the total in dollars' worth.", (500, 0.3), (4_000, 0.85), (10_000, 1.1))
    just_came = share(0.55, "The money had just come in if unusual credits make up this share of it.")
    if_just_came = multiple(1.55, "The weight's multiple then.")

    def wakes(self, new: NewRow) -> bool:
        return (
            new.outgoing
            and new.row.channel not in ("card", "cash")
            and new.dollars >= new.policy.detection.notable_transfer
        )

    def may_fire(self, dossier: Dossier) -> bool:
        return dossier.is_latest_with_stranger(dossier.policy.detection.review_days * DAY)

    def find(self, activity: Activity) -> Fan | None:
        rows = [
            row
            for row in activity.recent(activity.transfers_out)
            if row.channel != "card" and activity.at_least(row, self.least)
        ]
        return fan_among(activity, rows, self.payees)

    def judge(self, card: Scorecard) -> None:
        activity = card.activity
        if (fan := self.find(activity)) is None:
            return
        text = f"{fan.counterparties} new payees were sent {sums(fan.rows)} in {duration(span(fan.rows))}"
        card.measure(fan_out_parties=fan.counterparties)
        if usual := usual_fan(card.dossier, fan, self.find):
            card.clear("usual_fan_out", f"{text}, {usual}.", card.history, fan.rows)
            return
        weight = self.weight(fan.counterparties) * self.by_size(largest_sum(activity, fan.rows))
        weight *= min(left_in_trade(card.dossier), left_on_average(card, fan.rows))
        fed_by = before(activity.unusual_in, fan.rows[-1].occurred_at)
        if part_of(activity, fed_by, fan.rows) >= self.just_came:
            weight, text = weight * self.if_just_came, f"{text}, and {sums(fed_by)} had just come in"
        else:
            fed_by = []
        card.concern(self.code, weight, f"{text}.", card.history, [*fan.rows, *fed_by])
