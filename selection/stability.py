"""Keeping the features that a change of scanner or outline does not move."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from selection.base import SupportSelector

_TAIL = 5  # percent


class StabilityFilter(SupportSelector, BaseEstimator):
    """Keep the columns whose concordance with each of their `copies` is above `threshold`.

    `copies` is (rows, changes, columns): X measured again under some changes. Without it every
    column is kept. If no column passes, the best is.

    Attributes
    ----------
    concordance_
        (changes, columns).
    """

    __metadata_request__fit: ClassVar = {"copies": True}

    def __init__(self, *, threshold: float = 0.9) -> None:
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: object = None, copies: ArrayLike | None = None) -> Self:
        columns = validate_data(self, X, dtype=np.float64)
        again = (
            np.empty((len(columns), 0, columns.shape[1])) if copies is None else np.asarray(copies)
        )
        if again.shape[::2] != columns.shape:
            raise ValueError(f"copies has the shape {again.shape}, and X {columns.shape}")
        self.concordance_ = concordance(columns, again)
        least = self.concordance_.min(axis=0, initial=1)
        self.support_ = least > self.threshold
        self.support_[least.argmax()] = True
        return self


def concordance(columns: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Lin's coefficient for each change and column; 0 where it is undefined.

    The tails are pulled in first, or one huge lesion would vouch for a feature.
    """
    low, high = np.percentile(columns, [_TAIL, 100 - _TAIL], axis=0)
    width = np.where(high > low, high - low, np.inf)
    first, found = ((columns - low) / width).clip(0, 1), np.zeros(copies.shape[1:])
    first_mean, first_variance = first.mean(axis=0), first.var(axis=0)
    for change, own in enumerate(found):
        second = ((copies[:, change] - low) / width).clip(0, 1)
        by_chance = first_variance + second.var(axis=0) + (first_mean - second.mean(axis=0)) ** 2
        own[:] = 1 - ((first - second) ** 2).mean(axis=0) / np.where(
            by_chance > 0, by_chance, np.nan
        )
    return np.nan_to_num(found)
