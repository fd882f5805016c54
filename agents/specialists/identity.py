"""The identity specialist: is this the customer, and is the customer who they say they are?"""

from agents.evidence.identity import PROFILE
from agents.panel.dossier import Dossier
from agents.screening import parties
from agents.specialists.scorecard import Scorecard
from agents.specialists.signals import judge_signals, read_needs
from cases.lifecycle.findings import Finding, Specialist

gather = read_needs


def assess(dossier: Dossier) -> Finding:
    card, known = Scorecard(Specialist.IDENTITY, dossier), _things_known(dossier)
    judge_signals(card)
    if known and not card.has_reasons:
        card.note("nothing_unusual", "Nothing known of the device, the place or the customer is of concern.", [PROFILE])
    parties.note_coverage(card)
    if not known and not card.concerns:
        return card.abstain("Neither the alert nor the ledger says anything of the device, the place or the customer.")
    return card.report(dossier.policy.confidence.from_identity * known / 4)


def _things_known(dossier: Dossier) -> int:
    """Of the device, the place, the KYC record and the account's age."""
    alert, profile = dossier.alert, dossier.profile
    place = (alert.proxy, alert.impossible_travel, alert.distance_km, profile.country and alert.ip_country)
    return sum(
        [
            alert.device is not None or alert.emulator is not None,
            any(value is not None for value in place),
            bool(profile.kyc_status or profile.kyc_flags),
            profile.opened_at is not None and profile.opened_at <= dossier.raised_at,
        ]
    )
