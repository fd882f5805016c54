"""A specialist's working card, and the scoring that all four share."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import msgspec

from agents.detectors.activity import by_currency, total
from agents.evidence.activity import Movement
from agents.panel.dossier import Dossier
from cases.evidence.query import Query
from cases.lifecycle.findings import Finding, FindingState, Reason, Specialist
from sentry_site.presentation.wording import listed, money

ROWS_NAMED = 60
Cited = Sequence[Query[Any] | str]


def noisy_or(chances: Iterable[float]) -> float:
    """The chance that at least one of several independent causes holds."""
    return 1 - math.prod(1 - chance for chance in chances)


def ramp(value: float, *points: tuple[float, float]) -> float:
    """The weight for a value, along straight lines through (value, weight) points; flat beyond the ends."""
    if value <= points[0][0]:
        return points[0][1]
    for (low, low_weight), (high, high_weight) in pairwise(points):
        if value <= high:
            return low_weight + (high_weight - low_weight) * (value - low) / (high - low)
    return points[-1][1]


def sums(rows: Iterable[Movement]) -> str:
    """A total for each currency: $1,200 and €300."""
    totals = [money(total(group), currency) for currency, group in by_currency(rows).items()]
    return listed(totals if len(totals) <= 3 else [*totals[:2], f"sums in {len(totals) - 2} other currencies"])


class Scorecard:
    def __init__(self, specialist: Specialist, dossier: Dossier) -> None:
        self.specialist = specialist
        self.dossier = dossier
        self.signals: dict[str, float] = {}
        self._reasons: list[Reason] = []
        self._families: dict[str, int] = {}

    def measure(self, **signals: float | None) -> None:
        self.signals.update({name: float(f"{value:.4g}") for name, value in signals.items() if value})

    def concern(
        self,
        code: str,
        weight: float,
        text: str,
        cites: Cited = (),
        rows: Iterable[Any] = (),
        *,
        family: str = "",
        hard_stop: bool = False,
    ) -> None:
        """Adds a reason for suspicion. Reasons of one `family` tell of the same fact, so only the strongest weighs."""
        weight = round(min(weight, 0.97), 2)
        self.signals[code] = max(weight, self.signals.get(code, 0))
        rival = self._families.get(family or code)
        if rival is not None and self._reasons[rival].weight >= weight:
            weight = 0.0
        else:
            if rival is not None:
                self._reasons[rival] = _without_weight(self._reasons[rival])
            self._families[family or code] = len(self._reasons)
        self._add(code, text, cites, rows, weight=weight, hard_stop=hard_stop)

    def clear(self, code: str, text: str, cites: Cited = (), rows: Iterable[Any] = ()) -> None:
        """Adds an innocent explanation. Whoever calls it has already left out, or weakened, the concern it answers."""
        self.signals[code] = 1
        self._add(code, text, cites, rows, clears=True)

    def note(self, code: str, text: str, cites: Cited = (), rows: Iterable[Any] = ()) -> None:
        self._add(code, text, cites, rows)

    @property
    def risk(self) -> float:
        return noisy_or(reason.weight for reason in self._reasons)

    @property
    def has_reasons(self) -> bool:
        return bool(self._reasons)

    def report(self, confidence: float) -> Finding:
        """`confidence` is how well the data would have shown a concern. A concern that is there speaks for itself."""
        return Finding(
            specialist=self.specialist,
            state=FindingState.REPORTED,
            risk=round(100 * self.risk, 2),
            confidence=round(max(confidence, 0.85 * self.risk), 2),
            reasons=sorted(self._reasons, key=lambda reason: (not reason.hard_stop, -reason.weight, not reason.clears)),
            signals=self.signals,
        )

    def abstain(self, why: str) -> Finding:
        reasons = [Reason(code="no_data", text=why), *self._reasons]
        return Finding(specialist=self.specialist, state=FindingState.ABSTAINED, reasons=reasons, signals=self.signals)

    def _add(self, code: str, text: str, cites: Cited, rows: Iterable[Any], **more: Any) -> None:
        gathered = self.dossier.evidence
        names = [cited if isinstance(cited, str) else cited.name for cited in cites]
        refs = [gathered[name].ref for name in names if name in gathered]
        ids = list(dict.fromkeys(row.id for row in rows))[-ROWS_NAMED:]
        self._reasons.append(Reason(code=code, text=text, evidence=refs, rows=ids, **more))


def _without_weight(reason: Reason) -> Reason:
    return msgspec.structs.replace(reason, weight=0.0)
