"""The network specialist: whom does the account deal with, and what shapes does the money make?"""

from agents.detectors.outcomes import about, read_outcomes
from agents.evidence.network import SHARERS
from agents.evidence.outcomes import NEARBY_FRAUD, PARTY_OUTCOMES
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.network.measures import (
    measure_large_frauds,
    measure_outcomes,
    measure_party_payments,
    measure_surroundings,
)
from agents.specialists.scorecard import Scorecard
from agents.specialists.signals import judge_signals, read_needs
from cases.lifecycle.findings import Finding, Specialist


def gather(reader: Reader) -> None:
    read_needs(reader)
    read_outcomes(reader)


def assess(dossier: Dossier) -> Finding:
    card, activity = Scorecard(Specialist.NETWORK, dossier), dossier.activity
    outcomes, party = dossier.rows(PARTY_OUTCOMES), dossier.other_party
    measure_outcomes(card, "account", own := about(outcomes, dossier.alert.account))
    measure_large_frauds(card, own)
    measure_outcomes(card, "party", about(outcomes, party))
    measure_party_payments(card)
    measure_surroundings(card, party)
    judge_signals(card)
    transfers = len(activity.transfers_in) + len(activity.transfers_out)
    if not card.has_reasons:
        if not transfers and not dossier.rows(SHARERS):
            return card.abstain("The account has no transfers, shared identifiers or known fraud around it.")
        text = "No ring, known fraud, collection, layering, round trip or listed country was found."
        card.note("nothing_unusual", text, [*card.history, SHARERS, NEARBY_FRAUD])
    settings = dossier.policy.confidence
    return card.report(settings.from_transfers * transfers / (transfers + settings.half_transfers))
