"""The precedent specialist: how did cases like this one end?"""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from agents.catalogue.signal import Likeness, signal_classes
from agents.evidence.precedents import PRECEDENTS
from agents.panel.dossier import Dossier
from agents.panel.reader import Parameters, Reader
from agents.signals.precedent.precedent_fraud import PrecedentFraud
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Finding, Specialist, signals_of

# Stored precedents were placed by these scales, so they are part of the format and no matter of policy.
MEASURES = {
    Likeness.CARD: ["card"],
    Likeness.CASH: ["cash", "structuring", "cash_trade"],
    Likeness.INCOMING: ["incoming"],
}
HABITS = ("usual_turnover", "usual_fan_in", "usual_fan_out", "cash_trade", "recurring", "own_accounts", "repaid")
SHAPE_DIMENSIONS = 13


@cache
def _dimensions() -> dict[str, list[Likeness]]:
    found = defaultdict(list)
    for likeness in Likeness:
        for code in (
            *MEASURES.get(likeness, ()),
            *(code for code, one in signal_classes().items() if one.likeness is likeness),
        ):
            found[code].append(likeness)
    return dict(found)


def behaviour(signals: Mapping[str, float]) -> list[float]:
    """Each dimension is the largest of some signals. All measure behaviour: no text, id or score goes in."""
    vector, dimensions = [0.0] * len(Likeness), _dimensions()
    for code in dimensions.keys() & signals.keys():
        for likeness in dimensions[code]:
            vector[likeness] = max(vector[likeness], signals[code])
    vector += [
        0.4 * max([signals.get(name, 0) for name in HABITS]),
        0.2 * signals.get("known_device", 0),
        0.3 * math.log10(1 + signals.get("amount", 0)),
        0.5 * math.log10(1 + signals.get("amount_ratio", 1)),
        0.15 * math.log10(1 + signals.get("history_rows", 0)),
    ]
    return [round(value, 2) or 0 for value in vector]


def shape(vector: list[float]) -> int:
    """Which of the main dimensions stand out, as bits."""
    return sum(1 << bit for bit, value in enumerate(vector[:SHAPE_DIMENSIONS]) if value >= 0.2)


def gather(reader: Reader) -> None:
    reader.read(PRECEDENTS, _search)


def _search(dossier: Dossier) -> Parameters:
    vector = behaviour(signals_of(dossier.findings.values()))
    return {"alert": dossier.alert.id, "behaviour": vector, "shape": shape(vector)}


def assess(dossier: Dossier) -> Finding:
    card = Scorecard(Specialist.PRECEDENT, dossier)
    for signal in dossier.signals.of[Specialist.PRECEDENT]:
        signal.judge(card)
    if not card.has_reasons:
        return card.abstain(
            f"Fewer than {dossier.signal(PrecedentFraud).least} like cases had a known outcome at the time."
        )
    settings, close = dossier.policy.confidence, card.signals.get("precedents", 0)
    agreement = abs(2 * card.signals.get("precedent_fraud_share", 0) - 1)
    return card.report(settings.from_precedents * close / (close + settings.half_precedents) * agreement)
