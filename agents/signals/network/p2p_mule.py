from itertools import pairwise
from statistics import median
from typing import NamedTuple

from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import before, in_order, leading_up, since
from agents.detectors.parties import is_business, is_family, is_person, left_on_average
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.signals.network.fan_in import FanIn
from agents.signals.pattern.hard_to_follow import is_untraceable
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class Relay(NamedTuple):
    credits: list[Payment]
    debits: list[Payment]
    rounds: int  # how often money came and then went


class P2pMule(MonitoredSignal):
    """A private customer receives payments from strangers, and passes most of each on within a day or two."""

    code = "p2p_mule"
    title = "Strangers' payments passed on"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Ask who the senders are and who said where to send the money. Ask the senders' banks for fraud claims."
    needs = (Reader.read_relations,)
    likeness = Likeness.FAN

    within = days(21, "The payments fall within this time.")
    least = dollars(100, "A smaller payment does not count.")
    senders = count(3, "Fewer strangers are no concern.")
    least_total = dollars(1_200, "Nor is a smaller total.")
    forwarded_within = days(3, "Money that leaves within this time of a stranger's payment is passed on.")
    passed_on = share(0.55, "This share of the money must be passed on.")
    weight = curve("The weight, by the number of strangers.", (3, 0.42), (6, 0.55), (12, 0.68))
    by_size = curve("Its multiple, by the median payment in dollars' worth: gifts are small.", (120, 0.55), (300, 1))
    by_rounds = curve("Its multiple, by how often money came and then went.", (1, 0.75), (2, 1.1), (4, 1.3))
    untraceable = multiple(1.2, "Its multiple where money left as cash or crypto, or went abroad.")

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.is_transfer and new.dollars >= self.least and new.profile.kind != "business"

    def may_fire(self, dossier: Dossier) -> bool:
        return dossier.once(self.find) is not None

    def find(self, dossier: Dossier) -> Relay | None:
        activity, start = dossier.activity, dossier.focus - self.within
        lately = [
            row
            for row in since(activity.transfers_in, start)
            if row.channel not in ("cash", "check") and activity.at_least(row, self.least)
        ]
        if len(lately) < self.senders or not is_person(dossier):
            return None
        named = [row for row in lately if activity.party(row) and not is_business(dossier, row.party_name)]
        credits = [row for row in named if not activity.dealt_with(activity.party(row), start)]
        if len({activity.party(row) for row in credits}) < self.senders or activity.worth(credits) < self.least_total:
            return None
        debits = [
            row
            for row in activity.unusual_out
            if activity.at_least(row, self.least) and leading_up(credits, row.occurred_at, self.forwarded_within)
        ]
        if not debits or activity.worth(debits) < self.passed_on * activity.worth(
            before(credits, debits[-1].occurred_at)
        ):
            return None
        ways = [activity.is_outgoing(row) for row in in_order([*credits, *debits])]
        return Relay(credits, debits, sum(goes and not went for went, goes in pairwise(ways)))

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if (found := dossier.once(self.find)) is None:
            return
        senders = {activity.party(row) for row in found.credits if not is_family(dossier, row)}
        if len(senders) < self.senders:
            return
        weight = self.weight(len(senders)) * self.by_rounds(found.rounds)
        weight *= self.by_size(median(map(activity.dollars, found.credits)))
        if any(is_untraceable(dossier, row) for row in found.debits):
            weight *= self.untraceable
        if (fans := dossier.signal(FanIn)).is_shared_cost(activity, found.credits, found.debits):
            weight *= fans.shared_cost
        else:
            weight *= left_on_average(card, found.debits)
        text = (
            f"{len(senders)} strangers paid in {sums(found.credits)}, "
            f"and {sums(found.debits)} was passed on, each time within {duration(self.forwarded_within)}."
        )
        card.concern(
            self.code, weight, text, card.history, in_order([*found.credits, *found.debits]), flows=found.rounds
        )
