from itertools import takewhile

from agents.catalogue.parameters import count, curve, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.outcomes import about, guilt, held_against, read_outcomes
from agents.evidence.network import COUNTERPARTY
from agents.evidence.outcomes import PARTY_OUTCOMES, PARTY_PAYMENTS
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, plural


class PartyInFraud(Signal):
    """The other party to the payment was in a confirmed fraud, whoever's case that was."""

    code = "party_in_fraud"
    title = "Known fraud at the other party"
    specialist = Specialist.NETWORK
    next_step = "Read the earlier fraud outcomes, and see whether this payment follows the same course."
    needs = (read_outcomes,)
    likeness = Likeness.NEAR_FRAUD

    weight = share(0.65, "Its weight where the party itself was found fraudulent.")
    latest_outcomes = count(5, "Otherwise what is left is the share of fraud among this many of its latest outcomes.")
    by_reach = curve(
        "And of that, by its frauds for each recent payer: every supermarket has some.", (0.02, 0.25), (0.2, 1)
    )

    def judge(self, card: Scorecard) -> None:
        dossier, party = card.dossier, card.dossier.other_party
        known = about(dossier.rows(PARTY_OUTCOMES), party)
        if not party or not (frauds := held_against(dossier, known, party)):
            return
        worst = max(guilt(dossier, row, party) for row in frauds)
        weight = self.weight * worst
        if not any(row.about == f"account {party}" for row in frauds):
            latest, [popularity] = known[: self.latest_outcomes], dossier.rows(COUNTERPARTY)
            weight *= sum(row.fraud for row in latest) / len(latest)
            weight *= self.by_reach(len(frauds) / max(popularity.recent_payers, 1))
        text = (
            f"{dossier.name_of(party)} was in {plural(len(frauds), 'confirmed fraud')} among its latest "
            f"{plural(len(known), 'outcome')}, the last known on {day(frauds[0].known_at)}."
        )
        if unreported := list(takewhile(lambda row: not row.fraud, dossier.rows(PARTY_PAYMENTS))):
            text += f" No fraud has been reported on {plural(len(unreported), 'later payment')} to it."
        card.concern(self.code, weight, text, [PARTY_OUTCOMES, COUNTERPARTY, PARTY_PAYMENTS], frauds)
