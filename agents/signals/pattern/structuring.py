from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from agents.catalogue.parameters import count, curve, days, multiple, share, warm_up
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import DAY, Activity, busiest, by_currency, in_order, span, total
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, sums
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration, money


class Split(NamedTuple):
    rows: list[Payment]
    deposits: bool  # or else withdrawals
    threshold: float


class Structuring(MonitoredSignal):
    """Cash is broken up so that no single transaction is reported. It forces a review."""

    code = "structuring"
    title = "Cash kept under the reporting threshold"
    specialist = Specialist.PATTERN
    fact = "cash"
    next_step = "Ask where the cash came from, and why it came in parts. Do not mention the reporting threshold."
    explanations = {"cash_trade": "Steady cash takings"}
    likeness = Likeness.STRUCTURING

    warm_up = warm_up(0)
    sizeable = share(0.15, "Cash under this share of the threshold does not count.")
    just_under = share(0.8, "Cash from this share of the threshold is just under it.")
    just_under_count = count(3, "This many sums just under it tell, however far apart. Two do within the short window.")
    short_window = days(7, "Smaller sums tell when together they pass the threshold in a day, or in this time.")
    short_count = count(3, "In that time there must be this many.")
    long_window = days(30, "They also tell when they pass a multiple of it in this time.")
    long_count = count(4, "In that time there must be this many.")
    long_multiple = multiple(2, "That multiple of the threshold.")
    weight = curve(
        "The weight, by the number of sums, with those just under counted twice.", (2, 0.45), (6, 0.7), (14, 0.9)
    )
    hugging = share(0.88, "Cash from this share of the threshold hugs it.")
    hugging_share = share(0.6, "Cash is no takings where this share of it hugs the threshold.")
    hugging_rise = share(0.45, "Nor where that share has risen by this much, on three sums or more.")
    reported_share = share(
        0.2, "Where this share of the cash, and two sums, went over the threshold, nobody is avoiding it."
    )
    takings_multiple = multiple(1.7, "Cash up to this multiple of an earlier period's is like that period's.")
    unproven_trade = share(0.45, "What is left for a business whose history is too short to show its takings.")

    def wakes(self, new: NewRow) -> bool:
        threshold = new.policy.detection.cash_thresholds.get(new.row.currency) if new.row.channel == "cash" else None
        return threshold is not None and float(threshold) * self.sizeable <= new.row.amount <= threshold

    def find(self, dossier: Dossier) -> Iterator[Split]:
        """At most one for each direction and currency, over all of the customer's accounts."""
        activity = dossier.activity
        for deposits, rows in ((True, activity.cash_in), (False, activity.cash_out)):
            for currency, cash in by_currency(rows).items():
                if threshold := float(activity.settings.cash_thresholds.get(currency, 0)):
                    pieces = [row for row in cash if threshold * self.sizeable <= float(row.amount) <= threshold]
                    if structured := self._structured(activity, pieces, threshold):
                        yield Split(structured, deposits, threshold)

    def _structured(self, activity: Activity, pieces: list[Payment], threshold: float) -> list[Payment]:
        near = [row for row in pieces if row.amount >= threshold * self.just_under]
        marked: list[Payment] = []
        if activity.recent(near) and (len(near) >= self.just_under_count or len(busiest(near, self.short_window)) >= 2):
            marked += near
        recent = activity.recent(pieces)
        marked += _adding_up(recent, DAY, 2, threshold)
        marked += _adding_up(recent, self.short_window, self.short_count, threshold)
        marked += _adding_up(recent, self.long_window, self.long_count, threshold * self.long_multiple)
        return in_order(marked)

    def _hugs(self, rows: Sequence[Payment], threshold: float) -> float:
        return sum(threshold * self.hugging <= float(row.amount) <= threshold for row in rows) / max(len(rows), 1)

    def _is_cash_trade(self, activity: Activity, split: Split) -> bool:
        """Whether the cash looks like takings: months of it at this level, in sums that do not hug the threshold."""

        def cash_of(period: Activity) -> list[Payment]:
            rows = period.recent(period.cash_in if split.deposits else period.cash_out)
            return [row for row in rows if row.currency == split.rows[0].currency]

        now, earlier = cash_of(activity), [cash_of(period) for period in activity.earlier_periods()]
        reported = sum(row.amount > split.threshold for row in now)
        if reported >= max(2, len(now) * self.reported_share):
            return True
        least = float(total(now)) / self.takings_multiple
        # The earliest period is seldom whole, so it need not show them.
        periods_needed = min(activity.explanations.habit_periods, max(1, len(earlier) - 1))
        if sum(total(rows) >= least for rows in earlier) < periods_needed:
            return False
        if reported:
            return True
        baseline = [row for rows in earlier for row in rows]
        hugs_now = self._hugs(now, split.threshold)
        has_changed = hugs_now > self._hugs(baseline, split.threshold) + self.hugging_rise and hugs_now * len(now) >= 3
        return not has_changed and self._hugs([*baseline, *now], split.threshold) < self.hugging_share

    def _may_be_takings(self, dossier: Dossier, split: Split) -> bool:
        """The cash has come since the ledger's first days, and these do not yet make two whole periods."""
        period = dossier.activity.end - dossier.activity.start
        cash = dossier.activity.cash_in if split.deposits else dossier.activity.cash_out
        from_the_start = (
            cash[0].occurred_at - dossier.known_since < period / 2
            and dossier.raised_at - dossier.known_since < 2 * period
        )
        trades = dossier.profile.kind == "business" and dossier.within_profile
        return trades and from_the_start and self._hugs(cash, split.threshold) < self.hugging_share

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        for split in self.find(dossier):
            rows, currency = split.rows, split.rows[0].currency
            least, most = (money(pick(row.amount for row in rows), currency) for pick in (min, max))
            accounts = len({row.to_account if split.deposits else row.from_account for row in rows})
            text = (
                f"{len(rows)} cash {'deposits' if split.deposits else 'withdrawals'} of "
                f"{least if least == most else f'{least} to {most}'} "
                f"in {duration(span(rows))}{f', across {accounts} accounts,' if accounts > 1 else ''} came "
                f"to {sums(rows)}"
            )
            if dossier.within_profile and self._is_cash_trade(card.activity, split):
                card.clear(
                    "cash_trade", f"{text}, in line with the account's cash in earlier months.", card.history, rows
                )
                continue
            weight = self.weight(len(rows) + sum(row.amount >= split.threshold * self.just_under for row in rows))
            if self._may_be_takings(dossier, split):
                weight *= self.unproven_trade
            text += f", and none was over the {money(split.threshold, currency)} reporting threshold."
            card.concern(self.code, weight, text, card.history, rows, hard_stop=True)


def _adding_up(rows: Sequence[Payment], window: timedelta, least: int, amount: float) -> list[Payment]:
    """The rows that are among `least` or more which pass the amount within the window."""
    found: list[Payment] = []
    first, taken, running = 0, 0, Decimal()
    for end, row in enumerate(rows, 1):
        running += row.amount
        while row.occurred_at - rows[first].occurred_at > window:
            running -= rows[first].amount
            first += 1
        if end - first >= least and running > amount:
            found += rows[max(first, taken) : end]
            taken = end
    return found
