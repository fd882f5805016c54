"""What the signals find over a whole period, such as the one that a report covers."""

from datetime import datetime

from agents.detectors.activity import between
from agents.panel import run
from agents.panel.dossier import Concern, Dossier
from agents.panel.reader import Reader
from agents.panel.sweep import alarms, moments_of
from agents.policy.policy import Policy
from cases.ledger.rows import AlertRow
from cases.lifecycle.findings import Specialist


def concerns_over(account: str, start: datetime, end: datetime, policy: Policy, position: int) -> list[Concern]:
    """One concern for each signal, the strongest first, with all the rows that it named at any time in the period.

    Its sentence and weight are those of its strongest moment. The rows may reach back before `start`.
    """
    whole = AlertRow(id="", raised_at=end, account=account, carried_from=start, carried_until=end)
    dossier = Dossier(whole, end, position, policy)
    reader = Reader(Specialist.PATTERN, [dossier])
    reader.read_subject()
    reader.read_activity()
    reader.read_relations()
    found = list(alarms(moments_of(dossier, between(dossier.as_read.rows, start, end))))
    concerns = [concern for alarm in found for concern in alarm.concerns]
    # The whole panel adds what raises no alert by itself: at the end, and where each signal last fired.
    last_fired = {concern.code: alarm.moment.dossier.alert for alarm in found for concern in alarm.concerns}
    alerts = [AlertRow(id="", raised_at=end, account=account), *{one.id: one for one in last_fired.values()}.values()]
    for judged in run.investigate(alerts, policy, position, run.MEASURERS):
        concerns += [one for one in judged.concerns if not one.payments or one.payments[-1].occurred_at >= start]
    return sorted(_merged(concerns), key=lambda concern: (-concern.weight, concern.code))


def _merged(concerns: list[Concern]) -> list[Concern]:
    merged: dict[str, Concern] = {}
    for concern in sorted(concerns, key=lambda concern: concern.weight):
        earlier = merged[concern.code].rows if concern.code in merged else []
        merged[concern.code] = concern._replace(rows=list({row.id: row for row in (*earlier, *concern.rows)}.values()))
    return list(merged.values())
