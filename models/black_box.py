"""A fitted, calibrated learner that is no tree, and its model-agnostic SHAP values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.arrays import Array
from models.design import Design
from models.functions import Function, Neighbours, SupportVectors
from models.trees import filled

_REFERENCE_ROWS = 16
_ROWS_AT_ONCE = 1024


def reference_rows(training: np.ndarray, seed: int, count: int = _REFERENCE_ROWS) -> np.ndarray:
    """Evenly spaced quantiles of each column, shuffled apart, so that no row is a patient's."""
    shares = (np.arange(count) + 0.5) / count
    return np.random.default_rng(seed).permuted(
        np.quantile(training, shares, axis=0, method="nearest"), axis=0
    )


def turns_of(rows: int, width: int) -> np.ndarray:
    """When each column is taken over: in one order for each row, and then in their reverses."""
    # Multiples of irrational numbers, which unlike a random generator never change.
    keys = np.outer(np.sqrt(2 + 4 * np.arange(rows)), np.arange(1, width + 1) ** 2) % 1
    forwards = keys.argsort(axis=1, kind="stable")
    return np.vstack([forwards, width - 1 - forwards])


@dataclass(frozen=True, eq=False)
class BlackBox:
    """Log-odds of `intercept + slope * function(design(row))`."""

    function: Function
    design: Design
    reference: Array
    categorical: tuple[bool, ...]
    fills: tuple[float | None, ...]
    intercept: float
    slope: float
    kind: Literal["black_box"] = "black_box"

    @property
    def holds_rows(self) -> bool:
        return isinstance(self.function, SupportVectors | Neighbours)

    def log_odds(self, columns: np.ndarray, *, exact: bool = True) -> np.ndarray:
        columns = filled(columns, self.fills)
        pieces = np.array_split(columns, len(columns) // _ROWS_AT_ONCE + 1)
        margins = np.concatenate([self.function(self.design(piece)) for piece in pieces])
        return self.intercept + self.slope * margins

    def shap(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's base value and (rows, columns) contributions, in log-odds.

        Each reference row is turned into the patient one column at a time, in one order and in
        its reverse. So the steps add up exactly, and pairs of columns share their interaction
        evenly. The orders are fixed, so a patient's values do not depend on the batch.
        """
        starts, turns = np.tile(self.reference, (2, 1)), turns_of(*self.reference.shape)
        taken = turns[:, None, :] < np.arange(turns.shape[1] + 1)[:, None]
        base, found = self.log_odds(self.reference).mean(), np.empty(columns.shape)
        for row, own in zip(filled(columns, self.fills), found, strict=True):
            way = np.where(taken, row, starts[:, None]).reshape(-1, len(row))
            steps = np.diff(self.log_odds(way).reshape(len(turns), -1))
            own[:] = np.take_along_axis(steps, turns, axis=1).mean(axis=0)
        return np.full(len(columns), base), found
