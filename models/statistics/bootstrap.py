"""Resampling patients. A resample is a weight for each row, so that many are measured at once."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit

from selection.folds import patient_codes

RESAMPLES = 1000
Z_95 = 1.959964
_CELLS_AT_ONCE = 200_000
_REFITTING = 1.5  # times the variance between repeats; chosen for coverage in simulations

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
    """Some figures, and their (resamples, figures) `draws`. An undefined one is NaN.

    Resampling understates the spread of few patients. So intervals are Hesterberg's expanded
    percentiles, for the `fewest` patients that the figures rest on: those of the rarer class.
    """

    values: np.ndarray
    draws: np.ndarray
    fewest: int

    def __sub__(self, other: "Resampled") -> "Resampled":
        """A paired difference, given the same patients and seed."""
        return Resampled(self.values - other.values, self.draws - other.draws, self.fewest)

    def over_repeats(self, repeats: int) -> "Resampled":
        """Average figures that are laid out repeat by repeat.

        The folds of a cross-validation learn from each other's patients, which resampling their
        fixed risks cannot show. How far the repeats disagree on a resample measures that.
        """
        if repeats == 1:
            return self
        values, draws = self.values.reshape(repeats, -1), self.draws.reshape(RESAMPLES, repeats, -1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            value, mean = np.nanmean(values, axis=0), np.nanmean(draws, axis=1)
            lowest, highest = np.nanmin(draws, axis=(0, 1)), np.nanmax(draws, axis=(0, 1))
        turn = np.arange(RESAMPLES) % repeats
        own = np.nan_to_num(draws[np.arange(RESAMPLES), turn] - mean - (values[turn] - value))
        widened = mean + own * np.sqrt(_REFITTING * repeats / (repeats - 1))
        return Resampled(value, widened.clip(lowest, highest), self.fewest)

    def frame(self, shares: Mapping[int, float] | None = None) -> pd.DataFrame:
        """`value`, `low` and `high`, with a row for each figure.

        No resample can move a share of 0 or 1. `shares` gives the number of patients behind each
        such figure, which then gets Wilson's limit.
        """
        tail = 100 * ndtr(stdtrit(self._freedom, 0.025) * self._expansion)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            limits = np.nanpercentile if np.isnan(self.draws).any() else np.percentile
            low, high = limits(self.draws, [tail, 100 - tail], axis=0)
        for figure, patients in (shares or {}).items():
            if (value := self.values[figure]) in (0, 1):
                reach = Z_95**2 / (patients + Z_95**2)
                low[figure] = min(low[figure], max(value - reach, 0))
                high[figure] = max(high[figure], min(value + reach, 1))
        return pd.DataFrame({"value": self.values, "low": low, "high": high})

    def tested(self, shares: Mapping[int, float] | None = None) -> pd.DataFrame:
        """With a two-sided `p` against zero, by the standard error."""
        error = np.maximum(pd.DataFrame(self.draws).std().to_numpy() * self._expansion, 1e-12)
        return self.frame(shares).assign(p=2 * stdtr(self._freedom, -np.abs(self.values) / error))

    @property
    def _freedom(self) -> int:
        return max(self.fewest - 1, 1)

    @property
    def _expansion(self) -> float:
        return (1 + 1 / self._freedom) ** 0.5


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
        return Resampled(statistic(np.ones((1, len(codes))))[0], np.concatenate(draws), count)
