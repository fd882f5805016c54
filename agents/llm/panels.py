"""The panel on a case's page that shows what a language model said, and what that cost."""

from typing import Any

from agents.llm.events import AdviceGiven, FellBack, ModelAsked, ModelCalled, spend
from agents.llm.panel.consulting import SUPERVISOR
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Mode, Specialist
from cases.log.reading import of_kind, recorded
from cases.models import Case, Event
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.slots import Panel, Slot, add_panel

KINDS = [one.kind for one in (ModelAsked, ModelCalled, FellBack, AdviceGiven, FindingMade)]


def _context(request: UserRequest, case: Case) -> dict[str, Any] | None:
    events = recorded(Event.objects.filter(stream_id=case.id, kind__in=KINDS).order_by("sequence"))
    asked, advice = of_kind(ModelAsked, events), of_kind(AdviceGiven, events)
    calls = [event.payload for event in of_kind(ModelCalled, events)]
    fallbacks = [event.payload for event in of_kind(FellBack, events)]
    if not (asked or calls or fallbacks):
        return None
    findings = [event for event in of_kind(FindingMade, events) if event.payload.finding.mode is Mode.LANGUAGE_MODEL]
    findings.sort(key=lambda event: [*Specialist].index(event.payload.finding.specialist))
    answers = [event for event in findings if event.payload.question is not None]
    return {
        "case": case,
        "asked": asked[0].payload if asked else None,
        "working": bool(asked) and not advice and all(one.role != SUPERVISOR for one in fallbacks),
        "advice": advice[0].payload if advice else None,
        "findings": [event for event in findings if event.payload.question is None],
        "answers": sorted(answers, key=lambda event: -event.sequence),
        "fallbacks": fallbacks,
        "spend": spend(calls),
    }


add_panel(
    Panel(
        slot=Slot.CASE_SIDE,
        title="Language model",
        template="agents/llm/panel.html",
        permission=Permission.VIEW_CASES,
        context=_context,
        order=40,
    )
)
