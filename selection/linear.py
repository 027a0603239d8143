"""The arithmetic of z-scores and linear scores, for the estimators and for stored models."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

SCORE = "radiomics_score"  # as a predictor's name

# A column that varies by less than this share of its size varies only by rounding.
_ROUNDING = 1e-11


def moments(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its finite values; infinite if constant."""
    known = np.isfinite(columns)
    counts = np.maximum(known.sum(axis=0), 1)
    means = np.where(known, columns, 0).sum(axis=0) / counts
    scales = np.sqrt((np.where(known, columns - means, 0) ** 2).sum(axis=0) / counts)
    return means, np.where(scales > _ROUNDING * np.abs(means), scales, np.inf)


def standardise(columns: np.ndarray, means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Z-scores. A value that is not finite counts as the training mean."""
    return np.where(np.isfinite(columns), columns - means, 0.0) / scales


@dataclass(frozen=True)
class Formula:
    """`intercept + sum(weight * (feature - mean) / scale)` over the named features."""

    features: tuple[str, ...]
    means: tuple[float, ...]
    scales: tuple[float, ...]
    weights: tuple[float, ...]
    intercept: float
    ranges: tuple[tuple[float, float], ...]  # of each feature in training

    def __post_init__(self) -> None:
        parts = (self.features, self.means, self.scales, self.weights, self.ranges)
        if len({len(part) for part in parts}) != 1:
            raise ValueError("a formula needs one mean, scale, weight and range for each feature")

    @classmethod
    def of(
        cls, names: Iterable[object], columns: np.ndarray, weights: np.ndarray, intercept: float
    ) -> Self:
        """The formula that gives `weights` to the z-scores of these training `columns`."""
        means, scales = (tuple(values.tolist()) for values in moments(columns))
        ranges = tuple((float(column.min()), float(column.max())) for column in columns.T)
        return cls(
            tuple(map(str, names)), means, scales, tuple(weights.tolist()), intercept, ranges
        )

    def z_scores(self, columns: np.ndarray) -> np.ndarray:
        return standardise(columns, np.array(self.means), np.array(self.scales))

    def score(self, columns: np.ndarray) -> np.ndarray:
        """Score `columns`, which hold `features` in order."""
        # Column by column: a matrix product would round a row differently in each batch.
        total = np.full(len(columns), self.intercept)
        for z_score, weight in zip(self.z_scores(columns).T, self.weights, strict=True):
            total += weight * z_score
        return total
