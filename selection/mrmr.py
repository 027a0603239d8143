"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005)."""

from collections.abc import Callable
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from selection.base import BinaryOutcomeEstimator, SupportSelector
from selection.linear import moments, standardise

PYMRMR_ADVICE = (
    "pymrmr is not installed. With a C++ compiler: pip install setuptools wheel cython, then "
    "pip install --no-build-isolation pymrmr. Its core is for non-commercial use."
)
_QUOTIENT_OFFSET = 1e-4  # as in pymrmr
_TIE = 1e-10  # closer scores differ only by rounding, which units could change

Redundancy = Callable[[int], np.ndarray]


class Criterion(StrEnum):
    MID = "MID"  # mutual information: relevance less redundancy
    MIQ = "MIQ"  # mutual information: relevance over redundancy
    FCQ = "FCQ"  # F statistic over mean absolute correlation


class MRMREngine(StrEnum):
    NATIVE = "native"
    PYMRMR = "pymrmr"


class MRMRSelector(SupportSelector, BinaryOutcomeEstimator):
    """Greedily keep `n_features` columns that tell of the outcome and little of each other.

    For mutual information, a column with at most `max_states` values is taken as it is, and any
    other is cut into three states at its mean plus and minus `threshold` standard deviations.

    Attributes
    ----------
    ranking_
        The indices of the chosen columns, in the order of choice.
    """

    def __init__(
        self,
        *,
        n_features: int = 100,
        criterion: str = "MID",
        threshold: float = 1.0,
        max_states: int = 10,
        engine: str = "native",
    ) -> None:
        self.n_features = n_features
        self.criterion = criterion
        self.threshold = threshold
        self.max_states = max_states
        self.engine = engine

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        criterion, engine = Criterion(self.criterion), MRMREngine(self.engine)
        if engine is MRMREngine.PYMRMR and criterion is Criterion.FCQ:
            raise ValueError("pymrmr has the criteria MID and MIQ, not FCQ.")
        columns, event = self._training_data(X, y)
        order = self._canonical_order(columns)
        columns, wanted = columns[:, order], min(self.n_features, len(order))

        if criterion is Criterion.FCQ:
            chosen = _choose(*_f_test(columns, event), wanted, criterion)
        else:
            states = discretise(columns, self.threshold, self.max_states)
            if engine is MRMREngine.PYMRMR:
                chosen = _choose_with_pymrmr(states, event, wanted, criterion)
            else:
                chosen = _choose(*_mutual_information(states, event), wanted, criterion)
        self.ranking_ = order[chosen]
        self.support_ = np.isin(np.arange(len(order)), self.ranking_)
        return self


def discretise(columns: np.ndarray, threshold: float, max_states: int) -> np.ndarray:
    """Number each column's states from 0."""
    z_scores = standardise(columns, *moments(columns))
    states = (z_scores >= -threshold).astype(np.int64) + (z_scores > threshold)
    steps = np.diff(np.sort(z_scores, axis=0), axis=0) > _TIE
    for column in np.flatnonzero(steps.sum(axis=0) < max_states):
        states[:, column] = np.unique(z_scores[:, column].round(9), return_inverse=True)[1]
    return states


def _choose(
    relevance: np.ndarray, redundancy_with: Redundancy, wanted: int, criterion: Criterion
) -> list[int]:
    chosen: list[int] = []
    redundancy, scores = np.zeros(len(relevance)), relevance
    while len(chosen) < wanted:
        best = scores.max()
        chosen.append(int(np.argmax(scores >= best - _TIE * max(abs(best), 1))))
        redundancy += redundancy_with(chosen[-1])
        mean = redundancy / len(chosen)
        if criterion is Criterion.MID:
            scores = relevance - mean
        else:
            scores = relevance / (mean + _QUOTIENT_OFFSET)
        scores[chosen] = -np.inf
    return chosen


def _mutual_information(states: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, Redundancy]:
    """In bits. One product of indicator matrices gives a column's table against every other."""
    rows = len(states)
    sizes = states.max(axis=0) + 1
    starts = np.cumsum(sizes) - sizes
    indicators = np.zeros((sizes.sum(), rows), np.float32)
    indicators[states + starts, np.arange(rows)[:, None]] = 1
    shares = np.arange(rows + 1) / rows
    entropy_of_count = -xlogy(shares, shares) / np.log(2)
    entropies = np.add.reduceat(entropy_of_count[indicators.sum(axis=1).astype(int)], starts)

    def information(other: np.ndarray) -> np.ndarray:
        cells = entropy_of_count[(other @ indicators.T).astype(int)].sum(axis=0)
        own = entropy_of_count[other.sum(axis=1).astype(int)].sum()
        return entropies + own - np.add.reduceat(cells, starts)

    return (
        information(np.array([~event, event], np.float32)),
        lambda column: information(indicators[starts[column] : starts[column] + sizes[column]]),
    )


def _f_test(columns: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, Redundancy]:
    z_scores, rows = standardise(columns, *moments(columns)), len(columns)
    explained = ((event - event.mean()) / event.std() @ z_scores / rows) ** 2
    f_statistic = (rows - 2) * explained / np.maximum(1 - explained, _TIE)
    return f_statistic, lambda column: np.abs(z_scores[:, column] @ z_scores) / rows


def _choose_with_pymrmr(
    states: np.ndarray, event: np.ndarray, wanted: int, criterion: Criterion
) -> list[int]:
    try:
        import pymrmr
    except ImportError as error:
        raise ImportError(PYMRMR_ADVICE) from error
    import pandas as pd

    table = pd.DataFrame(states).rename(columns=str)
    table.insert(0, "outcome", event.astype(int))
    return [int(name) for name in pymrmr.mRMR(table, criterion.value, wanted)]
