"""A reviewer's request for detail: one specialist looks again, at the ledger as it is today."""

from datetime import datetime
from uuid import UUID

import msgspec
from django.db import transaction
from django.utils import timezone

from agents.panel import run
from agents.panel.dossier import Dossier
from agents.policy.versions import active_policy
from cases import jobs
from cases.ledger.loading import current_position
from cases.lifecycle.events import CaseOpened
from cases.lifecycle.findings import Specialist
from cases.log.payloads import Payload, event_kind
from cases.log.reading import read_kind
from cases.log.writing import record
from cases.models import Case

DETAIL = "detail"


@event_kind("case.detail_requested")
class DetailRequested(Payload, frozen=True, kw_only=True):
    specialist: Specialist
    question: str

    def describe(self) -> str:
        asked = f": {self.question}" if self.question else "."
        return f"The {self.specialist.label.lower()} specialist was asked to look again{asked}"


class Request(msgspec.Struct):
    case: UUID
    specialist: Specialist
    question: str
    # Where the rules' second look stood, so that a language model reads the same evidence.
    seen: tuple[datetime, int] | None = None


@transaction.atomic
def request_detail(*, case: Case, specialist: Specialist, question: str, actor: str) -> None:
    record(case.id, DetailRequested(specialist=Specialist(specialist), question=question), actor=actor)
    jobs.enqueue(DETAIL, [Request(case.id, specialist, question)])


def second_look(case: UUID, specialist: Specialist, seen: tuple[datetime, int] | None = None) -> Dossier:
    """Sees every row and outcome loaded since the alert, and up to 30 days of what the account did next."""
    alert = read_kind(CaseOpened, [case])[0].payload.alert
    until, position = seen or (max(timezone.now(), alert.raised_at), current_position())
    dossier = Dossier(alert, until, position, active_policy().policy)
    if specialist is Specialist.PRECEDENT:
        dossier.findings = {one.specialist: one for one in run.logged_measurements([case]).get(case, [])}
    run.consult(specialist, [dossier])
    return dossier
