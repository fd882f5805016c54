from agents.catalogue.parameters import curve, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import in_order
from agents.detectors.fans import largest_sum
from agents.detectors.parties import far_countries, with_countries
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import country_name, listed, plural


class ListedCountry(MonitoredSignal):
    """Transactions, attempts too, have their far end in a country on one of the policy's lists."""

    code = "listed_country"
    title = "High-risk country"
    specialist = Specialist.NETWORK
    fact = "country"
    next_step = "Ask who the counterparties are and what the payments were for, and see invoices or contracts."
    explanations = {"usual_remittance": "Regular remittances"}
    likeness = Likeness.COUNTRY

    by_size = curve(
        "The multiple of the list's weight, by the total in dollars' worth.", (300, 0.5), (5_000, 1), (50_000, 1.15)
    )
    excusable = share(0.5, "Routine payments are no concern on a list that weighs less than this.")

    def wakes(self, new: NewRow) -> bool:
        row = new.row
        country = (row.to_country if new.outgoing else row.from_country) or row.party_country
        return country is not None and any(country in one.countries for one in new.policy.country_lists)

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        home = dossier.profile.account_country
        rows = [
            row
            for row in with_countries(activity.recent(activity.rows))
            if activity.counterparty(row) not in activity.accounts
        ]
        # A bank in a listed country does not report every payment at home.
        abroad = [
            (row, far)
            for row in rows
            if (far := far_countries(dossier, row)) and not (row.from_country and row.from_country == row.to_country)
        ]
        for country_list in dossier.policy.country_lists if abroad else ():
            found = [
                (row, one)
                for row, far in abroad
                for one in far
                if one != home and country_list.holds(one, row.occurred_at.date())
            ]
            if not (listed_rows := in_order(row for row, _ in found)):
                continue
            countries = listed(sorted({country_name(one) for _, one in found}))
            text = (
                f"{plural(len(listed_rows), 'transaction')} for {sums(listed_rows)} involved {countries}, "
                f"on the list “{country_list.name}”"
            )
            if country_list.weight < self.excusable and all(map(activity.is_routine, listed_rows)):
                text += ", with the same people and sums as in earlier months."
                card.clear("usual_remittance", text, card.history, listed_rows)
            else:
                weight = country_list.weight * self.by_size(largest_sum(activity, listed_rows))
                card.concern(self.code, weight, f"{text}.", card.history, listed_rows)
