from agents.catalogue.parameters import curve, dollars
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import in_order
from agents.detectors.parties import left_after_excuse, new_payees
from agents.evidence.activity import Payment
from agents.evidence.identity import IDENTIFIERS
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.signals.identity.contact_changed import ContactChanged
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, listed, plural


class Takeover(MonitoredSignal):
    """A new device or new contact details appeared, and money then left for somebody new."""

    code = "takeover"
    title = "New access, then payments to somebody new"
    specialist = Specialist.IDENTITY
    fact = "access"
    next_step = "Call the customer on a number held before the change, and ask whether they made it and the payments."
    needs = (Reader.read_identifiers, Reader.read_relations)
    likeness = Likeness.ACCESS

    least = dollars(200, "A smaller payment does not count.")
    least_total = dollars(800, "A smaller total is no concern.")
    weight = curve(
        "The weight, by the kinds that are new, of device, email and phone.", (1, 0.45), (2, 0.62), (3, 0.72)
    )
    by_size = curve("Its multiple, by the total in dollars' worth.", (800, 0.85), (2_000, 1), (10_000, 1.15))

    def wakes(self, new: NewRow) -> bool:
        return (
            new.profile.has_identifiers
            and new.outgoing
            and new.is_transfer
            and new.dollars >= self.least
            and new.row.channel not in ("check", "cash")
        )

    def may_fire(self, dossier: Dossier) -> bool:
        if not dossier.is_latest_with_stranger(dossier.signal(ContactChanged).within):
            return False
        return dossier.activity.worth(row for rows in dossier.once(self.find) for row in rows) >= self.least_total

    def find(self, dossier: Dossier) -> list[list[Payment]]:
        return new_payees(dossier, dossier.signal(ContactChanged).within)

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        changed = dossier.signal(ContactChanged).find(dossier, ("device", "email", "phone"))
        if not changed or dossier.is_settled("device", dossier.alert.device):
            return
        first = min(row.first_seen for row in changed)
        payees = [
            rows for rows in dossier.once(self.find) if rows[0].occurred_at >= first and rows[0].channel != "check"
        ]
        rows = in_order(row for paid in payees for row in paid if activity.at_least(row, self.least))
        if rows and activity.worth(rows) >= self.least_total:
            kinds = sorted({row.kind for row in changed})
            weight = (
                self.weight(len(kinds))
                * self.by_size(activity.worth(rows))
                * max(left_after_excuse(card, paid) for paid in payees)
            )
            text = (
                f"A new {listed(kinds)} appeared on {day(first)}, "
                f"and {sums(rows)} then went to {plural(len(payees), 'new payee')}."
            )
            card.concern(self.code, weight, text, [IDENTIFIERS, *card.history], [*changed, *rows])
