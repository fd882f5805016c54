from agents.catalogue.parameters import count, curve, days, share
from agents.catalogue.signal import Likeness, Signal
from agents.evidence.network import SHARERS
from agents.signals.network.ring import Ring
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class UnprovenRing(Signal):
    """Several of the customers who share this one's details are new, or have not passed KYC."""

    code = "thin_ring"
    title = "Details shared with new or unverified customers"
    specialist = Specialist.NETWORK
    next_step = Ring.next_step
    needs = Ring.needs
    likeness = Likeness.RING

    close_tie = share(0.4, "Only members tied this closely count.")
    new_for = days(180, "A member whose account is younger than this is new.")
    members = count(2, "Fewer such members are no concern.")
    weight = curve("The weight, by their number.", (2, 0.3), (4, 0.45))

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        close = [one.rows[0] for one in dossier.once(dossier.signal(Ring).strangers) if one.tie >= self.close_tie]
        new_since = dossier.raised_at - self.new_for
        unproven = [
            row
            for row in close
            if row.kyc_status not in (None, "verified") or (row.opened_at and row.opened_at > new_since)
        ]
        if len(unproven) >= self.members:
            text = f"{len(unproven)} of the customers in the ring are new or have not passed KYC."
            card.concern(self.code, self.weight(len(unproven)), text, [SHARERS], unproven)
