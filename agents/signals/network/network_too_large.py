from agents.catalogue.signal import Signal
from agents.detectors.neighbours import MOST_NEIGHBOURS, neighbours, read_nearby_fraud
from agents.detectors.trails import MOST_SEEDS, notable_transfers
from agents.evidence.identity import IDENTIFIERS, MOST_IDENTIFIERS
from agents.evidence.network import ONWARD_TRAIL, SOURCE_TRAIL, TRAIL_ROWS
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed


class NetworkTooLarge(Signal):
    """The customer has more transfers, counterparties or identifiers than one case follows."""

    code = "network_too_large"
    title = "Too large a network to follow"
    specialist = Specialist.NETWORK
    next_step = "Look through the smaller counterparties and the older devices, which were not followed."
    needs = (read_nearby_fraud,)

    enabled = True  # What was not looked at is not clean, whatever the policy.

    def judge(self, card: Scorecard) -> None:
        dossier, cuts = card.dossier, []
        if any(len(notable_transfers(card.activity, onward=onward)) > MOST_SEEDS for onward in (True, False)):
            cuts.append(f"the {MOST_SEEDS:,} largest unusual transfers each way")
        if any(len(dossier.rows(trail)) >= TRAIL_ROWS for trail in (ONWARD_TRAIL, SOURCE_TRAIL)):
            cuts.append(f"{TRAIL_ROWS:,} transfers of the money's trail")
        if len(dossier.once(neighbours)) > MOST_NEIGHBOURS:
            cuts.append(f"{MOST_NEIGHBOURS:,} counterparties")
        if sum(row.kind != "ip" for row in dossier.rows(IDENTIFIERS)) >= MOST_IDENTIFIERS:
            cuts.append(f"the latest {MOST_IDENTIFIERS} devices, cards and contact details")
        if cuts:
            text = f"Only {listed(cuts)} were followed."
            card.concern(self.code, 0, text, [*card.history, ONWARD_TRAIL, SOURCE_TRAIL, IDENTIFIERS], hard_stop=True)
