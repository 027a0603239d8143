"""Fitted, calibrated boosted trees, and their exact SHAP values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xgboost


@dataclass(frozen=True)
class Trees:
    """An XGBoost booster whose log-odds are recalibrated to `intercept + slope * margin`.

    Attributes
    ----------
    booster
        XGBoost's own JSON.
    fills
        What stands in for each column's missing values; None where the trees learned their own way.
    """

    booster: str
    categorical: tuple[bool, ...]
    fills: tuple[float | None, ...]
    intercept: float
    slope: float

    @cached_property
    def _booster(self) -> xgboost.Booster:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.booster, "utf-8"))

    def shap(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's base value and (rows, columns) contributions, in log-odds."""
        matrix = as_matrix(filled(columns, self.fills), self.categorical)
        margins = self._booster.predict(matrix, pred_contribs=True).astype(np.float64)
        return self.intercept + self.slope * margins[:, -1], self.slope * margins[:, :-1]


def log_odds_of(base: np.ndarray, contributions: np.ndarray) -> np.ndarray:
    """The prediction is defined as this sum, so that an explanation adds up to it exactly."""
    return sum(contributions.T, start=base)


def filled(columns: np.ndarray, fills: tuple[float | None, ...]) -> np.ndarray:
    return np.where(np.isnan(columns), np.array(fills, np.float64), columns)


def as_matrix(
    columns: np.ndarray, categorical: tuple[bool, ...], event: np.ndarray | None = None
) -> xgboost.DMatrix:
    largest = np.finfo(np.float32).max  # XGBoost refuses what overflows single precision
    return xgboost.DMatrix(
        columns.clip(-largest, largest),
        event,
        feature_types=["c" if flag else "q" for flag in categorical],
        enable_categorical=True,
        nthread=1,
    )
