"""The model's part in a backtest: the same routing, calls and bounds as for a live case, with no log or jobs."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.conf import settings
from django.db import connection

from agents.learning.model import Thresholds
from agents.llm.events import AdviceGiven, FellBack, ModelAsked, ModelCalled, spend
from agents.llm.panel.consulting import consult
from agents.llm.panel.routing import after_advice, asking, closing_events
from agents.llm.session import Session
from agents.models import Purpose
from agents.panel.dossier import Dossier
from cases.lifecycle.events import VerdictReached
from cases.log.payloads import Payload
from sentry_site.llm_settings import configured
from sentry_site.presentation.wording import plural


def replay(concluded: Sequence[tuple[Dossier, VerdictReached]], limits: Thresholds) -> list[list[Payload]]:
    """For each case, the events that follow the code's findings. One of them is its verdict."""
    with ThreadPoolExecutor(configured(settings.LANGUAGE_MODEL).cases_at_once) as threads:
        return list(threads.map(lambda pair: _replay_one(pair[0], pair[1], limits), concluded))


def _replay_one(dossier: Dossier, reached: VerdictReached, limits: Thresholds) -> list[Payload]:
    asked = asking(dossier, reached)
    events = closing_events(reached, asked)
    if asked:
        session = Session(
            endpoint=configured(settings.LANGUAGE_MODEL),
            purpose=Purpose.CASES,
            rules=dossier.policy.language_model,
            write=lambda payload, role: events.append(payload),
        )
        try:
            advice = consult(session, dossier)
        finally:
            connection.close()
        if asked.verdict_waits:
            events.append(after_advice(reached, advice, session.fallbacks, dossier.policy, limits))
    return events


@dataclass
class Account:
    """What the model did over a run, for the command's last lines."""

    cases: int = 0
    calls: list[ModelCalled] = field(default_factory=list)
    advice: Counter[str] = field(default_factory=Counter)
    fallbacks: Counter[str] = field(default_factory=Counter)

    def add(self, trace: Sequence[Payload]) -> None:
        self.fallbacks.update({event.failure.label for event in trace if isinstance(event, FellBack)})
        for event in trace:
            match event:
                case ModelAsked():
                    self.cases += 1
                case AdviceGiven():
                    self.advice[event.verb] += 1
                case ModelCalled():
                    self.calls.append(event)

    def __str__(self) -> str:
        def counted(counts: Counter[str]) -> str:
            return ", ".join(f"{count:,} {name}" for name, count in counts.most_common()) or "none"

        return (
            f"The language model was given {plural(self.cases, 'case')}: {spend(self.calls)}. "
            f"Its advice: {counted(self.advice)}. Cases with a fallback to the rules: {counted(self.fallbacks)}."
        )
