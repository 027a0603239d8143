"""Cox regression with delayed entry and Breslow's ties, by Newton's method.

A row adds to the information its x x' times the hazard that it lived through. So one matrix
product replaces a sum over every risk set.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

_STEPS, _HALVINGS, _TOLERANCE = 30, 20, 1e-10
_ROWS_AT_ONCE = 4096


class Cox(NamedTuple):
    """`increments` are the baseline hazard's at the event `times`, where the design is zero.

    `variances` are the coefficients' if rows were independent, and `covariance` is the robust one.
    """

    coefficients: np.ndarray
    times: np.ndarray
    increments: np.ndarray
    variances: np.ndarray
    covariance: np.ndarray | None


class _RiskSets:
    """A row is in those from number `first` up to, but not including, `after`."""

    def __init__(self, entry: np.ndarray, exit: np.ndarray, event: np.ndarray) -> None:
        self.times, self.deaths = np.unique(exit[event], return_counts=True)
        self.first, self.after = (np.searchsorted(self.times, it, "right") for it in (entry, exit))
        self._places = np.column_stack([self.first, self.after]).ravel()

    def sums(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Of (rows, columns) values, over each risk set."""
        signed = np.column_stack([-weights, weights]).ravel()
        changes = sparse.csc_array(
            (signed, self._places, np.arange(0, len(signed) + 1, 2)),
            (len(self.times) + 1, len(weights)),
        )
        # From the last time, where the sets are smallest and rounding would hurt most.
        return (changes @ values)[:0:-1].cumsum(axis=0)[::-1]

    def lived(self, increments: np.ndarray) -> np.ndarray:
        total = np.append(0, increments.cumsum())
        return total[self.after] - total[self.first]


def fit_cox(
    design: np.ndarray,
    entry: np.ndarray,
    exit: np.ndarray,
    event: np.ndarray,
    *,
    penalty: float = 0,
    clusters: np.ndarray | None = None,
) -> Cox:
    """`penalty` is a ridge's. With `clusters`, numbered from 0, it gives the robust covariance."""
    width, sets = design.shape[1], _RiskSets(entry, exit, event)
    coefficients, ones = np.zeros(width), np.ones((len(design), 1))
    if not event.any():
        return Cox(coefficients, sets.times, np.zeros(0), np.full(width, np.inf), None)
    observed = event @ design

    def likelihood(trial: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        with np.errstate(all="ignore"):
            hazards = np.exp(design @ trial)
            totals = sets.sums(hazards, ones)[:, 0]
            value = observed @ trial - sets.deaths @ np.log(totals) - penalty * trial @ trial / 2
        return (value if np.isfinite(value) else -np.inf), hazards, totals

    (value, hazards, totals), gain = likelihood(coefficients), np.inf
    for turn in range(_STEPS + 1):
        increments, means = sets.deaths / totals, sets.sums(hazards, design) / totals[:, None]
        information = (
            _gram(design, hazards * sets.lived(increments))
            - _gram(means, sets.deaths)
            + penalty * np.eye(width)
        )
        inverse = np.linalg.pinv(information, rcond=1e-11, hermitian=True)
        if gain <= _TOLERANCE * abs(value) or turn == _STEPS:
            break
        step = inverse @ (observed - sets.deaths @ means - penalty * coefficients)
        for _ in range(_HALVINGS):
            if (found := likelihood(coefficients + step))[0] >= value:
                break
            step /= 2
        else:
            break
        coefficients, gain, (value, hazards, totals) = coefficients + step, found[0] - value, found

    covariance = None
    if clusters is not None:
        scores = _cluster_scores(design, event, clusters, sets, hazards, increments, means)
        covariance = inverse @ (scores.T @ scores) @ inverse
    return Cox(coefficients, sets.times, increments, inverse.diagonal(), covariance)


def _gram(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    total, roots = np.zeros((rows.shape[1],) * 2), np.sqrt(np.maximum(weights, 0))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        piece = rows[start : start + _ROWS_AT_ONCE] * roots[start : start + _ROWS_AT_ONCE, None]
        total += piece.T @ piece
    return total


def _cluster_scores(
    design: np.ndarray,
    event: np.ndarray,
    clusters: np.ndarray,
    sets: _RiskSets,
    hazards: np.ndarray,
    increments: np.ndarray,
    means: np.ndarray,
) -> np.ndarray:
    """The score residuals, added up within each cluster."""
    count, times = clusters.max() + 1, len(means) + 1

    def spread(weights: np.ndarray, places: np.ndarray, width: int) -> sparse.csr_array:
        return sparse.csr_array((weights, (clusters, places)), (count, width))

    residuals = event - hazards * sets.lived(increments)
    at_exit = np.vstack([np.zeros_like(means[:1]), means])
    so_far = (at_exit * np.append(0, increments)[:, None]).cumsum(axis=0)
    return (
        spread(residuals, np.arange(len(design)), len(design)) @ design
        - spread(event.astype(float), sets.after, times) @ at_exit
        + (spread(hazards, sets.after, times) - spread(hazards, sets.first, times)) @ so_far
    )
