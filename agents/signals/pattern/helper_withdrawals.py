from collections import defaultdict

from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import MONTH, since, span
from agents.detectors.parties import BILLING_CYCLE, is_elderly, is_person, means, usual_month
from agents.evidence.activity import Payment
from agents.evidence.identity import PROFILE, RELATIONS
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day


class HelperWithdrawals(MonitoredSignal):
    """Somebody who acts for a private customer has begun to take cash, or to pay themselves, far more than before."""

    code = "helper_withdrawals"
    title = "A helper is taking the customer's money"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Speak to the customer without the helper, and ask the helper for receipts."
    needs = (Reader.read_relations,)
    likeness = Likeness.VOLUME

    within = days(60, "The payments fall within this time.")
    least = dollars(80, "A smaller payment does not count.")
    payments = count(2, "Fewer payments are no concern.")
    least_total = dollars(1_200, "Nor is a smaller total.")
    least_multiple = multiple(2.5, "Nor one under this multiple of what the helper used to take in such a time.")
    weight = curve(
        "The weight, by the total over the customer's usual month's spending.", (0.3, 0.3), (0.6, 0.46), (2, 0.7)
    )
    not_elderly = share(0.6, "What is left where the customer is not elderly.")

    def wakes(self, new: NewRow) -> bool:
        is_old = (new.profile.age_on(new.row.occurred_at) or 0) >= new.policy.detection.elder_age
        return (
            new.outgoing
            and new.is_transfer
            and new.dollars >= self.least
            and (is_old or new.row.conductor is not None)
            and new.profile.kind != "business"
        )

    def _helper_on(self, dossier: Dossier, row: Payment) -> str | None:
        """Who conducted it or received it, if that is not the customer but somebody who acts for them."""
        relations, profile = dossier.rows(RELATIONS), dossier.profile
        helpers = [
            one for one in relations if one.acts_for_customer and one.kind in ("attorney", "signer", "joint_holder")
        ]
        if row.conductor and row.conductor != profile.customer and not names.is_same(row.conductor, profile.name):
            return next((one.name for one in relations if one.customer == row.conductor and one.name), row.conductor)
        for one in helpers:
            if (one.customer and one.customer == row.party_customer) or names.is_same(row.party_name, one.name):
                return one.name or one.customer
        return None

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if not (dossier.rows(RELATIONS) or any(row.conductor for row in activity.transfers_out)) or not is_person(
            dossier
        ):
            return
        start, taken = max(dossier.focus - self.within, dossier.known_since + BILLING_CYCLE), defaultdict(list)
        for row in activity.transfers_out:
            if activity.at_least(row, self.least) and (helper := self._helper_on(dossier, row)):
                taken[helper].append(row)
        for helper, all_rows in taken.items():
            rows = since(all_rows, start)
            if len(rows) < self.payments or not activity.recent(rows) or not (spending := means(dossier, start)):
                continue
            usual = (usual_month(dossier, all_rows, start) or 0) * max(span(rows) / MONTH, 1)
            if (went := activity.worth(rows)) >= max(self.least_total, usual * self.least_multiple):
                weight = self.weight(went / spending) * (1 if is_elderly(dossier) else self.not_elderly)
                text = (
                    f"{helper} withdrew or received {sums(rows)} of the customer's money in {len(rows)} "
                    f"transactions since {day(rows[0].occurred_at)}."
                )
                card.concern(self.code, weight, text, [*card.history, RELATIONS, PROFILE], rows)
