"""Bounds on error rates, where errors come in clusters and change from period to period."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import msgspec

TAIL_KEPT = 2_000
PERIODS = 5


def _beta_quantile(a: float, b: float, chance: float) -> float:
    from scipy.special import betaincinv  # too large to load in every process

    return float(betaincinv(a, b, chance))


def highest_rate(errors: float, trials: float, confidence: float) -> float:
    """The exact binomial (Clopper-Pearson) upper bound on the rate of independent errors."""
    return _beta_quantile(errors + 1, trials - errors, confidence) if errors < trials else 1.0


def trials_needed(budget: float, confidence: float) -> int:
    return math.ceil(math.log1p(-confidence) / math.log1p(-budget))


def breaks_budget(errors: int, trials: int, budget: float, confidence: float) -> bool:
    return errors > trials * budget and _beta_quantile(errors, trials - errors + 1, 1 - confidence) >= budget


def deviations(confidence: float) -> float:
    return NormalDist().inv_cdf(confidence)


class Trial(NamedTuple):
    """One case of a label, scored by trees that never saw it."""

    risk: float
    worth: float  # how many cases drawn at random it tells as much as
    account: int
    party: int | None
    period: int = 0


class Tail(msgspec.Struct, frozen=True):
    """The cases of one label that the model got most wrong, worst first. Thresholds follow from it."""

    worst: list[Trial] = []
    periods: list[float] = []  # what all the cases of each period are worth
    accounts: float = 0  # what they are worth, counting each account once

    @classmethod
    def of(cls, oldest_first: Sequence[Trial], *, fraud: bool) -> "Tail":
        return cls().extended(oldest_first, fraud=fraud)

    @property
    def worth(self) -> float:
        return sum(self.periods)

    def extended(self, later: Sequence[Trial], *, fraud: bool) -> "Tail":
        """With later cases, in periods about as large as those so far."""
        if not (worth := sum(trial.worth for trial in later)):
            return self
        count = min(math.ceil(worth * len(self.periods) / self.worth), PERIODS) if self.worth else PERIODS
        dated = [
            trial._replace(period=len(self.periods) + index * count // len(later)) for index, trial in enumerate(later)
        ]
        periods = [*self.periods, *[0.0] * count]
        for trial in dated:
            periods[trial.period] += trial.worth
        worst = sorted([*self.worst, *dated], key=lambda trial: trial.risk, reverse=not fraud)[:TAIL_KEPT]
        accounts = sum({trial.account: min(trial.worth, 1) for trial in later}.values())
        return Tail(worst, periods, self.accounts + accounts)

    def threshold(self, budget: float, confidence: float) -> float | None:
        """The risk of the first case that the budget cannot afford to get wrong, if the data can tell."""
        # A thousand frauds on one account show no more than one does.
        if self.accounts + 1e-6 < trials_needed(budget, confidence):
            return None
        errors, threshold = _Errors(self.periods), None
        for trial in self.worst:
            if errors.highest_rate(confidence) > budget:
                break
            threshold = trial.risk
            errors.add(trial)
        return threshold


class _Errors:
    """A running count of errors, and of how far they bunch on accounts, on other parties and in periods."""

    def __init__(self, periods: Sequence[float]) -> None:
        self._periods, self._worth = periods, sum(periods)
        self._count = 0.0
        self._in_period = [0.0] * len(periods)
        self._in_cluster: dict[tuple[str, int], float] = defaultdict(float)
        self._squares = {"account": 0.0, "party": 0.0}

    def add(self, trial: Trial) -> None:
        self._count += trial.worth
        self._in_period[trial.period] += trial.worth
        for kind, key in (("account", trial.account), ("party", trial.party)):
            if key is not None:
                before = self._in_cluster[kind, key]
                self._in_cluster[kind, key] += trial.worth
                self._squares[kind] += (before + trial.worth) ** 2 - before**2

    def highest_rate(self, confidence: float) -> float:
        """The binomial bound, widened by as much as the count varies more than one of independent errors would."""
        rate, periods = self._count / self._worth, len(self._periods)
        surprises = [seen - rate * worth for seen, worth in zip(self._in_period, self._periods, strict=True)]
        between_periods = sum(one**2 for one in surprises) * periods / (periods - 1)
        variance = max(self._count, between_periods, *self._squares.values())
        widening = deviations(confidence) * (math.sqrt(variance) - math.sqrt(self._count)) / self._worth
        return highest_rate(self._count, self._worth, confidence) + widening
