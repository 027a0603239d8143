"""Fitted learners that are no trees, as plain data. Each maps a design's rows to margins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist
from scipy.special import logit

from models.arrays import Array

_SUREST = 0.999


def clipped_logit(shares: np.ndarray) -> np.ndarray:
    return logit(shares.astype(np.float64).clip(1 - _SUREST, _SUREST))


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = rows @ (-2 * others.T)
    squares += (rows**2).sum(axis=1)[:, None]
    squares += (others**2).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with ReLU between them. With one layer it is a linear model."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    kind: Literal["network"] = "network"

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            rows = (np.maximum(rows, 0) if layer else rows) @ weights + biases
        return rows[:, 0]


@dataclass(frozen=True, eq=False)
class SupportVectors:
    rows: Array
    weights: Array
    bias: float
    gamma: float
    kind: Literal["svm"] = "svm"

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.exp(-self.gamma * squared_distances(rows, self.rows)) @ self.weights + self.bias


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The margin is the nearest rows' share of events."""

    rows: Array
    events: Array
    count: int
    metric: Literal["manhattan", "euclidean"]
    by_distance: bool
    kind: Literal["neighbours"] = "neighbours"

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        distances = cdist(
            rows, self.rows, "cityblock" if self.metric == "manhattan" else "euclidean"
        )
        count = min(self.count, len(self.rows))
        reach = np.partition(distances, count - 1, axis=1)[:, count - 1, None]
        # Tied rows share the last places, or a sheet that is sorted by outcome would decide.
        inside, tied = distances < reach, distances == reach
        places_left = count - inside.sum(axis=1, keepdims=True)
        weights = inside + tied * (places_left / tied.sum(axis=1, keepdims=True))
        if self.by_distance:
            weights /= np.maximum(distances, 1e-12)
        return (weights * self.events).sum(axis=1) / weights.sum(axis=1)


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Naive Bayes. `means` and `variances` are (outcomes, columns)."""

    means: Array
    variances: Array
    prior: float
    kind: Literal["naive_bayes"] = "naive_bayes"

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        surprise = (
            (rows[:, None] - self.means) ** 2 / self.variances + np.log(self.variances)
        ).sum(axis=2)
        return (self.prior + (surprise[:, 0] - surprise[:, 1]) / 2).clip(
            -logit(_SUREST), logit(_SUREST)
        )


@dataclass(frozen=True, eq=False)
class Supplied:
    """A user's scikit-learn estimator as a skops file. Calling it trusts whatever that names."""

    file: Array
    kind: Literal["supplied"] = "supplied"

    @classmethod
    def of(cls, estimator: Any) -> Self:
        from skops import io

        return cls(np.frombuffer(io.dumps(estimator), np.uint8))

    def opened(self) -> Any:
        from skops import io

        content = self.file.tobytes()
        return io.loads(content, trusted=io.get_untrusted_types(data=content))

    @cached_property
    def _estimator(self) -> Any:
        return self.opened()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return margins_of(self._estimator, rows)


def margins_of(estimator: Any, rows: np.ndarray) -> np.ndarray:
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(rows)
    return clipped_logit(estimator.predict_proba(rows)[:, 1])


Function = Annotated[
    Network | SupportVectors | Neighbours | Gaussians | Supplied, Field(discriminator="kind")
]
