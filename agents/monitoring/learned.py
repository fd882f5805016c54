"""The alarms of the promoted monitoring model, among those of the signals."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from agents.catalogue.signal import tuned
from agents.evidence.activity import Payment
from agents.learning.traffic.customers import Monitor
from agents.panel.dossier import Dossier
from agents.panel.sweep import Alarm, Moment
from agents.policy.policy import Policy
from agents.signals.network.learned_pattern import LearnedPattern


def monitor_in_force(policy: Policy, position: int) -> Monitor | None:
    return Monitor.in_force(policy, position) if tuned(policy).all[LearnedPattern.code].enabled else None


def with_learned_alarms(
    found: Mapping[Dossier, list[Alarm]], new: Mapping[Dossier, Collection[Payment]], monitor: Monitor
) -> dict[Dossier, list[Alarm]]:
    """Each subject's alarms stay in order, with one for each moment."""
    by_time: dict[Dossier, dict[datetime, Alarm]] = defaultdict(dict)
    for dossier, alarms in found.items():
        by_time[dossier] = {alarm.moment.dossier.raised_at: alarm for alarm in alarms}
    for dossier, row, assessment in monitor.alarms(new):
        alarm = by_time[dossier].get(row.occurred_at) or Alarm(Moment(dossier, dossier.at(row), [row], []), [])
        others = [concern for concern in alarm.concerns if concern.code != LearnedPattern.code]
        concern = dossier.signal(LearnedPattern).concern(dossier, assessment)
        by_time[dossier][row.occurred_at] = alarm._replace(concerns=[*others, concern])
    return {dossier: [alarms[time] for time in sorted(alarms)] for dossier, alarms in by_time.items()}
