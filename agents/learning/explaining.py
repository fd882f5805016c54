"""What moved a model's score, in plain words. Contributions are exact Shapley values of the trees."""

from collections import defaultdict
from collections.abc import Sequence

from agents.catalogue.signal import title_of
from agents.learning.model import RULES_RISK, Feature, Score
from agents.learning.signal_words import WORDS, with_value
from cases.lifecycle.findings import Finding, Ground, Specialist

SIGNALS_NAMED = 3
NOTICEABLE = 0.15  # in log-odds


def explain(score: Score, findings: Sequence[Finding]) -> list[Ground]:
    by_specialist = {finding.specialist: finding for finding in findings}
    totals: dict[Specialist, float] = defaultdict(float)
    for feature, part in score.contributions.items():
        if feature != RULES_RISK:
            totals[feature.specialist] += part
    grounds = []
    for specialist, moved in sorted(totals.items(), key=lambda item: -abs(item[1])):
        if abs(moved) < NOTICEABLE:
            continue
        finding = by_specialist.get(specialist)
        pushing = {
            feature: abs(part)
            for feature, part in score.contributions.items()
            if finding and feature.specialist is specialist and feature.signal in finding.signals and part * moved > 0
        }
        strongest = sorted(pushing, key=pushing.__getitem__, reverse=True)[:SIGNALS_NAMED]
        causes = [_in_words(one, finding) for one in strongest if finding and pushing[one] >= NOTICEABLE / 2]
        text = f"{specialist.label} {'raised' if moved > 0 else 'lowered'} the score"
        text += f". What weighed most: {'; '.join(causes)}." if causes else ", by what it did not find."
        grounds.append(Ground("raised_score" if moved > 0 else "lowered_score", text))
    if abs(moved := score.contributions.get(RULES_RISK, 0)) >= NOTICEABLE:
        text = f"The combined weight of the concerns {'raised' if moved > 0 else 'lowered'} the score."
        grounds.append(Ground("raised_score" if moved > 0 else "lowered_score", text))
    return grounds


def _in_words(feature: Feature, finding: Finding) -> str:
    if feature.signal in WORDS:
        return with_value(feature.signal, finding.signals[feature.signal])
    return f"“{title_of(feature.signal)}”"
