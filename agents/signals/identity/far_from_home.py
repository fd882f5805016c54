from agents.catalogue.parameters import days, multiple, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import before, since
from agents.evidence.activity import Payment
from agents.evidence.identity import IDENTIFIERS, PROFILE
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import country_name, listed, plural

# Airlines, car hire and hotels have ranges of their own; the rest are carriers, lodging and travel agents.
TRAVEL_CATEGORIES = {*map(str, range(3000, 4000)), "4112", "4411", "4511", "4722", "7011", "7512"}


class FarFromHome(Signal):
    """The connection was abroad or far from home, and nothing shows that the customer is on a trip."""

    code = "far_from_home"
    title = "Far from home"
    specialist = Specialist.IDENTITY
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = (Reader.read_identifiers,)
    explanations = {"traveller": "Signs of a trip"}
    likeness = Likeness.PLACE

    kilometres = multiple(500, "From this distance a connection is far from home.")
    abroad = share(0.38, "Its weight in another country.")
    far = share(0.25, "Its weight in the same country.")
    on_own_device = share(0.06, "Its weight on the customer's own device.")
    tickets_within = days(60, "Travel bought within this time shows a trip.")
    lead = days(0.5, "A payment shows a trip only if it came this long before the alert.")

    def judge(self, card: Scorecard) -> None:
        dossier, alert, home = card.dossier, card.dossier.alert, card.dossier.profile.country
        card.measure(distance_km=alert.distance_km)
        places = []
        if abroad := bool(home and alert.ip_country and alert.ip_country != home):
            places.append(
                f"in {country_name(alert.ip_country or '')} while the customer lives in {country_name(home or '')}"
            )
        if (alert.distance_km or 0) >= self.kilometres:
            places.append(f"{alert.distance_km:,.0f} km from home")
        if not places:
            return
        text = f"The connection was {listed(places)}"
        if trip := self._signs_of_a_trip(dossier):
            card.clear(
                "traveller", f"{text}, and {plural(len(trip), 'earlier payment')} show a trip.", card.history, trip
            )
        elif dossier.is_settled("device", alert.device):
            card.concern(self.code, self.on_own_device, f"{text}, but from their own device.", [PROFILE, IDENTIFIERS])
        else:
            card.concern(self.code, self.abroad if abroad else self.far, f"{text}.", [PROFILE])

    def _signs_of_a_trip(self, dossier: Dossier) -> list[Payment]:
        """Tickets bought beforehand, or card payments in that country on earlier days. A thief's device has no trip."""
        alert = dossier.alert
        if alert.proxy or alert.impossible_travel:
            return []
        cards = [row for row in before(dossier.activity.debits, dossier.focus - self.lead) if row.channel == "card"]
        there = [
            row for row in cards if row.to_country and alert.ip_country == row.to_country != dossier.profile.country
        ]
        if alert.device and not dossier.is_settled("device", alert.device):
            return there
        return [
            *(row for row in since(cards, dossier.focus - self.tickets_within) if row.mcc in TRAVEL_CATEGORIES),
            *there,
        ]
