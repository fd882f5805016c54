"""What a reviewer reads of a hit: the rule's name, and the real figures."""

from decimal import Decimal

from agents.detectors.activity import span
from agents.rules.definition import Measure, Rule, Threshold, alternatives
from agents.rules.matching import Run
from agents.rules.wording import conditions_words, counted_words, transactions_words
from agents.specialists.scorecard import sums
from sentry_site.presentation.wording import day, duration, listed


def hit_sentence(rule: Rule, hit: Run | None) -> str:
    where = conditions_words(alternatives(rule.where), rule.currency, discreet=True)
    if hit is None:
        return f"The bank's rule “{rule.name}” applies: {where}."
    story = ", then ".join(map(_run_words, hit.runs))
    aside = f" {where[0].upper()}{where[1:]}." if where else ""
    return f"The bank's rule “{rule.name}” was met on {day(hit.at)}: {story}.{aside}"


def _run_words(run: Run) -> str:
    rows, step = run.rows, run.track.step
    what, _ = transactions_words(step, several=len(rows) > 1, channels={row.channel for row in rows})
    if run.previous:
        gap = run.at - run.previous.at
        time = f" within {duration(gap)}" if gap else " at the same time"
    else:
        time = f" in {duration(span(rows))}" if span(rows) else ""
    figures = listed([words for one in step.thresholds if (words := _measured_words(run, one))])
    return f"{len(rows):,} {what} for {sums(rows)}{time}" + (f" ({figures})" if figures else "")


def _measured_words(run: Run, threshold: Threshold) -> str:
    value = run.track.measured(run, threshold)
    if threshold.measure in (Measure.COUNT, Measure.TOTAL):
        return ""
    if threshold.measure is Measure.DISTINCT:
        return f"{value:,} different {counted_words(threshold)}"
    if value == Decimal("Infinity"):
        return "against nothing before"
    return {
        Measure.TIMES_USUAL_TOTAL: f"{value:,.1f} times the usual total",
        Measure.TIMES_USUAL_COUNT: f"{value:,.1f} times the usual number",
        Measure.TIMES_AVERAGE: f"the latest is {value:,.1f} times the average",
        Measure.PERCENT_OF_PREVIOUS: f"{value:,.0f}% of that",
    }[threshold.measure]
