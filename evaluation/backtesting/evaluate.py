"""An evaluation: a backtest, joined to the known answers, scored and stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from django.conf import settings

from agents.llm.events import AdviceGiven, FellBack
from agents.llm.failures import Failure
from agents.llm.panel.replaying import Account
from agents.panel.decide import decide
from agents.policy.policy import LanguageModel
from cases.lifecycle.findings import Finding, FindingState, Mode, Specialist
from evaluation.backtesting.backtest import Backtest, Replayed, backtest
from evaluation.backtesting.policies import NamedPolicy
from evaluation.backtesting.runs import store_run
from evaluation.backtesting.truth import Answer, TruthError
from evaluation.bank.world import SYNTHETIC
from evaluation.models import Run, RunCase
from evaluation.models.runs import pack_trace
from evaluation.report.build import build_report
from evaluation.report.figures import Setting
from evaluation.report.results import LOUDEST, Decided, Result
from sentry_site.db import sql

ANSWERED_EARLY = """
SELECT count(*) FROM cases_alert a
WHERE a.raised_at >= coalesce(%s::timestamptz, '-infinity') AND (
    EXISTS (SELECT FROM cases_outcome WHERE alert = a.id AND known_at <= a.raised_at)
    OR EXISTS (SELECT FROM cases_outcome WHERE transaction = a.transaction AND known_at <= a.raised_at))
"""


@dataclass(frozen=True)
class _Pass:
    setting: Setting
    results: list[Result]
    cases: list[RunCase]


def evaluate(
    *,
    dataset: Path,
    name: str,
    answers: dict[str, Answer],
    policy: NamedPolicy,
    start: datetime | None,
    llm: LanguageModel | None = None,
    repeats: int = 1,
) -> Run:
    first = _run_once(dataset, name, answers, policy, start, llm)
    later = [_run_once(dataset, name, answers, policy, start, llm).results for _ in range(repeats - 1)]
    return store_run(report=build_report(first.setting, [first.results, *later]), cases=first.cases)


def _run_once(
    dataset: Path,
    name: str,
    answers: dict[str, Answer],
    policy: NamedPolicy,
    start: datetime | None,
    llm: LanguageModel | None,
) -> _Pass:
    results, cases, unlabelled, account = [], [], 0, Account()
    with backtest(dataset, policy=policy, start=start, traces=True, llm=llm) as run:
        [(answered_early,)] = sql.execute(ANSWERED_EARLY, [start])
        for replayed in run.results:
            account.add(replayed.trace)
            if answer := answers.get(replayed.alert.id):
                results.append(_result(replayed, answer, run))
                cases.append(_stored(replayed, results[-1]))
            else:
                unlabelled += 1
    if not results:
        period = f" from {start:%Y-%m-%d %H:%M %Z}" if start else ""
        raise TruthError(f"Nothing can be scored: {dataset} has {unlabelled:,} alerts{period}, and none has an answer.")
    setting = Setting(
        source=name,
        synthetic=all(result.alert.startswith(f"{SYNTHETIC}-") for result in results),
        start=start,
        missed_budget=policy.policy.budgets.missed_fraud,
        declined_budget=policy.policy.budgets.wrongly_declined,
        scoring=run.scoring.removesuffix("."),
        language_model=_described(llm) if llm else "",
        language_model_use=str(account) if llm else "",
        unlabelled=unlabelled,
        answered_early=answered_early,
        policy=policy.name,
    )
    return _Pass(setting, results, cases)


def _described(llm: LanguageModel) -> str:
    assert settings.LANGUAGE_MODEL
    return f"{settings.LANGUAGE_MODEL.model} ({llm.routing.replace('_', ' ')}, {llm.authority})"


def _result(replayed: Replayed, answer: Answer, run: Backtest) -> Result:
    alert, verdict, subject = replayed.alert, replayed.verdict.verdict, replayed.verdict.subject
    crashed = any(finding.state is FindingState.FAILED for finding in replayed.findings)
    failures = {event.failure for event in replayed.trace if isinstance(event, FellBack)}
    by_model = replayed.verdict.mode is Mode.LANGUAGE_MODEL
    return Result(
        alert=alert.id,
        label=answer.label,
        decision=verdict.decision.value,
        risk=verdict.risk,
        confidence=verdict.confidence,
        scenario=answer.scenario,
        difficulty=answer.difficulty,
        rule=alert.rule or "",
        account=alert.account,
        amount=subject.amount,
        currency=subject.currency or "",
        held=verdict.hard_stop or crashed,
        infrastructure_failure=crashed or any(failure.is_infrastructure for failure in failures),
        protocol_failure=Failure.PROTOCOL in failures,
        used_language_model=any(isinstance(event, AdviceGiven) for event in replayed.trace),
        verdict_by_language_model=by_model,
        # A verdict in which a language model took part cannot be worked out again without a specialist.
        ablated={} if by_model else dict(_ablations(replayed, run)),
    )


def _ablations(replayed: Replayed, run: Backtest) -> Iterator[tuple[str, Decided]]:
    findings, learned = replayed.findings, run.learned.at(replayed.alert.raised_at)

    def without(specialist: Specialist) -> Decided:
        silent = Finding(specialist=specialist, state=FindingState.ABSTAINED)
        others = [silent if one.specialist is specialist else one for one in findings]
        verdict = decide(others, run.policy.policy, learned)
        return Decided(verdict.decision.value, verdict.risk)

    decided = {finding.specialist: without(finding.specialist) for finding in findings}
    yield from ((specialist.replace("_", " "), other) for specialist, other in decided.items())
    yield LOUDEST, decided[max(findings, key=lambda finding: finding.risk or 0).specialist]


def _stored(replayed: Replayed, result: Result) -> RunCase:
    return RunCase(
        alert=result.alert,
        label=result.label,
        category=result.scenario,
        difficulty=result.difficulty,
        rule=result.rule,
        decision=result.decision,
        risk=result.risk,
        confidence=result.confidence,
        headline=replayed.verdict.headline,
        ablated=msgspec.to_builtins(result.ablated),
        trace=pack_trace(replayed.trace),
    )
