import math
from collections import defaultdict

from agents.catalogue.parameters import count, curve, dollars, multiple, share, words
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import (
    MOVING,
)
from agents.detectors.parties import (
    excuse_for,
    is_business,
    is_person,
    name_on,
)
from agents.evidence.activity import Payment
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, amount_of, sums
from cases.lifecycle.findings import Specialist


class AlteredCheck(MonitoredSignal):
    """A check was disowned, or one to somebody new repeats a number, is out of series or is far above the others."""

    code = "altered_check"
    title = "A check unlike the customer's own"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Show the customer the check's image, and ask whether they wrote it, to this payee and for this sum."
    needs = (Reader.read_relations,)
    likeness = Likeness.SIZE

    least = dollars(500, "A smaller check does not count.")
    least_history = count(3, "Earlier checks that show the customer's series and sums.")
    repeated = share(0.65, "Its weight where the number was paid before.")
    disowned_words = words(
        "altered, forged, forgery, counterfeit, fictitious, fraud, fraudulent, unauthorized, refer to maker",
        "A check that was returned with one of these in the reason was disowned.",
    )
    disowned = share(0.65, "Its weight then.")
    gap = count(100, "A number this far from every earlier one is out of series.")
    out_of_series = share(0.52, "Its weight then.")
    weight = curve(
        "Otherwise the weight, by the sum over the customer's largest earlier check.",
        (1, 0),
        (1.5, 0.28),
        (3, 0.42),
        (8, 0.5),
    )
    to_business = share(0.7, "What is left of that where the customer or the payee is a business.")
    least_multiple = multiple(1.5, "A check under this multiple of the largest earlier one is not far above it.")
    by_count = curve("The weight's multiple, by the number of such checks.", (1, 1), (2, 1.3), (4, 1.5))

    def wakes(self, new: NewRow) -> bool:
        return (new.outgoing or bool(new.row.reverses)) and new.row.channel == "check" and new.dollars >= self.least

    def judge(self, card: Scorecard) -> None:
        activity = card.activity
        checks = [
            row for row in activity.rows if row.channel == "check" and activity.is_outgoing(row) and not row.reverses
        ]
        found: dict[Payment, tuple[float, str]] = {}
        numbers: dict[str | None, set[int | None]] = defaultdict(set)
        payees, largest, history = set[str | None](), 0.0, 0
        for row in checks:
            series, is_new = numbers[row.from_account], activity.party(row) not in payees or activity.party(row) is None
            doubt, back = None, activity.reversals.get(row.id)
            if activity.at_least(row, self.least):
                if back and names.holds(back.memo, self.disowned_words):
                    doubt = self.disowned, "was returned as not the customer's own"
                elif is_new and history >= self.least_history:
                    doubt = self._doubt(card, row, series, largest)
            if doubt and row.occurred_at >= activity.start:
                found[row] = doubt
            elif row.status in MOVING:
                payees.add(activity.party(row))
                series.add(_number(row))
                largest, history = max(largest, activity.dollars(row)), history + 1
        if found:
            row = max(found, key=found.__getitem__)
            weight, why = found[row]
            new = "" if row.id in activity.reversals else ", a new payee,"
            text = f"A check of {amount_of(row)} to {name_on(card.dossier, row)}{new} {why}"
            text += f"; {len(found)} such checks came to {sums(found)}." if len(found) > 1 else "."
            card.concern(self.code, weight * self.by_count(len(found)), text, card.history, found)

    def _doubt(
        self, card: Scorecard, row: Payment, series: set[int | None], largest: float
    ) -> tuple[float, str] | None:
        number, earlier = _number(row), [one for one in series if one is not None]
        if number is not None and number in series:
            return self.repeated, f"bears number {number}, which had been paid before"
        if (
            number is not None
            and len(earlier) >= self.least_history
            and min(abs(number - one) for one in earlier) >= self.gap
        ):
            return self.out_of_series, f"bears number {number}, far outside the customer's series"
        dossier = card.dossier
        times = card.activity.worth([row]) / (largest or math.inf)
        if times < self.least_multiple:
            return None
        in_business = is_business(dossier, row.party_name) or not is_person(dossier)
        excuse = excuse_for(dossier, [row])
        left = min(excuse.left if excuse else 1, self.to_business if in_business else 1)
        return self.weight(times) * left, f"is {times:,.1f} times the customer's largest earlier check"


def _number(row: Payment) -> int | None:
    digits = [word for word in names.words_of(row.reference) if word.isdigit()]
    return int(digits[0]) if len(digits) == 1 else None
