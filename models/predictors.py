"""Clinical columns as numbers: a category becomes its code, and stays one column."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin


@dataclass(frozen=True)
class Predictor:
    """A column as training saw it: a category has `levels`, and a number a `low` and `high`."""

    name: str
    levels: tuple[str, ...] | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        known = column.dropna()
        if not is_category(column):
            limits = (float(known.min()), float(known.max())) if len(known) else (None, None)
            return cls(str(column.name), None, *limits)
        spellings = {level.casefold(): level for level in sorted(set(map(str, known)))}
        return cls(str(column.name), tuple(spellings[key] for key in sorted(spellings)))

    def encode(self, column: pd.Series) -> np.ndarray:
        """Missing values give NaN. A new category gets a code of its own, which no split tests."""
        if self.levels is None:
            return column.to_numpy(np.float64, na_value=np.nan)
        codes = {level.casefold(): code for code, level in enumerate(self.levels)}
        positions, found = pd.factorize(column)
        encoded = [codes.get(str(level).casefold(), len(codes)) for level in found]
        return np.array([*encoded, np.nan])[positions]

    def is_far_outside(self, values: np.ndarray) -> np.ndarray:
        """A new category, or a number beyond the training range by over a quarter of its width."""
        if self.levels is not None:
            return values == len(self.levels)
        if self.low is None or self.high is None:
            return np.zeros(len(values), bool)
        margin = (self.high - self.low) / 4
        return (values < self.low - margin) | (values > self.high + margin)


def is_category(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def typical(column: np.ndarray, categorical: bool) -> float:
    """The commonest code or the median, to stand in for a missing value."""
    known = column[~np.isnan(column)]
    if len(known) == 0:
        return 0.0
    return float(np.bincount(known.astype(int)).argmax() if categorical else np.median(known))


def completed(columns: np.ndarray, categorical: np.ndarray, training: np.ndarray) -> np.ndarray:
    """With each gap filled by what is `typical` of the `training` rows."""
    return np.where(np.isnan(columns), list(map(typical, training.T, categorical)), columns)


class ClinicalEncoder(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Encode each column of a frame with the `Predictor` learned from the training rows."""

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.feature_names_in_ = np.array(X.columns, object)
        self.n_features_in_ = X.shape[1]
        self.predictors_ = [Predictor.of(X[name]) for name in X]
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        return np.column_stack([each.encode(X[each.name]) for each in self.predictors_])
