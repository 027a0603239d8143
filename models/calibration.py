"""Logistic recalibration: an intercept and a slope on the log-odds."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

_NEWTON_STEPS = 50
_LARGEST_STEP = 1.0


def logistic_line(
    log_odds: np.ndarray, target: np.ndarray, weights: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Regress `target` on `log_odds` along the last axis. Return the intercepts and slopes.

    Leading axes broadcast, so a whole grid or bootstrap is fitted at once. Constant log-odds have
    a slope of zero.
    """
    centre = log_odds.mean(axis=-1, keepdims=True)
    spread = log_odds.std(axis=-1, keepdims=True)
    spread = np.where(spread > 1e-9, spread, np.inf)
    x = (log_odds - centre) / spread
    weights = weights * np.ones_like(x)
    share = _total(weights * target) / _total(weights)
    intercept = logit(share.clip(1e-12, 1 - 1e-12))
    slope = np.zeros_like(intercept)
    for _ in range(_NEWTON_STEPS):
        risk = expit(intercept + slope * x)
        residual, variance = weights * (target - risk), weights * risk * (1 - risk)
        g0, g1 = _total(residual), _total(residual * x)
        h00, h01, h11 = _total(variance), _total(variance * x), _total(variance * x * x)
        h00, h11 = h00 + 1e-9, h11 + 1e-9
        steps = np.array([h11 * g0 - h01 * g1, h00 * g1 - h01 * g0]) / (h00 * h11 - h01**2)
        size = np.abs(steps).max(axis=0)
        steps /= np.maximum(size / _LARGEST_STEP, 1)
        intercept, slope = intercept + steps[0], slope + steps[1]
        if size.max() < 1e-8:
            break
    return (intercept - slope * centre / spread)[..., 0], (slope / spread)[..., 0]


def logistic_intercept(log_odds: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of weights, the shift in log-odds that makes the mean risk right."""
    shift, odds_against = np.zeros((len(weights), 1)), np.exp(-log_odds)
    events = (weights @ event)[:, None]
    for _ in range(_NEWTON_STEPS):
        risk = 1 / (1 + np.exp(-shift) * odds_against)
        expected = weights * risk
        step = (events - _total(expected)) / (_total(expected * (1 - risk)) + 1e-9)
        shift += step.clip(-_LARGEST_STEP, _LARGEST_STEP)
        if np.abs(step).max() < 1e-8:
            break
    return shift[:, 0]


def prevalence_shift(share: float, prevalence: float | None) -> float:
    """What to add to log-odds that were fitted to a `share` of events."""
    return float(logit(prevalence or share) - logit(share))


class Winner(NamedTuple):
    place: tuple[int, ...]
    intercept: float
    slope: float
    losses: np.ndarray


def best_calibrated(margins: np.ndarray, event: np.ndarray) -> Winner:
    """Of a grid of (..., rows) held-out margins, the one of least log loss once calibrated."""
    intercepts, slopes, by_row = calibrated_losses(margins, event)
    losses = by_row.mean(axis=-1)
    best = tuple(map(int, np.unravel_index(losses.round(10).argmin(), losses.shape)))
    return Winner(best, float(intercepts[best]), float(slopes[best]), losses)


def calibrated_losses(margins: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, ...]:
    """The intercepts and slopes that calibrate (..., rows) margins, and each row's log loss."""
    intercepts, slopes = recalibrate(margins, event)
    log_odds = intercepts[..., None] + slopes[..., None] * margins
    return intercepts, slopes, np.logaddexp(0, np.where(event, -log_odds, log_odds))


def recalibrate(log_odds: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Platt's intercepts and slopes, whose softened targets keep separated classes finite.

    A model that ranks held-out rows backwards has learned nothing: it gets a slope of zero,
    rather than being turned upside down.
    """
    events, others = event.sum(), (~event).sum()
    target = np.where(event, (events + 1) / (events + 2), 1 / (others + 2))
    intercept, slope = logistic_line(log_odds, target)
    return np.where(slope > 0, intercept, logit(target.mean())), np.maximum(slope, 0)


def _total(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=-1, keepdims=True)
