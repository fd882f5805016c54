from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import DAY, before
from agents.detectors.parties import (
    PARTY_EVIDENCE,
    far_countries,
    is_abroad,
    is_business,
    is_person,
    left_after_excuse,
    name_on,
    new_payees,
)
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist


class FirstLargeWire(MonitoredSignal):
    """A business sends a new payee far more than it usually pays anyone, as when an executive is impersonated."""

    code = "first_large_wire"
    title = "A business's large wire to a new payee"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Call whoever is said to have ordered the payment, on a number held before this alert."
    needs = PARTY_EVIDENCE
    likeness = Likeness.SIZE

    least = dollars(7_500, "A smaller wire does not count.")
    within = days(14, "The payee was first paid in this time.")
    weight = curve(
        "The weight, by the wire over the largest earlier transfer.", (0.5, 0.2), (1, 0.34), (2, 0.44), (5, 0.55)
    )
    suspect_payee = multiple(
        1.35, "Its multiple where the payee is a private person, in a new country, or on a new account."
    )
    usual_wires = count(4, "A customer who wired this many other payees as much before does so in the course of trade.")
    in_trade = share(0.6, "What is left then.")

    def wakes(self, new: NewRow) -> bool:
        return (
            new.outgoing
            and new.row.channel in ("wire", "ach")
            and new.dollars >= self.least
            and new.profile.kind != "person"
        )

    def may_fire(self, dossier: Dossier) -> bool:
        return dossier.is_latest_with_stranger(self.within)

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        for paid in () if is_person(dossier) else new_payees(dossier, self.within):
            if not (
                rows := [row for row in paid if row.channel in ("wire", "ach") and activity.at_least(row, self.least)]
            ):
                continue
            earlier, first = before(activity.transfers_out, rows[0].occurred_at), rows[0]
            if not (largest := activity.worth(sorted(earlier, key=activity.dollars)[-1:])):
                continue
            weight = self.weight(activity.worth(rows) / largest) * left_after_excuse(card, rows)
            countries = {country for row in earlier if row.channel == "wire" for country in far_countries(dossier, row)}
            is_private = first.party_name is not None and not is_business(dossier, first.party_name)
            new_since = first.occurred_at - dossier.policy.detection.new_account_days * DAY
            new_country = is_abroad(dossier, first) and not far_countries(dossier, first) <= countries
            if is_private or new_country or (first.party_opened_at and first.party_opened_at > new_since):
                weight *= self.suspect_payee
            if (
                len({row.to_account for row in earlier if row.channel == "wire" and activity.at_least(row, self.least)})
                >= self.usual_wires
            ):
                weight *= self.in_trade
            text = (
                f"{sums(rows)} was sent to {name_on(dossier, first)}, a new payee: "
                f"{activity.worth(rows) / largest:,.1f} times the largest earlier transfer."
            )
            card.concern(self.code, weight, text, card.history, rows)
