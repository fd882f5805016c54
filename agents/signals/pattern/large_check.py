from agents.catalogue.parameters import curve, days, dollars
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import before, since
from agents.detectors.parties import is_person, left_on_average, means, name_on
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist


class LargeCheck(Signal):
    """A private customer deposits a check from somebody new that is large for them. It may yet come back unpaid."""

    code = "large_check"
    title = "A large check from somebody new"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Call the paying bank to confirm the check, and consider a hold."
    needs = (Reader.read_relations,)
    likeness = Likeness.SIZE

    least = dollars(1_500, "A smaller check does not count.")
    within = days(7, "It was deposited in this time.")
    weight = curve("The weight, by the check over the customer's usual month.", (0.5, 0.15), (1, 0.3), (5, 0.4))

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        start = dossier.focus - self.within
        checks = [
            row
            for row in since(activity.transfers_in, start)
            if row.channel == "check" and activity.at_least(row, self.least)
        ]
        if not checks or not is_person(dossier):
            return
        known = {activity.party(row) for row in before(activity.transfers_in, start)} - {None}
        if rows := [row for row in checks if activity.party(row) not in known]:
            came = activity.worth(rows)
            weight = self.weight(came / (means(dossier, start) or came or 1)) * left_on_average(card, rows)
            text = (
                f"{sums(rows)} was deposited by check from {name_on(dossier, rows[-1])}, "
                "who had not paid the customer before."
            )
            card.concern(self.code, weight, text, card.history, rows)
