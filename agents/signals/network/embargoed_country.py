from collections.abc import Iterable
from datetime import date

from agents.catalogue.parameters import share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import in_order
from agents.detectors.parties import countries_on, with_countries
from agents.evidence.identity import PROFILE
from agents.policy.policy import Policy
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import country_name, listed, plural


def _embargoed(policy: Policy, countries: Iterable[str | None], on: date) -> set[str]:
    return {
        country
        for country in countries
        if country
        for embargo in policy.hard_stops.embargoes
        if embargo.holds(country, on)
    }


class EmbargoedCountry(MonitoredSignal):
    """An embargoed country stands on a payment, an account, a customer, an IBAN or a BIC. It forces a review."""

    code = "embargoed_country"
    title = "Embargoed country"
    specialist = Specialist.NETWORK
    fact = "country"
    next_step = "Find out whether a licence or an exemption covers it. If not, block or reject the payment, and report."
    likeness = Likeness.COUNTRY

    warm_up = warm_up(0)
    weight = share(0.9, "Its weight.")

    def wakes(self, new: NewRow) -> bool:
        countries = [new.profile.country, new.profile.account_country]
        countries += countries_on(new.row) if with_countries([new.row]) else ()
        return any(countries) and bool(_embargoed(new.policy, countries, new.row.occurred_at.date()))

    def judge(self, card: Scorecard) -> None:
        dossier, activity, policy = card.dossier, card.activity, card.dossier.policy
        found = [
            (row, countries)
            for row in with_countries((*dossier.in_question, *activity.recent(activity.rows)))
            if (seen := countries_on(row)) and (countries := _embargoed(policy, seen, row.occurred_at.date()))
        ]
        if rows := in_order(row for row, _ in found):
            countries = {country for _, countries in found for country in countries}
            text = f"{plural(len(rows), 'transaction')} for {sums(rows)} involved {_named(countries)}, under embargo."
            card.concern(self.code, self.weight, text, card.history, rows, hard_stop=True)
        profile, today = dossier.profile, dossier.raised_at.date()
        if countries := _embargoed(policy, (profile.country, profile.account_country, dossier.alert.ip_country), today):
            text = f"The customer, their account or their connection is in {_named(countries)}, under embargo."
            card.concern(
                self.code,
                self.weight,
                text,
                [PROFILE, *card.history],
                filter(None, [dossier.transaction]),
                hard_stop=True,
            )


def _named(countries: set[str]) -> str:
    return listed(sorted(map(country_name, countries)))
