import math
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

from agents.catalogue.parameters import alert_size, alert_weight, curve, dollars, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import (
    Activity,
    between,
    leading_up,
    total,
)
from agents.detectors.habits import habit
from agents.detectors.parties import (
    left_in_trade,
    left_on_average,
)
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration

# Of the credits that wait for a debit, the latest are tried. Older ones make episodes with earlier debits.
CREDITS_TRIED = 50


class Episode(NamedTuple):
    """Money in, and most of it out again soon."""

    credits: Sequence[Payment]
    debits: Sequence[Payment]


class RapidMovement(MonitoredSignal):
    """Money leaves about as soon as it arrives. Routine money, such as a salary that pays the rent, does not count."""

    code = "rapid_movement"
    title = "Money in and straight out"
    specialist = Specialist.PATTERN
    fact = "flow"
    next_step = "Ask who the counterparties are and what the payments were for, and see invoices or contracts."
    needs = (Reader.read_relations,)
    explanations = {"usual_turnover": "Turnover as in earlier months"}
    likeness = Likeness.SPEED

    warm_up = warm_up(65)
    alert_weight = alert_weight(0.5)
    alert_size = alert_size(10_000)
    passed_on = share(0.7, "This share of what came in must leave.")
    most_passed = multiple(2, "More than this multiple of it leaving is other money.")
    converted_multiple = multiple(3, "In another currency, the sums may differ by this multiple.")
    weight = curve("The weight, by the number of episodes.", (1, 0.36), (2, 0.55), (4, 0.7))
    small = dollars(1_500, "A single episode with no payment this large is small.")
    left_if_small = share(0.7, "What is left then.")

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.is_transfer and new.dollars >= new.policy.detection.notable_transfer

    def may_fire(self, dossier: Dossier) -> bool:
        activity = dossier.activity
        return not dossier.is_latest_routine and sum(map(activity.dollars, activity.unusual_in)) >= self.alert_size

    def find(self, dossier: Dossier) -> list[Episode]:
        """The episodes under review, unless they are the customer's habit."""
        episodes = dossier.once(self._under_review)
        habit = dossier.once(self._habit) if episodes else None
        return [] if habit else episodes

    def _under_review(self, dossier: Dossier) -> list[Episode]:
        return self.episodes(dossier.activity)

    def _habit(self, dossier: Dossier) -> str | None:
        return habit(
            dossier, credits_of(dossier.once(self._under_review)), lambda period: credits_of(self.episodes(period))
        )

    def episodes(self, activity: Activity) -> list[Episode]:
        if not (credits := activity.unusual_in):
            return []
        debits, window = activity.unusual_out, timedelta(hours=activity.settings.pass_through_hours)
        episodes, used = [], set[Payment]()
        for debit in debits:
            waiting = [
                row for row in leading_up(credits, debit.occurred_at, window)[-CREDITS_TRIED:] if row not in used
            ]
            if not waiting or debit in used:
                continue
            leaving = [row for row in between(debits, waiting[0].occurred_at, debit.occurred_at) if row not in used]
            if episode := self._episode(activity, waiting, leaving):
                episodes.append(episode)
                used.update(episode.credits, episode.debits)
        return episodes

    def _episode(self, activity: Activity, waiting: list[Payment], leaving: list[Payment]) -> Episode | None:
        last, notable = leaving[-1], activity.settings.notable_transfer
        if not (credits := [row for row in waiting if row.currency == last.currency]):
            smaller, larger = sorted(activity.dollars(row) for row in (waiting[-1], last))
            alike = larger == math.inf or larger < smaller * self.converted_multiple
            return Episode(waiting[-1:], [last]) if alike and activity.at_least(last, notable) else None
        debits = [row for row in leaving if row.currency == last.currency]
        came, went, gone = total(credits), total(debits), 0
        # An unrelated earlier credit must not hide a later one that did pass through.
        for first, credit in enumerate(credits):
            while debits[gone].occurred_at < credit.occurred_at:
                went -= debits[gone].amount
                gone += 1
            size = activity.size(came, last.currency)
            if came and (size is None or size >= notable) and self.passed_on <= float(went / came) <= self.most_passed:
                return Episode(credits[first:], debits[gone:])
            came -= credit.amount
        return None

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if not (episodes := dossier.once(self._under_review)):
            return
        credits, debits = credits_of(episodes), [row for episode in episodes for row in episode.debits]
        longest = max(episode.debits[-1].occurred_at - episode.credits[0].occurred_at for episode in episodes)
        times = f" again in {len(episodes)} episodes, each" if len(episodes) > 1 else ""
        text, rows = (
            f"{sums(credits)} came in and {sums(debits)} left{times} within {duration(longest)}",
            [*credits, *debits],
        )
        if usual := dossier.once(self._habit):
            card.clear("usual_turnover", f"{text}, {usual}.", card.history, rows)
            return
        card.measure(pass_throughs=len(episodes))
        weight = self.weight(len(episodes))
        if len(episodes) == 1 and not any(card.activity.at_least(row, self.small) for row in rows):
            weight *= self.left_if_small
        weight *= left_in_trade(dossier) * min(left_on_average(card, debits), left_on_average(card, credits))
        card.concern(self.code, weight, f"{text}.", card.history, rows, flows=len(episodes))


def credits_of(episodes: Iterable[Episode]) -> list[Payment]:
    return [row for episode in episodes for row in episode.credits]
