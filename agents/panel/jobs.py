"""The panel's jobs. A case's evidence, findings and verdict are committed together."""

from collections.abc import Sequence
from uuid import uuid4

import msgspec
from django.conf import settings
from django.utils import timezone

from agents.llm.panel.routing import ANSWER, refer
from agents.panel import batching, run
from agents.panel.dossier import Dossier
from agents.panel.reanalysis import DETAIL, Request, second_look
from agents.panel.supervisor import BATCH, closings, conclude, entries_of, in_force, specialist_entries
from agents.policy.policy import Routing
from agents.policy.versions import Versioned
from agents.rules import shadow
from cases import jobs
from cases.jobs import Claimed, handles
from cases.ledger.loading import current_position
from cases.ledger.rows import AlertRow
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Specialist
from cases.lifecycle.intake import INVESTIGATE, case_id
from cases.log.writing import append, record


def _give_up_on_cases(claimed: list[Claimed]) -> None:
    active = in_force()
    dossiers = [Dossier(alert, alert.raised_at, 0, active.policy) for alert in _alerts(claimed)]
    for dossier in dossiers:
        dossier.findings = {one: run.failure(one, "The investigation failed repeatedly.") for one in Specialist}
    _commit(dossiers, active)


def _rehearse() -> None:
    """Judges an alert on nobody and logs nothing. That loads the watchlists and the model, and plans the queries."""
    active, unknown = in_force(), str(uuid4())
    alert = AlertRow(id=unknown, raised_at=timezone.now(), account=unknown, transaction=unknown)
    for dossier in run.investigate([alert], active.policy, current_position()):
        conclude(dossier, active)


@handles(INVESTIGATE, queue="quick", batch=BATCH, give_up=_give_up_on_cases, rehearse=_rehearse)
def investigate_cases(claimed: list[Claimed]) -> None:
    active = in_force()
    alerts, put_off = batching.split(_alerts(claimed), active.policy.detection)
    jobs.enqueue(INVESTIGATE, put_off)
    _commit(run.investigate(alerts, active.policy, current_position()), active)
    shadow.follow(active.policy, shadow.Followed(cases=[case_id(alert.id) for alert in alerts]))


def _alerts(claimed: list[Claimed]) -> list[AlertRow]:
    return msgspec.convert([job.argument for job in claimed], list[AlertRow])


def _commit(dossiers: Sequence[Dossier], active: Versioned) -> None:
    closed = zip(dossiers, closings(dossiers, active, refer if settings.LANGUAGE_MODEL else None), strict=True)
    append([entry for dossier, closing in closed for entry in entries_of(dossier, *closing)])


def _give_up_on_second_look(claimed: list[Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, Request)
    finding = run.failure(request.specialist, "The second look failed repeatedly.")
    record(request.case, FindingMade(finding=finding, question=request.question), actor=f"agent:{request.specialist}")


@handles(DETAIL, queue="quick", give_up=_give_up_on_second_look)
def look_again(claimed: list[Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, Request)
    dossier = second_look(request.case, request.specialist)
    append(list(specialist_entries(dossier, request.specialist, question=request.question)))
    if settings.LANGUAGE_MODEL and dossier.policy.language_model.routing is not Routing.NO_CASE:
        jobs.enqueue(ANSWER, [msgspec.structs.replace(request, seen=(dossier.until, dossier.position))])
