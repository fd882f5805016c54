"""Rules in shadow. They run in jobs of their own, so that they can neither change nor hold up a case."""

from collections.abc import Iterable, Sequence
from uuid import UUID

import msgspec
from msgspec.structs import replace

from agents.catalogue.signal import signal_classes
from agents.models import RuleHit
from agents.monitoring.subjects import Span, spans_woken
from agents.policy.policy import Policy
from agents.rules.definition import Rule, State
from agents.rules.hits import on_cases, on_transactions
from agents.rules.signal import RuleSignal
from cases import jobs
from cases.lifecycle.events import CaseOpened
from cases.log.reading import read_kind

SHADOW = "rules.shadow"


class Followed(msgspec.Struct, omit_defaults=True):
    """What the live signals have just looked at."""

    loads: list[int] = []
    spans: list[Span] = []
    cases: list[UUID] = []


def follow(policy: Policy, followed: Followed) -> None:
    if _in_shadow(policy, raising_alerts=not followed.cases):
        jobs.enqueue(SHADOW, [followed])


def record_hits(followed: Sequence[Followed], policy: Policy, position: int) -> None:
    hits = []
    if rules := _in_shadow(policy, raising_alerts=True):
        loads = [load for one in followed for load in one.loads]
        woken = spans_woken(loads, _with_only(policy, rules), position) if loads else []
        for spans in filter(None, [woken, *(one.spans for one in followed)]):
            found = on_transactions(_signals(rules, policy), spans, policy, position, replay=False)
            hits += [hit.record() for hit in found]
    if (rules := _in_shadow(policy, raising_alerts=False)) and (cases := [c for one in followed for c in one.cases]):
        found = on_cases(_signals(rules, policy), read_kind(CaseOpened, cases), policy, position, replay=False)
        hits += [hit.record() for hit in found]
    # In one order, so that two workers with the same hits cannot wait for each other.
    RuleHit.objects.bulk_create(sorted(hits, key=lambda hit: (hit.rule, hit.at, hit.subject)), ignore_conflicts=True)


def _in_shadow(policy: Policy, *, raising_alerts: bool) -> list[Rule]:
    return [rule for rule in policy.rules if rule.state is State.SHADOW and rule.raises_alerts == raising_alerts]


def _signals(rules: Iterable[Rule], policy: Policy) -> list[RuleSignal]:
    return [RuleSignal(rule, policy.listed) for rule in rules]


def _with_only(policy: Policy, rules: Iterable[Rule]) -> Policy:
    off = {code: {"enabled": False} for code, one in signal_classes().items() if "enabled" in one.parameters()}
    return replace(policy, signals=off, rules=tuple(replace(rule, state=State.LIVE) for rule in rules))
