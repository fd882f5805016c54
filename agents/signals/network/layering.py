from datetime import timedelta

from agents.catalogue.parameters import curve, dollars, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import since, span
from agents.detectors.trails import TRAILS, count_of, find_chains, read_trails, route_of
from agents.panel.dossier import Dossier
from agents.signals.pattern.rapid_movement import RapidMovement
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class Layering(MonitoredSignal):
    """A like sum is handed on from account to account, quickly, with the customer's as one of them."""

    code = "layering"
    title = "Money handed along a chain"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Find out who owns the accounts that the money passed through, and whether they are connected."
    needs = (read_trails,)
    likeness = Likeness.TRAIL

    warm_up = warm_up(65)
    least = dollars(5_000, "Monitoring follows the trail of a payment from this sum.")
    hop_multiple = multiple(2, "Each hop follows within this multiple of the policy's hours for passing through.")
    weight = curve("The weight, by the hops of the longest chain.", (2, 0.2), (3, 0.5), (4, 0.66), (6, 0.78))
    more_chains = curve("What is added, by the number of chains.", (1, 0), (3, 0.2))
    greatest = share(0.85, "The weight is no more than this.")

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.is_transfer and new.dollars >= self.least

    def may_fire(self, dossier: Dossier) -> bool:
        if not since(dossier.activity.unusual_out, dossier.raised_at):
            return False
        episodes = dossier.signal(RapidMovement).find(dossier)
        return bool(episodes) and episodes[-1].debits[-1].occurred_at == dossier.raised_at

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if chains := find_chains(
            dossier, self.hop_multiple * timedelta(hours=dossier.policy.detection.pass_through_hours)
        ):
            chain = chains[0]
            card.measure(chain_hops=len(chain), chains=len(chains))
            weight = min(self.weight(len(chain)) + self.more_chains(len(chains)), self.greatest)
            text = (
                f"{amount_of(chain[0])} passed through {route_of(dossier, chain[:-1])} in {duration(span(chain))}, "
                f"and {amount_of(chain[-1])} went on{count_of(chains)}"
            )
            card.concern(self.code, weight, text, TRAILS, [row for one in chains for row in one], flows=len(chains))
