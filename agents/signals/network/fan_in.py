from collections import Counter
from collections.abc import Sequence
from statistics import median

from agents.catalogue.parameters import alert_size, alert_weight, count, curve, days, dollars, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import Activity, leading_up, since, span
from agents.detectors.fans import Fan, fan_among, largest_sum, part_of, usual_fan
from agents.detectors.parties import left_in_trade, left_on_average
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class FanIn(MonitoredSignal):
    """Transfers arrive from many senders that the customer had not dealt with."""

    code = "fan_in"
    title = "Money from many new senders"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Ask who the senders are and what the payments were for."
    explanations = {"usual_fan_in": "Many senders, as in earlier months", "shared_cost": "Equal shares of one cost"}
    likeness = Likeness.FAN

    warm_up = warm_up(65)
    alert_weight = alert_weight(0.55)
    alert_size = alert_size(5_000)
    senders = count(4, "Fewer new senders are no concern.")
    weight = curve("The weight, by the number of senders.", (4, 0.3), (10, 0.42))
    by_size = curve("The weight's multiple, by the total in dollars' worth.", (500, 0.3), (4_000, 0.85), (10_000, 1.1))
    moved_on = share(0.55, "The money moved on if this share of it left again.")
    if_moved_on = multiple(1.55, "The weight's multiple then.")
    relayed = dollars(500, "A private person who forwards strangers' payments of this size has no habit to plead.")
    relayed_within = days(2, "They are forwarded if the money leaves within this time.")
    equal_shares = share(
        0.75, "Where this share of the payments are of one amount and one payee gets it, a cost is shared."
    )
    shared_cost = share(0.6, "What is left then.")

    def wakes(self, new: NewRow) -> bool:
        return new.is_transfer and new.dollars >= new.policy.detection.notable_transfer

    def may_fire(self, dossier: Dossier) -> bool:
        return not dossier.is_latest_routine

    def find(self, activity: Activity) -> Fan | None:
        return fan_among(activity, activity.transfers_in, self.senders)

    def _relayed(self, dossier: Dossier, fan: Fan) -> list[Payment]:
        activity = dossier.activity
        if dossier.profile.kind != "person" or median(map(activity.dollars, fan.rows)) < self.relayed:
            return []
        onward = [
            row
            for row in activity.recent(activity.transfers_out)
            if leading_up(fan.rows, row.occurred_at, self.relayed_within)
        ]
        return onward if part_of(activity, onward, fan.rows) >= self.moved_on else []

    def is_shared_cost(self, activity: Activity, credits: Sequence[Payment], debits: Sequence[Payment]) -> bool:
        """Friends each pay the same, and then one bill is paid."""
        commonest = max(Counter(row.amount for row in credits).values())
        bills = [row for row in debits if row.channel not in ("cash", "crypto", "p2p")]
        paid_once = bool(bills) and part_of(activity, [max(bills, key=activity.dollars)], debits) >= self.equal_shares
        return commonest >= self.equal_shares * len(credits) and (paid_once or not debits)

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if (fan := self.find(activity)) is None:
            return
        text = f"{fan.counterparties} new senders paid in {sums(fan.rows)} in {duration(span(fan.rows))}"
        card.measure(fan_in_parties=fan.counterparties)
        relayed = self._relayed(dossier, fan)
        if not relayed and (usual := usual_fan(dossier, fan, self.find)):
            card.clear("usual_fan_in", f"{text}, {usual}.", card.history, fan.rows)
            return
        weight = self.weight(fan.counterparties) * self.by_size(largest_sum(activity, fan.rows))
        weight *= min(left_in_trade(dossier), left_on_average(card, fan.rows))
        onward = relayed or since(activity.unusual_out, fan.rows[0].occurred_at)
        if part_of(activity, onward, fan.rows) >= self.moved_on:
            weight, text = weight * self.if_moved_on, f"{text}, and {sums(onward)} then moved on"
        else:
            onward = []
        if self.is_shared_cost(activity, fan.rows, onward):
            weight *= self.shared_cost
            card.clear(
                "shared_cost", "The senders paid equal sums, as people who share a cost would.", card.history, fan.rows
            )
        card.concern(self.code, weight, f"{text}.", card.history, [*fan.rows, *onward])
