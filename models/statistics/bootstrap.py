"""Resampling patients. A resample is a weight for each row, so that many are measured at once."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from selection.folds import patient_codes

RESAMPLES = 1000
Z_95 = 1.959964
_CELLS_AT_ONCE = 200_000

# (resamples, rows) weights -> (resamples, figures) values
Statistic = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Resampled:
    """Some figures, and their (resamples, figures) `draws`. An undefined one is NaN."""

    values: np.ndarray
    draws: np.ndarray

    def __sub__(self, other: "Resampled") -> "Resampled":
        """A paired difference, given the same patients and seed."""
        return Resampled(self.values - other.values, self.draws - other.draws)

    def frame(self) -> pd.DataFrame:
        """`value`, `low` and `high`, with a row for each figure."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            limits = np.nanpercentile if np.isnan(self.draws).any() else np.percentile
            low, high = limits(self.draws, [2.5, 97.5], axis=0)
        return pd.DataFrame({"value": self.values, "low": low, "high": high})

    def tested(self) -> pd.DataFrame:
        """With a two-sided `p` against zero, by the standard error, as in pROC's `roc.test`."""
        error = pd.DataFrame(self.draws).std().to_numpy()
        return self.frame().assign(p=2 * ndtr(-np.abs(self.values) / np.maximum(error, 1e-12)))


def resample(statistic: Statistic, patients: np.ndarray, seed: int) -> Resampled:
    codes = patient_codes(patients, len(patients))
    count, random = codes.max() + 1, np.random.default_rng(seed)
    at_once = max(_CELLS_AT_ONCE // len(codes), 1)

    def weights(resamples: int) -> np.ndarray:
        drawn = (
            random.integers(0, count, (resamples, count)) + count * np.arange(resamples)[:, None]
        )
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        return times.astype(np.float64)[:, codes]

    with np.errstate(divide="ignore", invalid="ignore"):
        draws = [
            statistic(weights(min(at_once, RESAMPLES - done)))
            for done in range(0, RESAMPLES, at_once)
        ]
        return Resampled(statistic(np.ones((1, len(codes))))[0], np.concatenate(draws))
