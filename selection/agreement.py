"""Keeping the features on which two readers' outlines agree."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from selection.base import SupportSelector

_FEWEST_PAIRS = 3


class AgreementFilter(SupportSelector, BaseEstimator):
    """Keep the columns whose ICC(2,1) with a `second_reading` is above `threshold`.

    The second reading has the shape of X, and NaN in the rows that were read once. With fewer than
    three such pairs every column is kept. If no column passes, the best is.

    Attributes
    ----------
    icc_
        For each column; NaN without enough pairs.
    """

    __metadata_request__fit: ClassVar = {"second_reading": True}

    def __init__(self, *, threshold: float = 0.75) -> None:
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: object = None, second_reading: ArrayLike | None = None) -> Self:
        first = validate_data(self, X, dtype=np.float64)
        second = np.asarray(first * np.nan if second_reading is None else second_reading, float)
        if second.shape != first.shape:
            raise ValueError(f"second_reading has the shape {second.shape}, and X {first.shape}")
        both = np.isfinite(second).any(axis=1)
        self.icc_, self.support_ = np.full(first.shape[1], np.nan), np.ones(first.shape[1], bool)
        if both.sum() >= _FEWEST_PAIRS:
            self.icc_ = icc(first[both], second[both], np.ones((1, both.sum())))[0]
            self.support_ = self.icc_ > self.threshold
            self.support_[np.nan_to_num(self.icc_, nan=-np.inf).argmax()] = True
        return self


def icc(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shrout and Fleiss' ICC(2,1) of each column, for (resamples, rows) weights.

    With two readers, the mean squares follow from the sums and differences of their readings.
    A column that does not vary gives NaN.
    """
    count = weights.sum(axis=1, keepdims=True)

    def mean_and_variance(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centred = values - values[0]
        mean = weights @ centred / count
        return mean + values[0], (weights @ centred**2 - count * mean**2) / (count - 1)

    with np.errstate(divide="ignore", invalid="ignore"):
        subjects = mean_and_variance(first + second)[1]
        bias, error = mean_and_variance(first - second)
        return (subjects - error) / (subjects + error + 2 * (bias**2 - error / count))
