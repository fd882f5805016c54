"""Put a report together from the results of one run, or of several over the same alerts."""

from collections.abc import Sequence

from msgspec.structs import replace

from evaluation.report import decisions, variation
from evaluation.report.figures import Report, Setting
from evaluation.report.ranking import ranking
from evaluation.report.results import AMBIGUOUS, ESCALATE, FRAUD, Result
from evaluation.report.scrutiny import scrutinise
from evaluation.report.summary import summarise


def build_report(setting: Setting, runs: Sequence[Sequence[Result]]) -> Report:
    """The figures are the first run's. Further runs show only how much they vary."""
    results = runs[0]
    ambiguous = [result for result in results if result.label == AMBIGUOUS]
    decisive = [result for result in results if result.label != AMBIGUOUS]
    overall, ranked = decisions.measure("all", results), ranking(results)
    report = Report(
        setting=setting,
        summary=summarise(setting, overall, ranked),
        overall=overall,
        fraud=decisions.share(result.label == FRAUD for result in decisive),
        escalated_when_ambiguous=decisions.share(result.decision == ESCALATE for result in ambiguous),
        escalated_when_decisive=decisions.share(result.decision == ESCALATE for result in decisive),
        by_answer=[decisions.measure(*group) for group in decisions.grouped(results, "label").items()],
        slices=decisions.slices(results),
        ranking=ranked,
        money=decisions.money(results),
        without_amount=sum(result.amount is None for result in results),
        failures=decisions.failures(results),
        ablations=variation.ablations(results),
        repeats=variation.repeats(runs),
        scrutiny=[],
    )
    return replace(report, scrutiny=scrutinise(report, results))
