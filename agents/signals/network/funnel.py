from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import MONTH, before, in_order, since, span
from agents.detectors.parties import left_in_trade, usual_month
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class Funnel(MonitoredSignal):
    """Cash is paid in at many branches, or by many people, as when it is gathered to be drawn elsewhere."""

    code = "funnel"
    title = "Cash paid in at many branches"
    specialist = Specialist.NETWORK
    fact = "flow"
    next_step = "Ask who made the deposits and why, and see the branches' records of who came in."
    likeness = Likeness.FAN

    within = days(21, "The deposits fall within this time.")
    least = dollars(400, "A smaller deposit does not count.")
    places = count(3, "Fewer new branches, or new depositors, are no concern.")
    least_total = dollars(5_000, "Nor is a smaller total.")
    weight = curve("The weight, by their number.", (3, 0.46), (6, 0.7))
    usual_multiple = multiple(2, "Cash under this multiple of the earlier months' is as usual.")
    usual_cash = share(0.7, "What is left then.")
    drawn = share(0.5, "The money was drawn if this share of it left again.")
    if_drawn = multiple(1.35, "The weight's multiple then.")

    def wakes(self, new: NewRow) -> bool:
        return (
            new.row.channel == "cash"
            and not new.outgoing
            and new.dollars >= self.least
            and bool(new.row.branch or new.row.conductor)
        )

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        start = dossier.focus - self.within
        rows, earlier = (
            [row for row in since(activity.cash_in, start) if activity.at_least(row, self.least)],
            before(activity.cash_in, start),
        )
        if activity.worth(rows) < self.least_total:
            return
        branches = {row.branch for row in rows} - {None, *(row.branch for row in earlier)}
        people = {row.conductor for row in rows} - {
            None,
            dossier.profile.customer,
            dossier.profile.name,
            *(row.conductor for row in earlier),
        }
        if (places := max(len(branches), len(people))) < self.places:
            return
        usual = (usual_month(dossier, activity.cash_in, start) or 0) * (self.within / MONTH)
        as_usual = activity.worth(rows) < usual * self.usual_multiple
        weight = self.weight(places) * (left_in_trade(dossier) if as_usual or not usual else 1)
        weight *= self.usual_cash if as_usual else 1
        where = f"at {len(branches)} new branches" if len(branches) >= len(people) else f"by {len(people)} new people"
        text = f"{len(rows)} cash deposits for {sums(rows)} were made {where} in {duration(span(rows))}"
        debits = since(activity.unusual_out, rows[0].occurred_at)
        if activity.worth(debits) >= self.drawn * activity.worth(rows):
            weight, text, rows = (
                weight * self.if_drawn,
                f"{text}, and {sums(debits)} was drawn",
                in_order([*rows, *debits]),
            )
        card.concern(self.code, weight, f"{text}.", card.history, rows)
