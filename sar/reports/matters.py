"""What people have established about a case, from which a draft starts."""

from uuid import UUID

from msgspec.structs import replace

from cases.ledger.rows import Role
from cases.lifecycle.events import CaseOpened
from cases.log.reading import read_kind
from cases.models import Case, Status
from review.events import Action, CaseDecided
from review.investigations.selectors import cases_in, investigation_of
from sar.reports import events
from sar.reports.content import Involved, Matter
from sar.reports.record import ReportRecord


def cases_with(case_id: UUID) -> list[UUID]:
    """The other cases of its investigation."""
    investigation = investigation_of(case_id)
    return [one.id for one in cases_in(investigation) if one.id != case_id] if investigation else []


def matter_of(case: Case) -> Matter:
    if (investigation := investigation_of(case.id)) is None:
        return _of_lone_case(case)
    others = cases_with(case.id)
    alerts = sorted(
        (one.payload.alert for one in read_kind(CaseOpened, others)), key=lambda one: (one.raised_at, one.id)
    )
    parties = tuple(
        Involved(
            name=one.name, accounts=tuple(one.accounts), customer=one.customer, role=one.role, confirmed=one.confirmed
        )
        for one in investigation.parties
    )
    return Matter(
        investigation=investigation.id,
        reference=investigation.reference,
        other_cases=tuple(others),
        other_alerts=tuple(alerts),
        typology=investigation.typology if investigation.is_suspicious else None,
        parties=parties,
        complete=investigation.is_suspicious,
        transactions=tuple(investigation.transactions),
    )


def _of_lone_case(case: Case) -> Matter:
    decisions = [event.payload for event in read_kind(CaseDecided, [case.id])]
    if case.status != Status.DECLINED or not decisions or decisions[-1].action != Action.DECLINE:
        return Matter()
    decision = decisions[-1]
    customer = Involved(accounts=(case.account,), customer=case.customer, role=decision.role, confirmed=True)
    return Matter(typology=decision.typology or None, parties=(customer,) if decision.role else ())


def matter_after(prior: ReportRecord, *, same_period: bool) -> Matter:
    """For an amendment or a continuing report, which start from who was who in the filed one."""
    filed = []
    for party in prior.get(events.Analysed).parties:
        if any(subject.is_known_as(party.name, party.accounts) for subject in prior.filing.subjects):
            filed.append(replace(party, role=Role.SUBJECT, confirmed=True))
        elif party.name in prior.filing.victims:
            filed.append(replace(party, role=Role.VICTIM, confirmed=True))
    return replace(
        prior.get(events.DraftRequested).matter or Matter(),
        parties=tuple(filed),
        complete=False,
        transactions=prior.transactions if same_period else (),
    )
