"""Running rules with no effect on any case, as a test on history and the shadow both do."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from agents.evidence.activity import Payment
from agents.models import RuleHit, RuleTest
from agents.monitoring.subjects import Span, is_theirs, read_timelines
from agents.panel.dossier import Concern, Dossier
from agents.panel.reader import Reader
from agents.policy.policy import Policy
from agents.rules.signal import RuleSignal
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.events import CaseOpened
from cases.lifecycle.findings import Specialist
from cases.log.payloads import Recorded


class Hit(NamedTuple):
    signal: RuleSignal
    dossier: Dossier
    row: Payment | None = None  # the one that completed it. A hit on a case has none.

    @property
    def at(self) -> datetime:
        return self.row.occurred_at if self.row else self.dossier.raised_at

    @property
    def subject(self) -> str:
        return self.dossier.profile.customer or self.dossier.alert.account

    def concerns(self) -> list[Concern]:
        self.signal.judge(
            card := Scorecard(self.signal.specialist, self.dossier.at(self.row) if self.row else self.dossier)
        )
        return card.concerns

    def record(self, test: RuleTest | None = None) -> RuleHit:
        [concern], rule = self.concerns(), self.signal.rule
        return RuleHit(
            test=test,
            rule=rule.name,
            logic=rule.logic,
            subject=self.subject,
            account=self.dossier.alert.account,
            name=self.dossier.profile.name or self.dossier.alert.account,
            at=self.at,
            text=concern.text,
            rows=[row.id for row in concern.rows],
            evidence=msgspec.to_builtins(self.dossier.evidence[self.signal.evidence_name].record()),
        )


def on_transactions(
    signals: Sequence[RuleSignal], spans: Sequence[Span], policy: Policy, position: int, *, replay: bool
) -> Iterator[Hit]:
    """Where monitoring would find each rule met, from the start of each span. A subject's hits come oldest first."""
    dossiers = read_timelines(spans, policy, position, replay=replay)
    for signal in signals:
        signal.read_spans(dossiers)
        for dossier in dossiers:
            for time, run in dossier.once(signal.hits_by_time).items():
                if time >= (dossier.alert.carried_from or time) and is_theirs(dossier.profile, run.last_row):
                    yield Hit(signal, dossier, run.last_row)


def on_cases(
    signals: Sequence[RuleSignal],
    opened: Sequence[Recorded[CaseOpened]],
    policy: Policy,
    position: int,
    *,
    replay: bool,
) -> Iterator[Hit]:
    """The cases in which the panel would find each rule met."""
    alerts = [event.payload.alert for event in opened]
    reader = Reader(Specialist.PATTERN, [Dossier(one, one.raised_at, position, policy, replay) for one in alerts])
    reader.read_subject()
    reader.read_activity()
    for signal in signals:
        signal.read(reader)
        yield from (hit for dossier in reader.dossiers if (hit := Hit(signal, dossier)).concerns())
