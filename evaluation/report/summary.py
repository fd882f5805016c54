"""The report's opening lines: what was automated, at what cost, and whether that is much or little."""

from evaluation.report.figures import Ranking, Rate, Setting, Slice
from sentry_site.presentation.wording import percentage

# With more than this share escalated, the team still works most of its alerts by hand.
LITTLE_AUTOMATION = 0.5


def summarise(setting: Setting, overall: Slice, ranking: Ranking | None) -> list[str]:
    escalated = overall.escalated
    lines = [
        f"Of {overall.cases:,} alerts, {overall.cases - escalated.count:,} were closed automatically "
        f"and {escalated.count:,} ({escalated}) went to a person.",
        _against_budget(overall.missed, setting.missed_budget, "fraudulent", "approved"),
        _against_budget(overall.wrongly_declined, setting.declined_budget, "legitimate", "declined"),
        *filter(None, [setting.language_model_use]),
    ]
    if escalated.count <= LITTLE_AUTOMATION * overall.cases:
        return lines
    lines.insert(0, f"Little can be automated here: {escalated} of alerts still need a person.")
    if ranking:
        least = min(point.escalated for point in ranking.curve if point.missed <= setting.missed_budget)
        cause = (
            "the signals do not separate fraud well enough for any threshold to help much"
            if least > LITTLE_AUTOMATION
            else "the limit is the evidence for a threshold, and more outcomes to learn from may lower it"
        )
        lines.append(
            f"With hindsight, the best approval threshold inside the budget would escalate {least:.1%} "
            f"(AUC {ranking.auc:.3f}), so {cause}."
        )
    return lines


def _against_budget(errors: Rate, budget: float, kind: str, verb: str) -> str:
    if errors.share is None or errors.high is None:
        return f"There were no {kind} alerts, so the run says nothing of how many would be {verb}."
    if errors.share > budget:
        standing = f"over the budget of {percentage(budget)}"
    elif errors.high > budget:
        standing = f"inside the budget of {percentage(budget)}, though the sample cannot rule out a breach"
    else:
        standing = f"inside the budget of {percentage(budget)}"
    return (
        f"{errors.count:,} of {errors.of:,} {kind} alerts were {verb} automatically "
        f"({errors}, 95% interval {errors.interval}): {standing}."
    )
