"""Performance of held-out risks, with intervals from resampling patients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from models.calibration import logistic_line
from selection.folds import patient_codes

RESAMPLES = 1000
_CELLS_AT_ONCE = 200_000

# (risks, events, (samples, rows) weights) -> one value for each sample
Metric = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def auc(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(risk)
    ties = np.unique(risk[order], return_index=True)[1]
    cases = np.add.reduceat((weights * event)[:, order], ties, axis=1)
    controls = np.add.reduceat((weights * ~event)[:, order], ties, axis=1)
    concordant = (cases * (controls.cumsum(axis=1) - controls / 2)).sum(axis=1)
    return concordant / (cases.sum(axis=1) * controls.sum(axis=1))


def brier(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (weights * (risk - event) ** 2).sum(axis=1) / weights.sum(axis=1)


def calibration_slope(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return logistic_line(logit(risk.clip(1e-12, 1 - 1e-12)), event, weights)[1]


METRICS: dict[str, Metric] = {"auc": auc, "brier": brier, "calibration_slope": calibration_slope}


def estimate_all(
    risks: np.ndarray, event: np.ndarray, patients: np.ndarray, seed: int
) -> dict[str, Estimate]:
    """Each metric of (repeats, rows) risks, averaged over the repeats.

    A resample draws the same patients for every repeat, so repeats never narrow an interval.
    """
    codes = patient_codes(patients, len(event))
    count, random = codes.max() + 1, np.random.default_rng(seed)

    def measure(weights: np.ndarray) -> np.ndarray:
        by_repeat = [
            [metric(risk, event, weights) for risk in risks] for metric in METRICS.values()
        ]
        return np.mean(by_repeat, axis=1)

    resampled = []
    at_once = max(_CELLS_AT_ONCE // len(event), 1)
    for done in range(0, RESAMPLES, at_once):
        draws = random.multinomial(count, np.full(count, 1 / count), min(at_once, RESAMPLES - done))
        weights = draws[:, codes].astype(np.float64)
        both_classes = weights[:, event].any(axis=1) & weights[:, ~event].any(axis=1)
        if both_classes.any():
            resampled.append(measure(weights[both_classes]))
    values = measure(np.ones((1, len(event))))[:, 0]
    lows, highs = np.percentile(np.concatenate(resampled, axis=1), [2.5, 97.5], axis=1)
    return {
        name: Estimate(*map(float, numbers))
        for name, *numbers in zip(METRICS, values, lows, highs, strict=True)
    }
