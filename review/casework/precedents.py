"""The precedents that the panel saw, and how each ended."""

from dataclasses import dataclass

from agents.evidence.precedents import PRECEDENTS, Neighbour
from cases.evidence.rerun import rerun
from cases.models import Alert, Case, Outcome
from review.casework.case_file import CaseFile


@dataclass(frozen=True)
class Precedent:
    neighbour: Neighbour
    alert: Alert | None
    case: Case | None
    outcome: Outcome | None


def precedents_of(file: CaseFile) -> list[Precedent]:
    records = [record for record in file.evidence.values() if record.query == PRECEDENTS.name]
    if not records:
        return []
    neighbours = [Neighbour(*row) for row in rerun(records[-1]).rows]
    ids = [neighbour.id for neighbour in neighbours]
    alerts = {alert.id: alert for alert in Alert.objects.filter(id__in=ids).order_by("version")}
    cases = {case.alert: case for case in Case.objects.filter(alert__in=ids)}
    outcomes = {(one.alert, one.label): one for one in Outcome.objects.filter(alert__in=ids).order_by("known_at")}
    return [
        Precedent(
            one, alerts.get(one.id), cases.get(one.id), outcomes.get((one.id, "fraud" if one.fraud else "legitimate"))
        )
        for one in neighbours
    ]
