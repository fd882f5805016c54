"""Telling a household, which shares things, from a ring."""

from agents.detectors.activity import DAY
from agents.detectors.rings import Member, find_ring
from agents.evidence.network import SHARERS
from agents.panel.dossier import Dossier

LARGEST_HOUSEHOLD = 5
ARRIVING_TOGETHER = 30 * DAY


def ring_of(dossier: Dossier) -> list[Member]:
    sharers = dossier.rows(SHARERS)
    return find_ring(sharers, dossier.policy.detection.hub_accounts) if sharers else []


def strangers(dossier: Dossier) -> list[Member]:
    """The ring without the customer's household."""
    ring = [member for member in ring_of(dossier) if not _only_a_neighbour(member)]
    household = [member for member in ring if _lives_with(dossier, member, len(ring))]
    return ring if len(household) > LARGEST_HOUSEHOLD else [member for member in ring if member not in household]


def _only_a_neighbour(member: Member) -> bool:
    """A hall of residence or an office shares its address and its network, and nothing more personal."""
    return member.kinds <= {"address", "ip"} and member.rows[0].kyc_status in (None, "verified")


def _lives_with(dossier: Dossier, member: Member, ring_size: int) -> bool:
    profile, other = dossier.profile, member.rows[0]
    if other.kyc_status in ("failed", "unverified"):
        return False
    together = "address" in member.kinds or (
        bool(profile.address) and _folded(profile.address) == _folded(other.address)
    )
    if together and profile.name and _folded(profile.name)[-1:] == _folded(other.name)[-1:]:
        return True
    # Invented people share an address too, but they all arrive at about the same time.
    if profile.opened_at and other.opened_at:
        young = dossier.raised_at - other.opened_at < 365 * DAY
        if young and abs(profile.opened_at - other.opened_at) < ARRIVING_TOGETHER:
            return False
    if together:
        return ring_size == 1 or not member.kinds & {"phone", "email"}
    new_since = dossier.raised_at - dossier.policy.detection.new_account_days * DAY
    apart = bool(profile.address and other.address)
    return not apart and ring_size <= 2 and all(row.since < new_since for row in member.rows)


def _folded(text: str | None) -> list[str]:
    return (text or "").casefold().split()
