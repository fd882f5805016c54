"""Figures about risk scores: ordering, calibration, and what other thresholds would have done."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from evaluation.report.decisions import rate
from evaluation.report.figures import CalibrationBin, CurvePoint, Ranking
from evaluation.report.results import AMBIGUOUS, DECLINE, FRAUD, LEGITIMATE, Result

BINS = 10
CURVE_POINTS = 200
RESAMPLES = 200


def _decisive(results: Sequence[Result]) -> tuple[np.ndarray, np.ndarray] | None:
    """Whether each case was fraud, and its risk as a probability; None unless both labels occur."""
    known = [result for result in results if result.label != AMBIGUOUS]
    if {result.label for result in known} != {FRAUD, LEGITIMATE}:
        return None
    return np.array([result.label == FRAUD for result in known]), np.array([result.risk / 100 for result in known])


def average_precision(results: Sequence[Result]) -> float | None:
    scored = _decisive(results)
    return float(average_precision_score(*scored)) if scored else None


def ranking(results: Sequence[Result]) -> Ranking | None:
    if not (scored := _decisive(results)):
        return None
    fraud, risk = scored
    place = np.minimum((risk * BINS).astype(int), BINS - 1)
    members = [place == number for number in np.unique(place)]
    bins = [CalibrationBin(float(risk[mask].mean()), rate(int(fraud[mask].sum()), int(mask.sum()))) for mask in members]
    return Ranking(
        auc=float(roc_auc_score(fraud, risk)),
        auc_interval=_interval(roc_auc_score, fraud, risk),
        average_precision=float(average_precision_score(fraud, risk)),
        average_precision_interval=_interval(average_precision_score, fraud, risk),
        brier=float(brier_score_loss(fraud, risk)),
        calibration_error=sum(abs(part.mean_risk * part.fraud.of - part.fraud.count) for part in bins) / len(risk),
        calibration=bins,
        curve=curve(results),
    )


def _interval(score: Callable[..., float], fraud: np.ndarray, risk: np.ndarray) -> tuple[float, float]:
    """A 95% bootstrap interval. Each resample keeps the number of frauds, and a fixed seed keeps it repeatable."""
    seeded = np.random.default_rng(0)
    classes = (np.flatnonzero(fraud), np.flatnonzero(~fraud))
    draws = (np.concatenate([seeded.choice(rows, len(rows)) for rows in classes]) for _ in range(RESAMPLES))
    scores = [score(fraud[rows], risk[rows]) for rows in draws]
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)


def curve(results: Sequence[Result]) -> list[CurvePoint]:
    """The least escalation for each amount of missed fraud, as an approval threshold on risk rises.

    Declines stay as they were made, and held cases stay escalated.
    """
    frauds = sum(result.label == FRAUD for result in results)
    waiting = [result for result in results if result.decision != DECLINE]
    movable = [result for result in waiting if not result.held]
    # Equal risks cannot be told apart by a threshold, so they move together.
    risks, level, counts = np.unique([result.risk for result in movable], return_inverse=True, return_counts=True)
    missed = np.bincount(level, [result.label == FRAUD for result in movable]).cumsum()
    best = {0.0: CurvePoint(None, len(waiting) / len(results), 0.0)}
    for risk, approved, lost in zip(risks, counts.cumsum(), missed, strict=True):
        best[lost] = CurvePoint(float(risk), float(len(waiting) - approved) / len(results), float(lost) / frauds)
    points = list(best.values())
    if len(points) <= CURVE_POINTS:
        return points
    # Budgets are small, so the points kept are densest where little is missed.
    return [points[index - 1] for index in np.unique(np.geomspace(1, len(points), CURVE_POINTS).round().astype(int))]
