from collections import defaultdict

from agents.catalogue.parameters import count, curve, days, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import DAY, before
from agents.detectors.rings import Member, find_ring
from agents.evidence.identity import RELATIONS
from agents.evidence.network import SHARERS
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed, plural


class Ring(MonitoredSignal):
    """The customer shares devices, cards or contact details with customers from outside their household."""

    code = "ring"
    title = "Details shared with strangers"
    specialist = Specialist.NETWORK
    next_step = "See identity documents for this customer and those who share their details."
    needs = (Reader.read_sharers, Reader.read_relations)
    explanations = {"household": "A household"}
    likeness = Likeness.RING
    is_standing = True

    warm_up = warm_up(0)
    personal = share(0.8, "How closely a device, card, phone or email ties two customers who alone share it.")
    address = share(0.45, "The same for a postal address.")
    ip_address = share(0.2, "The same for an IP address.")
    weakest_tie = share(0.18, "A customer tied more loosely is no member.")
    weight = curve(
        "The weight, by the sum of the members' ties.", (0.3, 0.04), (0.8, 0.2), (1.3, 0.4), (2.5, 0.62), (5, 0.75)
    )
    largest_household = count(5, "More other customers than this are no household.")
    without_address = count(2, "Where addresses are unknown, up to this many long-tied customers are a household.")
    arriving_together = days(30, "Invented people share an address too, but open their accounts within this time.")
    young = days(365, "That tells only while the accounts are younger than this.")

    def wakes(self, new: NewRow) -> bool:
        return new.profile.is_linked

    def may_fire(self, dossier: Dossier) -> bool:
        """A ring shows in no transaction, so the first of each week is enough."""
        earlier = before(dossier.as_read.rows, dossier.raised_at)
        return not earlier or earlier[-1].occurred_at.isocalendar()[:2] != dossier.raised_at.isocalendar()[:2]

    def find(self, dossier: Dossier) -> list[Member]:
        if not (sharers := dossier.rows(SHARERS)):
            return []
        ties = defaultdict(lambda: self.personal, address=self.address, ip=self.ip_address)
        return [
            one
            for one in find_ring(sharers, dossier.policy.detection.hub_accounts, ties)
            if one.tie >= self.weakest_tie
        ]

    def strangers(self, dossier: Dossier) -> list[Member]:
        """The ring without the customer's household."""
        ring = [member for member in dossier.once(self.find) if not _is_only_a_neighbour(member)]
        household = [member for member in ring if self._lives_with(dossier, member, len(ring))]
        return ring if len(household) > self.largest_household else [one for one in ring if one not in household]

    def _lives_with(self, dossier: Dossier, member: Member, ring_size: int) -> bool:
        profile, other = dossier.profile, member.rows[0]
        if other.kyc_status in ("failed", "unverified"):
            return False
        if any(one.customer and one.customer == other.customer for one in dossier.rows(RELATIONS)):
            return True
        same_address = bool(profile.address) and names.words_of(profile.address) == names.words_of(other.address)
        together = "address" in member.kinds or same_address
        if (together or ring_size <= self.without_address) and names.shares_surname(profile.name, other.name):
            return True
        if profile.opened_at and other.opened_at:
            is_young = dossier.raised_at - other.opened_at < self.young
            if is_young and abs(profile.opened_at - other.opened_at) < self.arriving_together:
                return False
        if together:
            return ring_size == 1 or not member.kinds & {"phone", "email"}
        new_since = dossier.raised_at - dossier.policy.detection.new_account_days * DAY
        apart = bool(profile.address and other.address)
        return not apart and ring_size <= self.without_address and all(row.since < new_since for row in member.rows)

    def judge(self, card: Scorecard) -> None:
        ring, outsiders = card.dossier.once(self.find), card.dossier.once(self.strangers)
        tie = sum(member.tie for member in outsiders)
        card.measure(ring_size=len(ring), ring_tie=tie)
        if not ring:
            return
        rows = [row for member in outsiders or ring for row in member.rows]
        shared = listed(sorted({"IP address" if row.kind == "ip" else row.kind for row in rows}))
        if outsiders:
            text = (
                f"The customer shares {shared} with {plural(len(outsiders), 'other customer')} from outside "
                "their household."
            )
            card.concern(self.code, self.weight(tie), text, [SHARERS], rows)
        else:
            text = (
                f"The customer shares {shared} with {plural(len(ring), 'other')}, as a household or neighbours would."
            )
            card.clear("household", text, [SHARERS], rows)


def _is_only_a_neighbour(member: Member) -> bool:
    """A hall of residence or an office shares its address and its network, and nothing more personal."""
    return member.kinds <= {"address", "ip"} and member.rows[0].kyc_status in (None, "verified")
