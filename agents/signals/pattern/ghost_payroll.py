from collections.abc import Iterable
from datetime import timedelta

from agents.catalogue.parameters import curve, days, dollars, warm_up, words
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import DAY, Activity, busiest, leading_up
from agents.detectors.parties import is_business, is_person
from agents.evidence.activity import Payment
from agents.evidence.identity import RELATIONS
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed


class GhostPayroll(MonitoredSignal):
    """Wages for several employees go to one account. It is seen from the employer's side and from the receiver's."""

    code = "ghost_payroll"
    title = "Several employees' wages to one account"
    specialist = Specialist.PATTERN
    next_step = "Ask the employer, apart from whoever runs the payroll, whether these employees exist."
    needs = (Reader.read_relations,)
    likeness = Likeness.FAN

    warm_up = warm_up(0)
    payroll_words = words(
        "payroll, salary, wages, pay, dir dep, direct dep, direct deposit, paycheck",
        "A memo that holds one of these speaks of wages.",
    )
    within = days(35, "The payments fall within this time.")
    least = dollars(200, "A smaller payment does not count.")
    weight = curve("The weight, by the number of unrelated names paid to one account.", (2, 0.55), (4, 0.8))
    unnamed = curve("Where no names are given, by the wages for one account in one run.", (1, 0), (2, 0.35), (3, 0.6))

    def wakes(self, new: NewRow) -> bool:
        row = new.row
        if row.channel != "ach" or new.dollars < self.least:
            return False
        if new.outgoing:
            return new.profile.kind != "person"
        return names.holds(row.memo, self.payroll_words) or bool(
            row.own_name and not names.is_same(row.own_name, new.profile.name)
        )

    def may_fire(self, dossier: Dossier) -> bool:
        return any(_is_repeated(dossier.activity, row, self.within) for row in dossier.latest)

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        sides = [activity.transfers_in if is_person(dossier) else activity.transfers_out]
        paid = (row for side in sides for row in leading_up(side, dossier.focus, self.within) if row.channel == "ach")
        for rows in activity.by_party(row for row in paid if activity.at_least(row, self.least)).values():
            outgoing = activity.is_outgoing(rows[0])
            people = _unrelated(
                name
                for row in rows
                if (name := row.party_name if outgoing else row.own_name) and not is_business(dossier, name)
            )
            wages = [row for row in rows if names.holds(row.memo, self.payroll_words)]
            run = busiest(wages, DAY / 2)
            if (
                len(people) > 1
                and (wages or outgoing)
                and not all(names.is_among(name, _household(dossier)) for name in people)
            ):
                text = (
                    f"Wages for {len(people)} people, {listed(people[:4])}, went to one account: "
                    f"{sums(rows)} in {len(rows)} payments."
                )
                card.concern(self.code, self.weight(len(people)), text, card.history, rows)
            elif (
                len(people) <= 1
                and (weight := self.unnamed(len(run)))
                and not is_business(dossier, rows[0].party_name if outgoing else None)
            ):
                card.concern(
                    self.code,
                    weight,
                    f"{len(run)} wages of one run, for {sums(run)}, went to one account.",
                    card.history,
                    run,
                )


def _is_repeated(activity: Activity, row: Payment, within: timedelta) -> bool:
    """Whether the same two accounts had another payment lately under another name, or just before."""
    rows = leading_up(
        activity.transfers_out if activity.is_outgoing(row) else activity.transfers_in, row.occurred_at, within
    )
    others = [
        one
        for one in rows
        if one.to_account == row.to_account and one.from_account == row.from_account and one is not row
    ]
    return any(
        (one.party_name, one.own_name) != (row.party_name, row.own_name) or row.occurred_at - one.occurred_at < DAY
        for one in others
    )


def _unrelated(people: Iterable[str]) -> list[str]:
    """One name for each surname, since a couple may both work there."""
    return list({names.core_of(name)[-1:]: name for name in people}.values())


def _household(dossier: Dossier) -> list[str | None]:
    return [dossier.profile.name, *(one.name for one in dossier.rows(RELATIONS))]
