from agents.catalogue.parameters import alert_size, curve, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import by_currency, total
from agents.detectors.parties import is_abroad
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.signals.pattern.rapid_movement import RapidMovement
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed

WAYS = {"cash": "as cash", "crypto": "as crypto", "card": "as cash-like purchases"}


def is_untraceable(dossier: Dossier, row: Payment) -> bool:
    """Of transfers. A card payment among them is one that buys something like cash."""
    return row.channel in WAYS or is_abroad(dossier, row)


class UntraceableExit(MonitoredSignal):
    """Money that had just come in left as cash, crypto or stored value, or left the country."""

    code = "hard_to_follow"
    title = "Money left as cash, as crypto or abroad"
    specialist = Specialist.PATTERN
    fact = "flow"
    next_step = RapidMovement.next_step
    likeness = Likeness.CASH_LIKE

    warm_up = warm_up(65)
    alert_size = alert_size(10_000)
    weight = curve("The weight, by the share of the money that left in these ways.", (0.1, 0.05), (0.5, 0.55))

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.is_transfer and new.dollars >= new.policy.detection.notable_transfer

    def may_fire(self, dossier: Dossier) -> bool:
        return dossier.signal(RapidMovement).may_fire(dossier)

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        debits = [row for episode in dossier.signal(RapidMovement).find(dossier) for row in episode.debits]
        if hidden := [row for row in debits if is_untraceable(dossier, row)]:
            left = by_currency(debits)
            part = max(total(rows) / (total(left[currency]) or 1) for currency, rows in by_currency(hidden).items())
            ways = listed(sorted({WAYS.get(row.channel or "", "the country") for row in hidden}))
            card.concern(
                self.code,
                self.weight(float(part)),
                f"{sums(hidden)} that had just come in left {ways}.",
                card.history,
                hidden,
            )
