from agents.catalogue.parameters import curve, days, share
from agents.catalogue.signal import Likeness, Signal
from agents.evidence.identity import IDENTIFIERS, Identifier
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration, listed


class ContactChanged(Signal):
    """A new email address or phone number has just appeared.

    Whoever takes over an account first redirects its messages.
    """

    code = "contact_changed"
    title = "Contact details changed"
    specialist = Specialist.IDENTITY
    fact = "access"
    next_step = "Ask the customer, on a number held before this alert, whether they made the change."
    needs = (Reader.read_identifiers,)
    likeness = Likeness.ACCESS

    within = days(7, "A change counts for this long.")
    held_for = days(30, "It is a change only if the customer had such a detail for this long.")
    weight = curve("The weight, by the number of kinds that changed.", (1, 0.3), (2, 0.45))
    on_own_device = share(0.08, "Its weight where the alert comes from the customer's own device.")

    def find(self, dossier: Dossier, kinds: tuple[str, ...] = ("email", "phone")) -> list[Identifier]:
        details = [row for row in dossier.rows(IDENTIFIERS) if row.kind in kinds]
        had = {row.kind for row in details if dossier.focus - row.first_seen >= self.held_for}
        return [
            row
            for row in details
            if row.kind in had and dossier.focus - self.within < row.first_seen <= dossier.review_end
        ]

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if changed := self.find(dossier):
            kinds = sorted({row.kind for row in changed})
            # A second look also sees what came after the alert.
            side = "after" if changed[0].first_seen > dossier.raised_at else "before"
            text = (
                f"A new {listed(kinds)} appeared on the account "
                f"{duration(abs(dossier.raised_at - changed[0].first_seen))} {side} the alert."
            )
            weight = (
                self.on_own_device if dossier.is_settled("device", dossier.alert.device) else self.weight(len(kinds))
            )
            card.concern(self.code, weight, text, [IDENTIFIERS], changed)
