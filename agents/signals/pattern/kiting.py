from agents.catalogue.parameters import count, curve, days, dollars, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import leading_up, span
from agents.detectors.parties import is_family, is_own_name, name_on
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration


class Kiting(MonitoredSignal):
    """Checks of like size go back and forth with the customer's other bank, or one party, to use the float."""

    code = "kiting"
    title = "Checks going back and forth"
    specialist = Specialist.PATTERN
    fact = "flow"
    next_step = "Compare the collected balance with the ledger balance, and ask the other bank about its account."
    likeness = Likeness.TRAIL

    warm_up = warm_up(0)
    least = dollars(500, "A smaller check does not count.")
    within = days(21, "The checks fall within this time.")
    each_way = count(2, "There must be this many in each direction.")
    balance = share(0.5, "The smaller direction must come to this share of the larger.")
    weight = curve("The weight, by the number of checks.", (4, 0.5), (6, 0.72), (12, 0.9))

    def wakes(self, new: NewRow) -> bool:
        return new.row.channel == "check" and new.dollars >= self.least

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        lately = leading_up(activity.rows, dossier.focus, self.within)
        checks = [
            row for row in lately if row.channel == "check" and activity.at_least(row, self.least) and not row.reverses
        ]
        if len(checks) < 2 * self.each_way:
            return
        # In a circle of three, one of the customer's other accounts pays in and another is paid.
        own = [row for row in checks if is_own_name(dossier, row) or is_family(dossier, row)]
        for rows in sorted([own, *activity.by_party(checks).values()], key=len, reverse=True):
            went = [row for row in rows if activity.is_outgoing(row)]
            came = [row for row in rows if not activity.is_outgoing(row)]
            smaller, larger = sorted([activity.worth(went), activity.worth(came)])
            if min(len(went), len(came)) >= self.each_way and smaller >= larger * self.balance:
                text = (
                    f"{len(came)} checks for {sums(came)} came from {name_on(dossier, came[-1])}, and {len(went)} for "
                    f"{sums(went)} went back, in {duration(span(rows))}."
                )
                card.concern(self.code, self.weight(len(rows)), text, card.history, rows)
                return
