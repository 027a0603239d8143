"""ComBat (Johnson, Li and Rabinovic, 2007), as sva's parametric `ComBat` fits it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from selection.linear import moments

FEWEST_ROWS = 5  # of a batch
_STEPS, _CONVERGED = 200, 1e-8


@dataclass(frozen=True)
class Harmonisation:
    """The `offsets` and `factors` that map each known batch's `features` to the common scale.

    A batch that training lacked is left as it is: the common scale is the training average.
    """

    features: tuple[str, ...]
    offsets: dict[str, tuple[float, ...]]
    factors: dict[str, tuple[float, ...]]

    def __post_init__(self) -> None:
        sizes = {
            len(each) for each in (self.features, *self.offsets.values(), *self.factors.values())
        }
        if len(sizes) != 1 or list(self.offsets) != list(self.factors):
            raise ValueError(
                "a harmonisation needs an offset and a factor for each batch and feature"
            )

    def knows(self, batches: pd.Series) -> np.ndarray:
        return np.isin(_keys(batches), list(self.offsets))

    def apply(self, values: np.ndarray, batches: pd.Series) -> np.ndarray:
        """`values` is (rows, ..., features)."""
        values, keys = values.astype(np.result_type(values, np.float32)), _keys(batches)
        for batch, offsets in self.offsets.items():
            values[keys == batch] = offsets + values[keys == batch] * self.factors[batch]
        return values

    def of_only(self, features: Sequence[str]) -> "Harmonisation":
        places = [self.features.index(name) for name in features]
        offsets, factors = (
            {batch: tuple(own[place] for place in places) for batch, own in each.items()}
            for each in (self.offsets, self.factors)
        )
        return Harmonisation(tuple(features), offsets, factors)


class ComBat(TransformerMixin, BaseEstimator):
    """Remove each batch's shift and spread from a frame's `columns` (default: all the others).

    The `batch` column is dropped. The outcome is no covariate, since a new patient's is unknown;
    so a real difference between the batches' patients is removed too. Batches of under five
    training rows count as unseen.
    """

    def __init__(self, batch: str, *, columns: Sequence[str] | None = None) -> None:
        self.batch = batch
        self.columns = columns

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        names = (
            [name for name in X if name != self.batch]
            if self.columns is None
            else list(self.columns)
        )
        values, keys = X[names].to_numpy(np.float64), _keys(X[self.batch])
        batches = {key: values[keys == key] for key in sorted(set(keys.tolist()) - {""})}
        batches = {key: own for key, own in batches.items() if len(own) >= FEWEST_ROWS}
        offsets, factors = np.zeros((len(batches), len(names))), np.ones((len(batches), len(names)))
        usable = np.isfinite(values).all(axis=0)
        for own in batches.values():
            usable &= np.isfinite(moments(own)[1])
        if len(batches) > 1 and usable.any():
            offsets[:, usable], factors[:, usable] = _fit(
                [own[:, usable] for own in batches.values()]
            )
        by_batch = (
            dict(zip(batches, map(tuple, it.tolist()), strict=True)) for it in (offsets, factors)
        )
        self.harmonisation_ = Harmonisation(tuple(names), *by_batch)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        names = list(self.harmonisation_.features)
        values = self.harmonisation_.apply(X[names].to_numpy(np.float64), X[self.batch])
        others = X.drop(columns=[self.batch, *names])
        whole = pd.concat([pd.DataFrame(values, X.index, names), others], axis=1)
        return whole[X.columns.drop(self.batch)]


def _keys(batches: pd.Series) -> np.ndarray:
    return np.array(["" if pd.isna(each) else str(each).casefold() for each in batches], str)


def _fit(batches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    centre = np.vstack(batches).mean(axis=0)
    spread = np.vstack([own - own.mean(axis=0) for own in batches]).std(axis=0)
    shifts, variances = np.swapaxes([_shrunk((own - centre) / spread) for own in batches], 0, 1)
    factors = variances**-0.5
    return centre - (centre + shifts * spread) * factors, factors


def _shrunk(z_scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One batch's means and variances, under normal and inverse gamma priors over the features."""
    rows, means, variances = len(z_scores), z_scores.mean(axis=0), z_scores.var(axis=0, ddof=1)
    if len(means) < 2 or np.ptp(variances) == 0:
        return means, variances
    prior_mean, prior_variance = means.mean(), means.var(ddof=1)
    shape = 2 + variances.mean() ** 2 / variances.var(ddof=1)
    rate = variances.mean() * (shape - 1)
    squares, variance = (rows - 1) * variances, variances
    for _ in range(_STEPS):
        mean = (prior_variance * rows * means + variance * prior_mean) / (
            prior_variance * rows + variance
        )
        before = variance
        variance = ((squares + rows * (means - mean) ** 2) / 2 + rate) / (rows / 2 + shape - 1)
        if np.abs(variance / before - 1).max() < _CONVERGED:
            break
    return mean, variance
