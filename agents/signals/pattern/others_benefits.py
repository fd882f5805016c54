from collections.abc import Sequence

from agents.catalogue.parameters import curve, days, dollars, warm_up, words
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import DAY, before, busiest, since
from agents.detectors.parties import is_person
from agents.evidence.activity import Payment
from agents.evidence.identity import RELATIONS
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import listed, plural


class OthersBenefits(MonitoredSignal):
    """Benefits or tax refunds arrive in other people's names, or from more agencies than one person would have."""

    code = "others_benefits"
    title = "Benefits paid for other people"
    specialist = Specialist.PATTERN
    next_step = "Ask how the customer knows these people, and whether the agency has made them a representative payee."
    needs = (Reader.read_relations,)
    likeness = Likeness.FAN

    warm_up = warm_up(0)
    benefit_words = words(
        "unemployment, unemp, ui, uc, benefit, benefits, workforce, employment, labor, edd, treas, treasury, "
        "irs, tax ref, "
        "tax refund, ssa, soc sec, social security, ssi, va, sba, fema, revenue, disability, relief",
        "A payer's name or a memo that holds one of these speaks of a public payment.",
    )
    unemployment_words = words(
        "unemployment, unemp, ui, uc, workforce, employment, labor, edd", "The same, of unemployment benefit."
    )
    within = days(60, "The payments fall within this time.")
    least = dollars(100, "A smaller payment does not count.")
    weight = curve("The weight, by the number of other names.", (1, 0.25), (2, 0.55), (4, 0.8))
    by_agencies = curve(
        "The least weight, by the number of agencies that pay unemployment benefit.", (1, 0), (2, 0.5), (3, 0.7)
    )
    by_claims = curve("The least weight, by the payments of one agency within five days.", (2, 0), (3, 0.5), (5, 0.7))

    def _is_benefit(self, row: Payment) -> bool:
        """A company pays no benefit, whatever it is called, and though its check says "labor"."""
        is_worded = names.holds(row.party_name, self.benefit_words) or names.holds(row.memo, self.benefit_words)
        return is_worded and row.channel != "card" and names.LEGAL_FORMS.isdisjoint(names.words_of(row.party_name)[-1:])

    def wakes(self, new: NewRow) -> bool:
        return not new.outgoing and new.dollars >= self.least and self._is_benefit(new.row)

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        benefits = [
            row for row in activity.transfers_in if self._is_benefit(row) and activity.at_least(row, self.least)
        ]
        if not activity.recent(benefits):
            return
        rows, profile = since(benefits, dossier.focus - self.within), dossier.profile
        family = [
            profile.name,
            *(one.name for one in dossier.rows(RELATIONS)),
            *(row.own_name for row in before(benefits, dossier.focus - self.within)),
        ]
        others = [
            row
            for row in rows
            if row.own_name
            and profile.name
            and not names.is_among(row.own_name, family)
            and not names.shares_surname(row.own_name, profile.name)
        ]
        people = list({names.core_of(row.own_name): str(row.own_name) for row in others}.values())
        unemployment = [
            row for row in rows if names.holds(f"{row.party_name or ''} {row.memo or ''}", self.unemployment_words)
        ]
        agencies = activity.by_party(unemployment)
        claims = (
            max((busiest(paid, 5 * DAY) for paid in activity.by_party(rows).values()), key=len, default=[])
            if is_person(dossier)
            else []
        )
        found: list[tuple[float, str, Sequence[Payment]]] = [
            (self.weight(len(people)) if people else 0, f"in other names: {listed(people[:4])}", others),
            (self.by_agencies(len(agencies)), f"from {len(agencies)} unemployment agencies", unemployment),
            (self.by_claims(len(claims)), "from one agency within days", claims),
        ]
        weight, how, paid = max(found, key=lambda one: one[0])
        if weight and paid:
            card.concern(
                self.code,
                weight,
                f"{plural(len(paid), 'public payment')} for {sums(paid)} came {how}.",
                card.history,
                paid,
            )
