"""The network specialist: whom does the account deal with, and what shapes does the money make?"""

from functools import partial

from agents.detectors.trails import trail_seeds
from agents.dossier import Dossier, Parameters, Reader
from agents.evidence.network import ONWARD_TRAIL, SHARERS, SOURCE_TRAIL
from agents.evidence.outcomes import NEARBY_FRAUD, PARTY_OUTCOMES, PARTY_PAYMENTS
from agents.specialists.network import company, shapes
from agents.specialists.sheet import Sheet
from cases.findings import Finding, Specialist


def gather(reader: Reader) -> None:
    reader.read_subject()
    reader.read_activity()
    reader.read_sharers()
    reader.read(PARTY_OUTCOMES, lambda one: {"accounts": [one.alert.account, *filter(None, [one.other_party])]})
    reader.read_counterparty(company.party_in_doubt)
    reader.read(PARTY_PAYMENTS, company.payments_in_doubt)
    reader.read(ONWARD_TRAIL, partial(_trail_to_follow, onward=True))
    reader.read(SOURCE_TRAIL, partial(_trail_to_follow, onward=False))
    reader.read(NEARBY_FRAUD, lambda one: {"accounts": accounts} if (accounts := company.neighbours(one)) else None)


def _trail_to_follow(dossier: Dossier, *, onward: bool) -> Parameters | None:
    if not (seeds := trail_seeds(dossier.activity, onward=onward)):
        return None
    return {"transactions": seeds, "accounts": dossier.accounts, "hub": dossier.policy.detection.hub_accounts}


def assess(dossier: Dossier) -> Finding:
    sheet, activity = Sheet(Specialist.NETWORK, dossier), dossier.activity
    company.judge_ring(sheet)
    company.judge_known_fraud(sheet)
    shapes.judge_fans(sheet)
    shapes.judge_trails(sheet)
    shapes.judge_countries(sheet)
    transfers = len(activity.transfers_in) + len(activity.transfers_out)
    if not sheet.has_reasons:
        if not transfers and not dossier.rows(SHARERS):
            return sheet.abstain("The account has no transfers, shared identifiers or known fraud around it.")
        text = "No ring, known fraud, collection, layering, round trip or listed country was found."
        sheet.note("nothing_unusual", text, [*dossier.history_names, SHARERS, NEARBY_FRAUD])
    return sheet.report(0.35 * transfers / (transfers + 10))
