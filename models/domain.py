"""Whether a case lies among the training cases, taking its numbers together."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from selection.folds import patient_folds
from selection.linear import moments, standardise

_SHARE_INSIDE = 0.99


@dataclass(frozen=True)
class Domain:
    """An ellipsoid: a Mahalanobis distance, and the `limit` that 99% of held-out rows kept to."""

    columns: tuple[str, ...]
    means: tuple[float, ...]
    whitening: tuple[tuple[float, ...], ...]
    limit: float

    def __post_init__(self) -> None:
        if {len(self.means), len(self.whitening), *map(len, self.whitening)} != {len(self.columns)}:
            raise ValueError("the parts of its domain differ in size")

    @classmethod
    def of(cls, table: pd.DataFrame, event: np.ndarray, patients: np.ndarray) -> Self | None:
        values = table.to_numpy(np.float64)
        if values.shape[1] < 2:  # one number has its own range
            return None
        held_out = [
            _distances(values[unseen], *_ellipsoid(values[rows]))
            for rows, unseen in patient_folds(event, patients, 5, 0)
        ]
        means, whitening = _ellipsoid(values)
        limit = float(np.quantile(np.concatenate(held_out), _SHARE_INSIDE, method="higher"))
        return cls(
            tuple(table), tuple(means.tolist()), tuple(map(tuple, whitening.tolist())), limit
        )

    def is_outside(self, table: pd.DataFrame) -> np.ndarray:
        values = table[list(self.columns)].to_numpy(np.float64)
        return _distances(values, np.array(self.means), np.array(self.whitening)) > self.limit


def _ellipsoid(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.covariance import ledoit_wolf  # which scoring need not wait for

    means, scales = moments(values)
    variances, axes = np.linalg.eigh(ledoit_wolf(standardise(values, means, scales))[0])
    return means, axes / np.sqrt(variances.clip(1e-3)) / scales[:, None]


def _distances(values: np.ndarray, means: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    return np.linalg.norm(standardise(values, means, np.ones(1)) @ whitening, axis=1)
