"""Finite-sample bounds on error rates, from the binomial distribution."""

import math
from bisect import bisect_right
from itertools import accumulate

import msgspec

TAIL_KEPT = 2_000


def at_most(errors: int, trials: int, rate: float) -> float:
    """The chance of that many errors or fewer."""
    if errors >= trials or rate <= 0:
        return 1.0
    if rate >= 1:
        return 0.0
    log_all = math.lgamma(trials + 1)
    return sum(
        math.exp(
            log_all
            - math.lgamma(k + 1)
            - math.lgamma(trials - k + 1)
            + k * math.log(rate)
            + (trials - k) * math.log1p(-rate)
        )
        for k in range(errors + 1)
    )


def errors_allowed(trials: int, budget: float, confidence: float) -> int | None:
    """The most errors that still show, at this confidence, a true rate within the budget. None if not even 0 do."""
    allowed = bisect_right(range(int(trials * budget) + 1), 1 - confidence, key=lambda k: at_most(k, trials, budget))
    return allowed - 1 if allowed else None


def trials_needed(budget: float, confidence: float) -> int:
    return math.ceil(math.log1p(-confidence) / math.log1p(-budget))


def breaks_budget(errors: int, trials: int, budget: float, confidence: float) -> bool:
    return errors > trials * budget and at_most(errors - 1, trials, budget) >= confidence


class Tail(msgspec.Struct, frozen=True):
    """The held-out cases of one label that the model got most wrong, worst first. Thresholds follow from it."""

    risks: list[float]
    shares: list[float]  # of all such cases, that each stands for
    trials: int  # how many cases the sample is worth

    def threshold(self, budget: float, confidence: float) -> float | None:
        """The risk of the first case that the budget cannot afford to get wrong, if the data can tell."""
        if not self.risks or (allowed := errors_allowed(self.trials, budget, confidence)) is None:
            return None
        affordable = bisect_right(list(accumulate(self.shares)), allowed / self.trials + 1e-9)
        return self.risks[min(affordable, len(self.risks) - 1)]
