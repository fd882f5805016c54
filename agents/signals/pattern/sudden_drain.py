from agents.catalogue.parameters import curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import before, between, since
from agents.detectors.parties import (
    PARTY_EVIDENCE,
    excuse_for,
    is_elderly,
    is_person,
    left_on_average,
    means,
    name_on,
)
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.signals.pattern.hard_to_follow import is_untraceable
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed, plural


class SuddenDrain(MonitoredSignal):
    """Within days, a private customer sends far more than they usually spend, in ways that cannot be called back."""

    code = "sudden_drain"
    title = "Savings sent away within days"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = (
        "Call the customer now, on a number held before this alert. Ask whether anyone told them to move the money."
    )
    needs = PARTY_EVIDENCE
    likeness = Likeness.SIZE

    within = days(7, "The payments fall within this time.")
    least = dollars(200, "A smaller payment does not count.")
    least_total = dollars(2_000, "A smaller total is no concern.")
    weight = curve(
        "The weight, by the total over their usual month's spending.", (0.5, 0.2), (1, 0.34), (2, 0.42), (5, 0.52)
    )
    by_size = curve("Its multiple, by the total in dollars' worth.", (2_000, 0.85), (5_000, 1), (20_000, 1.15))
    by_count = curve("Its multiple, by the number of payments.", (1, 1), (2, 1.15), (4, 1.3))
    untraceable = multiple(1.2, "Its multiple where money goes abroad, or as crypto or stored value.")
    elderly = multiple(1.2, "Its multiple for an elderly customer.")
    revocable = share(0.5, "What is left for a check or an ACH payment, which can be called back.")
    passing = share(0.5, "Where strangers had just paid in this share of it, it is not their savings.")
    not_savings = share(0.55, "What is left then: the signals of money passing through tell of it.")
    cash = share(0.85, "What is left for cash.")

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.is_transfer and new.dollars >= self.least and new.profile.kind != "business"

    def may_fire(self, dossier: Dossier) -> bool:
        return bool(dossier.once(self.find))

    def find(self, dossier: Dossier) -> list[Payment]:
        activity, start = dossier.activity, dossier.focus - self.within
        lately = [
            row for row in between(activity.transfers_out, start, dossier.focus) if activity.at_least(row, self.least)
        ]
        if activity.worth(lately) < self.least_total or not is_person(dossier):
            return []
        usual: dict[str | None, float] = {}
        for row in before(activity.transfers_out, start):
            party = activity.party(row) if row.channel != "cash" else None
            usual[party] = max(activity.dollars(row), usual.get(party, 0))
        routine = activity.explanations.routine_multiple
        rows = [
            row
            for row in lately
            if activity.dollars(row) > routine * usual.get(activity.party(row) if row.channel != "cash" else None, 0)
        ]
        return rows if activity.worth(rows) >= self.least_total else []

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        if not (rows := dossier.once(self.find)) or not (usual := means(dossier, dossier.focus - self.within)):
            return
        sent, ways = activity.worth(rows), {"check": self.revocable, "ach": self.revocable, "cash": self.cash}
        at_risk = sum(activity.worth([row]) * ways.get(row.channel or "", 1) for row in rows) / (sent or 1)
        left = at_risk * left_on_average(card, rows)
        weight = self.weight(sent / usual) * self.by_size(sent) * self.by_count(len(rows)) * left
        if any(row.channel != "cash" and is_untraceable(dossier, row) for row in rows):
            weight *= self.untraceable
        came = [
            row for row in since(activity.unusual_in, dossier.focus - 2 * self.within) if not excuse_for(dossier, [row])
        ]
        if activity.worth(came) >= sent * self.passing:
            weight *= self.not_savings
        if is_elderly(dossier):
            weight *= self.elderly
        to = listed(list(dict.fromkeys("cash" if row.channel == "cash" else name_on(dossier, row) for row in rows))[:3])
        text = (
            f"{sums(rows)} went to {to} in {plural(len(rows), 'payment')}, "
            f"{sent / usual:,.1f} times the customer's usual month."
        )
        card.concern(self.code, weight, text, card.history, rows)
