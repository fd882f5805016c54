"""Running the monitored signals at each moment of a customer's activity, as if its row had just arrived.

Monitoring finds its alerts this way, and the panel finds what a late alert is about. What is found at a moment
depends on nothing after it, so it does not matter how the rows were batched.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby, islice
from typing import NamedTuple

from agents.catalogue.signal import MonitoredSignal, NewRow
from agents.detectors.activity import MONTH, between, when
from agents.evidence.activity import Payment
from agents.evidence.identity import Profile
from agents.panel.dossier import Concern, Dossier
from agents.panel.reader import Reader
from agents.policy.policy import Policy
from agents.specialists.scorecard import Scorecard

logger = logging.getLogger(__name__)

MOMENTS_AT_ONCE = 500
# After this many moments in one day, a signal looks again only when their number doubles or a larger sum comes.
LOOKS_A_DAY = 16
# Each look goes over the whole history. Where that comes to more rows than this, a verdict looks once for each day.
ROWS_SWEPT = 20_000


class Moment(NamedTuple):
    source: Dossier  # the one that was swept
    dossier: Dossier  # as of the moment
    rows: list[Payment]  # those of that very time
    signals: list[MonitoredSignal]


class Alarm(NamedTuple):
    """A moment whose rows completed something that is worth an alert."""

    moment: Moment
    concerns: list[Concern]


def woken_by(
    row: Payment, *, outgoing: bool, dollars: float, profile: Profile, policy: Policy, among: Sequence[MonitoredSignal]
) -> list[MonitoredSignal]:
    is_transfer = row.channel != "card" or (outgoing and row.mcc in policy.detection.cash_like)
    new = NewRow(row, outgoing, dollars, is_transfer, profile, policy)
    return [signal for signal in among if signal.wakes(new)]


def moments_of(dossier: Dossier, rows: Sequence[Payment], wanted: set[str] | None = None) -> Iterator[Moment]:
    """The moments among these rows, oldest first, at which a signal wakes. With `wanted`, only those rows' moments."""
    activity, signals = dossier.as_read, dossier.signals.monitored
    for _, day in groupby(rows, lambda row: row.occurred_at.date()):
        looks, largest = Counter[MonitoredSignal](), dict[MonitoredSignal, float]()
        for _, group in groupby(day, when):
            woken: dict[MonitoredSignal, Payment] = {}
            together = [row for row in group if activity.counterparty(row) not in activity.accounts]
            for row in together:
                dollars, outgoing = activity.dollars(row), activity.is_outgoing(row)
                for signal in woken_by(
                    row,
                    outgoing=outgoing,
                    dollars=dollars,
                    profile=dossier.profile,
                    policy=dossier.policy,
                    among=signals,
                ):
                    looks[signal] += 1
                    is_due = signal.sees_every_row or looks[signal] <= LOOKS_A_DAY or looks[signal].bit_count() == 1
                    if is_due or dollars > largest[signal]:
                        woken[signal] = row
                    largest[signal] = max(dollars, largest.get(signal, 0))
            if woken and (wanted is None or any(row.id in wanted for row in together)):
                yield Moment(dossier, dossier.at(max(woken.values(), key=activity.dollars)), together, list(woken))


def alarms(moments: Iterable[Moment], *, read: bool = True) -> Iterator[Alarm]:
    """Without `read`, the signals make do with the evidence that is already there."""
    stream = iter(moments)
    while batch := list(islice(stream, MOMENTS_AT_ONCE)):
        batch = [one._replace(signals=[s for s in one.signals if _may_fire(s, one)]) for one in batch]
        if read:
            _read_needs(batch)
        for moment in batch:
            if concerns := [concern for signal in moment.signals for concern in _alarming(signal, moment)]:
                yield Alarm(moment, concerns)


def _may_fire(signal: MonitoredSignal, moment: Moment) -> bool:
    try:
        return signal.may_fire(moment.dossier)
    except Exception:
        logger.exception("The signal %s failed", signal.code)
        return True


def _read_needs(moments: Sequence[Moment]) -> None:
    for signal in dict.fromkeys(signal for moment in moments for signal in moment.signals if signal.needs):
        reader = Reader(signal.specialist, [moment.dossier for moment in moments if signal in moment.signals])
        for need in signal.needs:
            need(reader)


def _alarming(signal: MonitoredSignal, moment: Moment) -> Iterator[Concern]:
    dossier = moment.dossier
    try:
        signal.judge(card := Scorecard(signal.specialist, dossier))
    except Exception:
        # What could not be judged is not clean, and must not hold up everybody else's rows.
        logger.exception("The signal %s failed", signal.code)
        yield Concern(signal.code, signal.alert_weight, f"“{signal.title}” could not be judged.", [], moment.rows, True)
        return
    if not card.concerns:
        return
    least = signal.alert_weight
    if not _is_warm(dossier, signal.warm_up):
        least = max(least, dossier.policy.monitoring.warm_up_weight)
    # A return is news of the payment that it undoes.
    activity, now = dossier.as_read, {named for row in moment.rows for named in (row.id, row.reverses)}
    for concern in card.concerns:
        if concern.weight >= least and (signal.is_standing or any(row.id in now for row in concern.rows)):
            out = sum(activity.dollars(row) for row in concern.payments if activity.is_outgoing(row))
            came = sum(activity.dollars(row) for row in concern.payments if not activity.is_outgoing(row))
            if max(came, out) >= signal.alert_size:
                yield concern


def _is_warm(dossier: Dossier, warm_up: timedelta) -> bool:
    """Whether the history shows what is usual. An account that the ledger has known from its opening hides nothing."""
    profile = dossier.profile
    if dossier.raised_at - dossier.known_since >= warm_up:
        return True
    return profile.opened_at is not None and dossier.known_since - profile.opened_at < MONTH


def earlier_concerns(dossier: Dossier) -> list[Concern]:
    """Of what would have raised an alert before the period under review, the strongest for each signal."""
    rows = [row for row in dossier.in_question if row.occurred_at < dossier.review_start]
    if not rows:
        return []
    moments = list(moments_of(dossier, rows))
    if len(moments) * len(dossier.as_read.rows) > ROWS_SWEPT:
        moments = list(_day_by_day(moments))
    found = [concern for alarm in alarms(moments, read=False) for concern in alarm.concerns]
    return list({concern.code: concern for concern in sorted(found, key=lambda concern: concern.weight)}.values())


def _day_by_day(moments: Iterable[Moment]) -> Iterator[Moment]:
    """Each signal looks only at the day's last moment that woke it, and takes the day's rows until then as new."""
    for _, group in groupby(moments, lambda moment: moment.dossier.raised_at.date()):
        day = list(group)
        last = {signal: moment for moment in day for signal in moment.signals}
        for moment in day:
            if signals := [one for one in moment.signals if one.sees_every_row or last[one] is moment]:
                then = moment.dossier
                then.latest = between(then.as_read.rows, day[0].dossier.raised_at, then.raised_at)
                yield Moment(moment.source, then, list(then.latest), signals)
