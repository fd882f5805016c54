from agents.catalogue.parameters import curve, dollars
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import since, span
from agents.detectors.trails import TRAILS, count_of, find_cycles, read_trails, route_of
from agents.panel.dossier import Dossier
from agents.signals.network.round_trip import RoundTrip
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class Cycle(MonitoredSignal):
    """Money left, passed through two or more other accounts in order of time, and came back."""

    code = "cycle"
    title = "Money came back through other accounts"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = RoundTrip.next_step
    needs = (read_trails,)
    likeness = Likeness.TRAIL

    least = dollars(5_000, "Monitoring follows the trail of a credit from this sum.")
    weight = curve("The weight, by the number of transfers in all such cycles.", (3, 0.68), (4, 0.75), (8, 0.86))

    def wakes(self, new: NewRow) -> bool:
        return not new.outgoing and new.is_transfer and new.row.from_account is not None and new.dollars >= self.least

    def may_fire(self, dossier: Dossier) -> bool:
        if not since(dossier.activity.unusual_in, dossier.raised_at):
            return False
        return any(pair[1].occurred_at == dossier.raised_at for pair in dossier.once(dossier.signal(RoundTrip).find))

    def judge(self, card: Scorecard) -> None:
        if cycles := [cycle for cycle in card.dossier.once(find_cycles) if len(cycle) > 2]:
            cycle = max(cycles, key=len)
            text = (
                f"{amount_of(cycle[0])} left and {amount_of(cycle[-1])} came back {duration(span(cycle))} later, "
                f"by way of {route_of(card.dossier, cycle[:-1])}{count_of(cycles)}"
            )
            card.concern(
                self.code,
                self.weight(sum(map(len, cycles))),
                text,
                TRAILS,
                [row for one in cycles for row in one],
                flows=len(cycles),
            )
