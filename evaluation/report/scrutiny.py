"""Questions that a sceptical validator would put to a run, asked only where the run gives cause."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evaluation.report.decisions import grouped
from evaluation.report.figures import Doubt, Report
from evaluation.report.results import AMBIGUOUS, FRAUD, Result
from sentry_site.presentation.wording import percentage

TINY = 30
NEAR_PERFECT = 0.99
POORLY_CALIBRATED = 0.1
# In a real queue, a few alerts in a hundred are fraud.
RICH_IN_FRAUD = 0.15
MOST_NAMES = 6


def scrutinise(report: Report, results: Sequence[Result]) -> list[Doubt]:
    topics = {
        "Near-perfect results": _near_perfect(report),
        "Small samples": _small_samples(report, results),
        "Selection effects": _selection(report),
        "Possible leaks": _leaks(report, results),
        "Risk scores": _scores(report),
        "Language model": _language_model(report, results),
    }
    return [Doubt(topic, text) for topic, texts in topics.items() for text in texts]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more


def _near_perfect(report: Report) -> Iterator[str]:
    if report.ranking and report.ranking.auc >= NEAR_PERFECT:
        yield (
            f"AUC is {report.ranking.auc:.3f}. Real fraud is seldom so separable: suspect cases that are too easy, "
            "or an answer that has leaked into the data."
        )
    for title, parts in report.slices.items():
        flawless = [
            part.name
            for part in parts
            if (decisive := part.missed.of + part.wrongly_declined.of) >= TINY / 2
            and part.automatic_only.true_positives + part.automatic_only.true_negatives >= NEAR_PERFECT * decisive
        ]
        if flawless:
            yield (
                f"By {title}, nearly every case was decided rightly and automatically in: {_some(flawless)}. "
                "Check that these cases differ from one another before counting them as so many successes."
            )


def _small_samples(report: Report, results: Sequence[Result]) -> Iterator[str]:
    overall, setting = report.overall, report.setting
    for kind, errors, budget in (
        ("fraudulent", overall.missed, setting.missed_budget),
        ("legitimate", overall.wrongly_declined, setting.declined_budget),
    ):
        # The rule of three: with no errors in n cases, the rate may still be 3/n.
        if budget and errors.of < 3 / budget:
            yield (
                f"There are {errors.of:,} {kind} alerts. Even with no error at all, about {3 / budget:,.0f} "
                f"are needed to show a rate under {percentage(budget)}."
            )
    for title, parts in report.slices.items():
        if tiny := [part.name for part in parts if part.cases < TINY]:
            yield f"By {title}, there are under {TINY} cases in: {_some(tiny)}. Read the intervals, not the rates."
    frauds = [result.account for result in results if result.label == FRAUD]
    if len(set(frauds)) < len(frauds) / 1.5:
        yield (
            f"The {len(frauds):,} fraudulent alerts come from {len(set(frauds)):,} accounts. The intervals treat "
            "alerts as independent, so they are narrower than they should be."
        )


def _selection(report: Report) -> Iterator[str]:
    setting = report.setting
    yield "Only raised alerts are scored. Fraud that the upstream monitor never alerted on is in no figure here."
    if setting.synthetic:
        yield (
            "The cases are synthetic, and come from the same project as the detectors. They show that known "
            "patterns are recognised, and do not predict the rates on an institution's own alerts."
        )
    if setting.unlabelled:
        yield (
            f"Alerts with no answer are left out: {setting.unlabelled:,}. If answers exist mainly for "
            "alerts that someone chose to review, the rest may behave differently."
        )
    if (report.fraud.share or 0) > RICH_IN_FRAUD:
        yield (
            f"{report.fraud} of the decisive alerts are fraud, more than most queues hold. With less fraud, precision "
            "and average precision fall, and the share escalated changes."
        )
    view, escalated = report.overall.automatic_only, report.overall.escalated
    if (view.f1 or 0) > 0.9 and escalated.count > 0.1 * escalated.of:
        yield (
            f"F1 is {view.f1:.3f} on automatic verdicts, but only after the hardest {escalated} of cases were set "
            "aside. Never quote it without the other view."
        )


def _leaks(report: Report, results: Sequence[Result]) -> Iterator[str]:
    if early := report.setting.answered_early:
        yield (
            "Some alerts have an outcome of their own dated at or before the alert, so that the panel "
            f"could read the answer: {early:,}. Check the outcomes' known_at."
        )
    decisive = [result for result in results if result.label != AMBIGUOUS]
    rules = grouped(decisive, "rule")
    blind = len(decisive) - max(Counter(result.label for result in decisive).values(), default=0)
    informed = sum(len(group) - max(Counter(result.label for result in group).values()) for group in rules.values())
    if blind >= TINY and len(rules) < len(decisive) / 5 and informed <= 0.1 * blind:
        yield (
            f"The alert's rule name alone gives the right label for {1 - informed / len(decisive):.1%} of cases. "
            "It may have been written with the answer known."
        )
    whole = report.ranking.average_precision if report.ranking else 0
    for ablation in report.ablations:
        if whole > 0.9 and ablation.average_precision is not None and ablation.average_precision < whole / 2:
            yield (
                f"Without {ablation.specialist.lower()}, average precision falls from {whole:.3f} to "
                f"{ablation.average_precision:.3f}. When one source carries a result, check that all it reads "
                "would really be known at the time."
            )


def _scores(report: Report) -> Iterator[str]:
    if report.ranking and report.ranking.calibration_error > POORLY_CALIBRATED:
        yield (
            f"Risk differs from the observed share of fraud by {report.ranking.calibration_error * 100:.0f} points "
            "on average. Read it as a ranking, not as a probability."
        )
    idle = [ablation.specialist.lower() for ablation in report.ablations if not ablation.changed]
    if 0 < len(idle) < len(report.ablations):
        yield f"No decision changes without: {_some(idle)}. Other data is needed to judge that part of the panel."
    unclear, clear = report.escalated_when_ambiguous, report.escalated_when_decisive
    if unclear.low is not None and clear.high is not None and unclear.low <= clear.high:
        yield (
            f"Ambiguous cases were escalated {unclear} of the time and decisive ones {clear}. The run does not "
            "show that the panel knows when it cannot tell."
        )


def _language_model(report: Report, results: Sequence[Result]) -> Iterator[str]:
    model, took_part = report.setting.language_model, sum(result.used_language_model for result in results)
    if not model:
        yield "No language model took part. These figures measure the scoring code and say nothing of any model."
        return
    yield f"{model} took part in {took_part:,} of {len(results):,} cases. The scoring code alone handled the rest."
    if not any(result.verdict_by_language_model for result in results):
        yield (
            "The model had a part in no verdict, so the rates here do not measure its judgement. "
            "To measure that, run with --llm-authority resolve."
        )
    if report.failures.infrastructure or report.failures.protocol:
        yield "Where a model call failed, the scoring code stood in, so those cases do not measure the model."
    if report.repeats is None:
        yield "This is a single run of a model whose answers vary. Use --repeats to see by how much."
