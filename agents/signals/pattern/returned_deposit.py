from agents.catalogue.parameters import curve, days, dollars, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import between, in_order, since
from agents.detectors.parties import means
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class ReturnedDeposit(MonitoredSignal):
    """A deposit came back unpaid, after money had been drawn against it."""

    code = "returned_deposit"
    title = "Money drawn on a deposit that was returned"
    specialist = Specialist.PATTERN
    next_step = "Get the item's image and the reason for its return, and ask the customer where it came from."
    likeness = Likeness.SPEED

    warm_up = warm_up(0)
    least = dollars(800, "A smaller deposit does not count.")
    clearing = days(7, "Where the return has no date, money drawn within this time was drawn against it.")
    weight = curve("The weight, by the share of the deposits that was drawn.", (0.1, 0.15), (0.3, 0.4), (0.7, 0.65))
    by_count = curve("The least weight, by the number of returned deposits.", (1, 0.1), (2, 0.4), (3, 0.55))
    large = curve("The least weight, by the total over the customer's usual month.", (0.5, 0.1), (2, 0.46))

    def wakes(self, new: NewRow) -> bool:
        row = new.row
        if row.reverses or row.status == "returned":
            return new.dollars >= self.least
        return new.outgoing and new.is_transfer and new.dollars >= new.policy.detection.notable_transfer

    def find(self, dossier: Dossier) -> list[tuple[Payment, Payment | None]]:
        """Each returned credit, with the row that took it back if there is one."""
        activity = dossier.as_read
        found = [
            (row, activity.reversals.get(row.id))
            for row in since(activity.rows, activity.start - self.clearing)
            if row.status == "returned" or row.id in activity.reversals
        ]
        return [
            (row, back)
            for row, back in found
            if not activity.is_outgoing(row) and row.channel != "card" and activity.at_least(row, self.least)
        ]

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if not (found := dossier.once(self.find)):
            return
        deposits = [row for row, _ in found]
        drawn = in_order(
            one
            for row, back in found
            for one in between(
                activity.debits, row.occurred_at, back.occurred_at if back else row.occurred_at + self.clearing
            )
            if activity.at_least(one, activity.settings.small_transfer)
            and not activity.is_routine(one)
            and (one.channel != "card" or activity.at_least(one, self.least / 2))
        )
        came = activity.worth(deposits) or 1
        usual = means(dossier, deposits[0].occurred_at) or came
        weight = max(self.weight(activity.worth(drawn) / came), self.by_count(len(deposits)), self.large(came / usual))
        text = f"{plural(len(deposits), 'deposit')} of {sums(deposits)} came back unpaid"
        text += f", after {sums(drawn)} had been drawn." if drawn else "."
        card.concern(
            self.code, weight, text, card.history, in_order([*deposits, *drawn, *(back for _, back in found if back)])
        )
