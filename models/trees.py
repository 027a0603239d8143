"""Fitted, calibrated boosted trees with a linear part, and their exact SHAP values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import xgboost


@dataclass(frozen=True)
class Term:
    """One column's own effect on the log-odds: straight between the `knots`, and level beyond.

    It averages zero over the training rows, so it is its own SHAP value. A missing value has none.
    """

    knots: tuple[float, ...]
    effects: tuple[float, ...]

    def __call__(self, column: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(column), 0, np.interp(column, self.knots, self.effects))

    def times(self, factor: float) -> "Term":
        return Term(self.knots, tuple(factor * each for each in self.effects))


@dataclass(frozen=True)
class Trees:
    """Log-odds of `intercept + slope * (share * the booster's margin + the terms)`.

    Attributes
    ----------
    booster
        XGBoost's own JSON.
    fills
        What stands in for each column's missing values; None where the trees learned their own way.
    terms
        One for each column, or none.
    """

    booster: str
    categorical: tuple[bool, ...]
    fills: tuple[float | None, ...]
    intercept: float
    slope: float
    share: float
    terms: tuple[Term, ...]
    kind: Literal["trees"] = "trees"

    @cached_property
    def _booster(self) -> xgboost.Booster:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.booster, "utf-8"))

    def log_odds(self, columns: np.ndarray, *, exact: bool = True) -> np.ndarray:
        return log_odds_of(*self.shap(columns, exact=exact))

    def shap(self, columns: np.ndarray, *, exact: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's base value and (rows, columns) contributions, in log-odds.

        If not `exact`, it is many times quicker, and only their sum is right.
        """
        columns = filled(columns, self.fills)
        matrix = as_matrix(columns, self.categorical)
        margins = self._booster.predict(matrix, pred_contribs=True, approx_contribs=not exact)
        margins = self.share * margins.astype(np.float64)
        if self.terms:
            margins[:, :-1] += effects_of(self.terms, columns)
        return self.intercept + self.slope * margins[:, -1], self.slope * margins[:, :-1]


def effects_of(terms: tuple[Term, ...], columns: np.ndarray) -> np.ndarray:
    return np.column_stack([term(column) for term, column in zip(terms, columns.T, strict=True)])


def log_odds_of(base: np.ndarray, contributions: np.ndarray) -> np.ndarray:
    """The prediction is defined as this sum, so that an explanation adds up to it exactly."""
    return sum(contributions.T, start=base)


def filled(columns: np.ndarray, fills: tuple[float | None, ...]) -> np.ndarray:
    return np.where(np.isnan(columns), np.array(fills, np.float64), columns)


def as_matrix(
    columns: np.ndarray,
    categorical: tuple[bool, ...],
    event: np.ndarray | None = None,
    weight: float = 1,
) -> xgboost.DMatrix:
    largest = np.finfo(np.float32).max  # XGBoost refuses what overflows single precision
    return xgboost.DMatrix(
        columns.clip(-largest, largest),
        event,
        weight=None if weight == 1 else np.full(len(columns), weight),
        feature_types=["c" if flag else "q" for flag in categorical],
        enable_categorical=True,
        nthread=1,
    )
