"""Telling a household, which shares things, from a ring."""

from agents.detectors.activity import DAY
from agents.detectors.rings import Member, find_ring
from agents.dossier import Dossier
from agents.evidence.network import SHARERS

LARGEST_HOUSEHOLD = 5


def ring_of(dossier: Dossier) -> list[Member]:
    sharers = dossier.rows(SHARERS)
    return find_ring(sharers, dossier.policy.detection.hub_accounts) if sharers else []


def strangers(dossier: Dossier) -> list[Member]:
    """The ring without the customer's household."""
    ring = ring_of(dossier)
    household = [member for member in ring if _lives_with(dossier, member, len(ring))]
    return ring if len(household) > LARGEST_HOUSEHOLD else [member for member in ring if member not in household]


def _lives_with(dossier: Dossier, member: Member, ring_size: int) -> bool:
    profile, other = dossier.profile, member.rows[0]
    if other.kyc_status in ("failed", "unverified"):
        return False
    new_since = dossier.raised_at - dossier.policy.detection.new_account_days * DAY
    # Invented people share an address too, but they all arrive at about the same time.
    settled = (other.opened_at or min(row.since for row in member.rows)) < new_since
    together = "address" in member.kinds or (
        bool(profile.address) and _folded(profile.address) == _folded(other.address)
    )
    if together:
        related = bool(profile.name) and _folded(profile.name)[-1:] == _folded(other.name)[-1:]
        return related or (settled and (ring_size <= 2 or not member.kinds & {"phone", "email"}))
    apart = bool(profile.address and other.address)
    return not apart and settled and ring_size <= 2 and all(row.since < new_since for row in member.rows)


def _folded(text: str | None) -> list[str]:
    return (text or "").casefold().split()
