from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import MONTH, before, since, span
from agents.detectors.parties import (
    BILLING_CYCLE,
    is_business,
    is_elderly,
    is_own_name,
    left_on_average,
    means,
    usual_month,
)
from agents.evidence.identity import PROFILE
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class ElderOutflow(MonitoredSignal):
    """An elderly customer's cash withdrawals and payments to people have risen far above what they used to be."""

    code = "elder_outflow"
    title = "An elderly customer's money is draining"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = (
        "Speak to the customer alone. Ask who helps with their money, and consider telling adult protective services."
    )
    needs = (Reader.read_relations,)
    likeness = Likeness.VOLUME

    within = days(45, "The payments fall within this time.")
    least = dollars(80, "A smaller payment does not count.")
    payments = count(4, "Fewer payments are no concern.")
    least_rise = dollars(2_000, "Nor is a smaller rise over the usual.")
    weight = curve("The weight, by the rise over their usual month's spending.", (0.3, 0.3), (0.6, 0.45), (2, 0.65))
    least_multiple = multiple(2.5, "They must have risen to this multiple of the usual.")
    excused = share(
        0.75, "No less than this is left after an innocent explanation, since family may be the ones who take."
    )
    one_payment = share(0.75, "Where one payment is this share of the rise, it is judged as a payment.")

    def wakes(self, new: NewRow) -> bool:
        if not (new.outgoing and new.is_transfer and new.dollars >= self.least):
            return False
        return (new.profile.age_on(new.row.occurred_at) or 0) >= new.policy.detection.elder_age

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if not is_elderly(dossier):
            return
        start = max(dossier.focus - self.within, dossier.known_since + BILLING_CYCLE)
        personal = [
            row
            for row in activity.transfers_out
            if row.channel in ("cash", "card", "crypto")
            or not (is_business(dossier, row.party_name) or is_own_name(dossier, row))
        ]
        known = {
            party: max(row.amount for row in paid) for party, paid in activity.by_party(before(personal, start)).items()
        }
        routine = activity.explanations.routine_multiple
        rows = [
            row
            for row in since(personal, start)
            if activity.at_least(row, self.least)
            and float(row.amount) > routine * float(known.get(activity.party(row) or "", 0))
        ]
        if len(rows) < self.payments or not (spending := means(dossier, start)):
            return
        cash_before = [row for row in personal if activity.party(row) is None]
        usual = (usual_month(dossier, cash_before, start) or 0) * max(span(rows) / MONTH, 0.5)
        went = activity.worth(rows)
        rise = went - usual
        if (
            rise >= self.least_rise
            and went >= usual * self.least_multiple
            and max(map(activity.dollars, rows)) < rise * self.one_payment
        ):
            age = dossier.profile.age_on(dossier.raised_at)
            text = (
                f"{sums(rows)} left in {len(rows)} withdrawals and payments to people in "
                f"{duration(span(rows))}, far above the habit of a customer aged {age}."
            )
            card.concern(
                self.code,
                self.weight(rise / spending) * max(left_on_average(card, rows), self.excused),
                text,
                [*card.history, PROFILE],
                rows,
            )
