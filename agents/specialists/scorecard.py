"""A specialist's scorecard on one case, and the scoring that all four share."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from agents.catalogue.signal import fact_of
from agents.detectors.activity import Activity, by_currency, total
from agents.evidence.activity import Movement
from agents.panel.dossier import Concern, Dossier
from cases.evidence.query import Query
from cases.lifecycle.findings import Finding, FindingState, Reason, Specialist
from sentry_site.presentation.wording import listed, money

Cited = Sequence[Query[Any] | str]
# No one observation is certain.
GREATEST_WEIGHT = 0.97


def noisy_or(chances: Iterable[float]) -> float:
    """The chance that at least one of several independent causes holds."""
    return 1 - math.prod(1 - chance for chance in chances)


def sums(rows: Iterable[Movement]) -> str:
    """A total for each currency: $1,200 and €300."""
    totals = [money(total(group), currency) for currency, group in by_currency(rows).items()]
    return listed(totals if len(totals) <= 3 else [*totals[:2], f"sums in {len(totals) - 2} other currencies"])


def amount_of(row: Movement) -> str:
    return money(row.amount, row.currency)


class Scorecard:
    def __init__(self, specialist: Specialist, dossier: Dossier) -> None:
        self.specialist = specialist
        self.dossier = dossier
        self.signals: dict[str, float] = {}
        self.concerns: list[Concern] = []
        self._remarks: list[Reason] = []

    @property
    def activity(self) -> Activity:
        return self.dossier.activity

    @property
    def history(self) -> list[str]:
        """The evidence that holds the customer's transactions, to cite."""
        return self.dossier.history_names

    def measure(self, **signals: float | None) -> None:
        for name, value in signals.items():
            if value is not None:
                self.signals[name] = int(value) if isinstance(value, int) else float(f"{value:.4g}")

    def concern(
        self,
        code: str,
        weight: float,
        text: str,
        cites: Cited = (),
        rows: Iterable[Any] = (),
        *,
        hard_stop: bool = False,
        flows: int = 1,
    ) -> None:
        """Adds a reason for suspicion."""
        weight = round(min(weight, GREATEST_WEIGHT), 2)
        self.signals[code] = max(weight, self.signals.get(code, 0))
        self.concerns.append(Concern(code, weight, text, _names(cites), list(rows), hard_stop, flows))

    def clear(self, code: str, text: str, cites: Cited = (), rows: Iterable[Any] = ()) -> None:
        """Adds an innocent explanation. Whoever calls it has already left out, or weakened, the concern it answers."""
        self.signals[code] = 1
        if (reason := self._reason(code, text, cites, rows, clears=True)) not in self._remarks:
            self._remarks.append(reason)

    def note(self, code: str, text: str, cites: Cited = (), rows: Iterable[Any] = ()) -> None:
        self._remarks.append(self._reason(code, text, cites, rows))

    @property
    def risk(self) -> float:
        return noisy_or(concern.weight for concern in self._weighing())

    @property
    def has_reasons(self) -> bool:
        return bool(self.concerns or self._remarks)

    def report(self, confidence: float) -> Finding:
        """`confidence` is how well the data would have shown a concern. A concern that is there speaks for itself."""
        risk = self.risk
        return Finding(
            specialist=self.specialist,
            state=FindingState.REPORTED,
            risk=round(100 * risk, 2),
            confidence=round(max(confidence, self.dossier.policy.confidence.from_concern * risk), 2),
            reasons=self._reasons(),
            signals=self.signals,
        )

    def abstain(self, why: str) -> Finding:
        reasons = [Reason(code="no_data", text=why), *self._reasons()]
        return Finding(specialist=self.specialist, state=FindingState.ABSTAINED, reasons=reasons, signals=self.signals)

    def _weighing(self) -> list[Concern]:
        """Of the concerns that tell of one fact, the strongest."""
        by_strength = sorted(self.concerns, key=lambda concern: -concern.weight)
        return list({fact_of(concern.code): concern for concern in reversed(by_strength)}.values())

    def _reasons(self) -> list[Reason]:
        weighing = {id(concern) for concern in self._weighing()}
        reasons = [
            self._reason(
                one.code,
                one.text,
                one.cites,
                one.rows,
                weight=one.weight if id(one) in weighing else 0.0,
                hard_stop=one.hard_stop,
                flows=one.flows,
            )
            for one in self.concerns
        ]
        reasons += self._remarks
        return sorted(reasons, key=lambda reason: (not reason.hard_stop, -reason.weight, not reason.clears))

    def _reason(self, code: str, text: str, cites: Cited, rows: Iterable[Any], **more: Any) -> Reason:
        gathered = self.dossier.evidence
        refs = [gathered[name].ref for name in _names(cites) if name in gathered]
        return Reason(code=code, text=text, evidence=refs, rows=list(dict.fromkeys(row.id for row in rows)), **more)


def _names(cites: Cited) -> list[str]:
    return [cited if isinstance(cited, str) else cited.name for cited in cites]
