"""The network specialist: whom does the account deal with, and what shapes does the money make?"""

from functools import partial

from agents.detectors.trails import trail_seeds
from agents.evidence.network import ONWARD_TRAIL, SHARERS, SOURCE_TRAIL
from agents.evidence.outcomes import NEARBY_FRAUD, PARTY_OUTCOMES, PARTY_PAYMENTS
from agents.panel.dossier import Dossier, Parameters, Reader
from agents.specialists.network import associates, shapes
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Finding, Specialist


def gather(reader: Reader) -> None:
    reader.read_subject()
    reader.read_activity()
    reader.read_sharers()
    reader.read(PARTY_OUTCOMES, lambda one: {"accounts": [one.alert.account, *filter(None, [one.other_party])]})
    reader.read_counterparty(associates.party_in_doubt)
    reader.read(PARTY_PAYMENTS, associates.payments_in_doubt)
    reader.read(ONWARD_TRAIL, partial(_trail_to_follow, onward=True))
    reader.read(SOURCE_TRAIL, partial(_trail_to_follow, onward=False))
    reader.read(NEARBY_FRAUD, lambda one: {"accounts": accounts} if (accounts := associates.neighbours(one)) else None)


def _trail_to_follow(dossier: Dossier, *, onward: bool) -> Parameters | None:
    if not (seeds := trail_seeds(dossier.activity, onward=onward)):
        return None
    return {"transactions": seeds, "accounts": dossier.accounts, "hub": dossier.policy.detection.hub_accounts}


def assess(dossier: Dossier) -> Finding:
    card, activity = Scorecard(Specialist.NETWORK, dossier), dossier.activity
    associates.judge_ring(card)
    associates.judge_known_fraud(card)
    shapes.judge_fans(card)
    shapes.judge_trails(card)
    shapes.judge_countries(card)
    transfers = len(activity.transfers_in) + len(activity.transfers_out)
    if not card.has_reasons:
        if not transfers and not dossier.rows(SHARERS):
            return card.abstain("The account has no transfers, shared identifiers or known fraud around it.")
        text = "No ring, known fraud, collection, layering, round trip or listed country was found."
        card.note("nothing_unusual", text, [*dossier.history_names, SHARERS, NEARBY_FRAUD])
    return card.report(0.35 * transfers / (transfers + 10))
