from bisect import bisect_left

from agents.catalogue.parameters import alert_size, alert_weight, curve, days, dollars, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import Activity, before, crosses_border, since, span
from agents.detectors.habits import habit
from agents.detectors.parties import left_in_trade, left_on_average
from agents.detectors.trails import TRAILS, Trail, count_of, find_cycles
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.signals.pattern.rapid_movement import RapidMovement
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class RoundTrip(MonitoredSignal):
    """A large sum left and came back nearly whole, from anyone. The hops between may be at other banks."""

    code = "round_trip"
    title = "Money left and came back"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Find out who owns the accounts that the money passed through, and whether they are connected."
    explanations = {"repaid": "A loan repaid, or a refund"}
    likeness = Likeness.TRAIL

    warm_up = warm_up(65)
    alert_weight = alert_weight(0.42)
    alert_size = alert_size(10_000)
    least = dollars(2_100, "A smaller sum does not count.")
    within = days(60, "It comes back within this time.")
    least_back = share(0.85, "At least this share of it comes back.")
    most_back = multiple(1.02, "And at most this multiple.")
    weight = curve("The weight, by the number of such trips.", (1, 0.3), (3, 0.55))
    abroad = share(0.15, "What is added where one crossed a border.")
    like_share = share(0.5, "A payment of this share of the smallest that left is of the same size.")
    chance_multiple = multiple(5, "With this many such payments for each trip, the sums may match by chance.")
    by_chance = share(0.25, "The weight is then no more than this.")

    def wakes(self, new: NewRow) -> bool:
        return not new.outgoing and new.is_transfer and new.row.from_account is not None and new.dollars >= self.least

    def may_fire(self, dossier: Dossier) -> bool:
        return not dossier.is_latest_routine

    def find(self, dossier: Dossier) -> list[Trail]:
        activity = dossier.activity
        if not (
            credits := [row for row in activity.unusual_in if row.from_account and activity.at_least(row, self.least)]
        ):
            return []
        paid = since(activity.transfers_out, credits[0].occurred_at - self.within)
        large = [row for row in paid if row.to_account and activity.at_least(row, self.least / self.most_back)]
        # By amount, so that a busy account's credit is compared only with the debits of its size.
        by_size = sorted((float(row.amount), place) for place, row in enumerate(large) if not activity.is_routine(row))
        found: list[Trail] = []
        used: set[Payment] = set()
        for credit in credits:
            least, most = float(credit.amount) / self.most_back, float(credit.amount) / (self.least_back or 1)
            sized = by_size[bisect_left(by_size, (least, 0)) : bisect_left(by_size, (most, len(large)))]
            alike = [large[place] for place in sorted(place for _, place in sized)]
            for debit in reversed(since(before(alike, credit.occurred_at), credit.occurred_at - self.within)):
                if debit.currency == credit.currency and debit not in used and self._was_theirs(dossier, debit, credit):
                    found.append([debit, credit])
                    used.add(debit)
                    break
        return found

    def _was_theirs(self, dossier: Dossier, debit: Payment, credit: Payment) -> bool:
        """Money that was only passing through was not the customer's to get back, unless from the one it went to."""
        return debit.to_account == credit.from_account or debit not in dossier.once(_passing_through)

    def _may_be_chance(self, activity: Activity, pairs: list[Trail]) -> bool:
        if any(debit.to_account == credit.from_account for debit, credit in pairs):
            return False
        smallest = min((debit for debit, _ in pairs), key=lambda row: row.amount)
        payments, least = (
            since(activity.transfers_out, activity.start - self.within),
            float(smallest.amount) * self.like_share,
        )
        return sum(
            row.currency == smallest.currency and row.amount >= least for row in payments
        ) >= self.chance_multiple * len(pairs)

    def judge(self, card: Scorecard) -> None:
        dossier, pairs = card.dossier, card.dossier.once(self.find)
        seen = {row.id for pair in pairs for row in pair}
        pairs = pairs + [
            pair for pair in dossier.once(find_cycles) if len(pair) == 2 and seen.isdisjoint(row.id for row in pair)
        ]
        if not pairs:
            return
        rows, (debit, credit) = [row for pair in pairs for row in pair], pairs[-1]
        abroad = any(map(crosses_border, rows))
        if not abroad and habit(dossier, [pair[1] for pair in pairs], lambda period: period.transfers_in):
            return  # in a steady trade, some sums match by chance
        text = (
            f"{amount_of(debit)} went to {dossier.name_of(debit.to_account)} and {amount_of(credit)} came from "
            f"{dossier.name_of(credit.from_account)} {duration(span([debit, credit]))} later"
        )
        cites = [*card.history, *(query.name for query in TRAILS)]
        if len(pairs) == 1 and debit.to_account == credit.from_account and credit.amount >= debit.amount and not abroad:
            card.clear("repaid", f"{text}, as a loan repaid or a refund would.", cites, rows)
            return
        weight = self.weight(len(pairs)) + (self.abroad if abroad else 0)
        if self._may_be_chance(card.activity, pairs):
            weight = min(weight, self.by_chance)
        weight *= left_on_average(card, [row for row in rows if isinstance(row, Payment)])
        if not abroad and all(out.to_account != back.from_account for out, back in pairs):
            weight *= left_in_trade(dossier)
        card.concern(self.code, weight, text + count_of(pairs), cites, rows)


def _passing_through(dossier: Dossier) -> set[Payment]:
    return {row for episode in dossier.signal(RapidMovement).episodes(dossier.activity) for row in episode.debits}
