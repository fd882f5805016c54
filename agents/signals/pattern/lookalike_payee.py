from collections.abc import Sequence

from rapidfuzz import fuzz

from agents.catalogue.parameters import curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors import names
from agents.detectors.activity import DAY, before
from agents.detectors.parties import far_countries, is_abroad, is_own_name
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import plural


class LookalikePayee(MonitoredSignal):
    """A large payment goes to a new account under the name, or nearly the name, of a payee that the customer knows."""

    code = "lookalike_payee"
    title = "A known payee's name on a new account"
    specialist = Specialist.PATTERN
    fact = "strangers"
    next_step = "Call the supplier on a number held before this alert, and ask whether their bank details changed."
    likeness = Likeness.STRANGERS

    least = dollars(1_000, "A smaller payment does not count.")
    within = days(30, "The account was first paid in this time.")
    likeness_of_names = share(0.86, "Two names are nearly the same from this similarity.")
    weight = curve("The weight, by the sum in dollars' worth.", (1_000, 0.35), (3_000, 0.5), (20_000, 0.65))
    suspect_account = multiple(1.25, "Its multiple where the new account is abroad, or was opened lately.")
    same_way = share(0.75, "What is left where the name is the very same, and so is the way and the size of payment.")

    def wakes(self, new: NewRow) -> bool:
        return (
            new.outgoing
            and new.dollars >= self.least
            and new.row.party_name is not None
            and new.row.channel not in ("card", "cash")
        )

    def may_fire(self, dossier: Dossier) -> bool:
        return dossier.is_latest_with_stranger(self.within)

    def _is_alike(self, one: str | None, other: str | None) -> bool:
        first, second = (" ".join(names.core_of(name)) for name in (one, other))
        return names.is_same(one, other) or (
            bool(first) and fuzz.token_sort_ratio(first, second) >= 100 * self.likeness_of_names
        )

    def judge(self, card: Scorecard) -> None:
        dossier, activity = card.dossier, card.activity
        payees = activity.by_party(
            row for row in activity.transfers_out if row.party_name and row.to_account and row.channel != "card"
        )
        for rows in payees.values():
            first = rows[0]
            if (
                first.occurred_at < dossier.focus - self.within
                or activity.worth(rows) < self.least
                or is_own_name(dossier, first)
            ):
                continue
            namesakes = (
                paid
                for paid in payees.values()
                if paid[0].occurred_at < first.occurred_at - DAY
                and self._is_alike(paid[0].party_name, first.party_name)
            )
            usual = before(max(namesakes, key=len, default=[]), first.occurred_at)
            if usual:
                text = (
                    f"{sums(rows)} went to a new account under the name {first.party_name}. The customer had made "
                    f"{plural(len(usual), 'payment')} to {usual[-1].party_name} at another account."
                )
                card.concern(
                    self.code,
                    self.weight(activity.worth(rows)) * self._multiple(dossier, first, usual),
                    text,
                    card.history,
                    rows,
                )

    def _multiple(self, dossier: Dossier, first: Payment, usual: Sequence[Payment]) -> float:
        new_since = first.occurred_at - dossier.policy.detection.new_account_days * DAY
        moved_abroad = is_abroad(dossier, first) and far_countries(dossier, first) != far_countries(dossier, usual[-1])
        if moved_abroad or (first.party_opened_at and first.party_opened_at > new_since):
            return self.suspect_account
        as_large = (
            first.amount <= float(max(row.amount for row in usual)) * dossier.policy.explanations.routine_multiple
        )
        return (
            self.same_way
            if as_large and (first.party_name, first.channel) == (usual[-1].party_name, usual[-1].channel)
            else 1
        )
