"""L1-penalised logistic regression at one penalty, from a warm start.

Proximal Newton: each step solves a penalised quadratic by coordinate descent on the Gram matrix
of the active columns. Radiomics features are so correlated that descent needs many sweeps, and on
the Gram matrix a sweep does not touch the rows.
"""

import math

import numpy as np
from numba import njit

_MAX_NEWTON_STEPS = 50
_MAX_SWEEPS = 2000
_SMALLEST_WEIGHT = 1e-5


@njit(cache=True, nogil=True, fastmath=True)
def solve(
    design: np.ndarray, event: np.ndarray, penalty: float, weights: np.ndarray, tolerance: float
) -> float:
    """Update `weights` in place, and return the mean deviance.

    `design` is (1 + columns, rows): a row of ones for the unpenalised intercept, then z-scores.
    """
    terms, rows = design.shape
    active, gradient = np.zeros(terms, np.int64), np.zeros(terms)
    residual, variance = np.zeros(rows), np.zeros(rows)
    for _ in range(_MAX_NEWTON_STEPS):
        _residuals(design, event, weights, residual, variance)
        count = 0
        for term in range(terms):
            slope = _dot(design[term], residual) / rows
            if term == 0 or weights[term] != 0 or abs(slope) > penalty:
                active[count], gradient[count] = term, slope
                count += 1
        gram = _gram(design, active[:count], variance)
        if _descend(gram, gradient[:count], active, weights, penalty, tolerance) < tolerance:
            break
    deviance = 0.0
    for row in range(rows):
        deviance -= 2 * math.log(max(1 - abs(residual[row]), 1e-300))
    return deviance / rows


@njit(cache=True, nogil=True, fastmath=True)
def _residuals(
    design: np.ndarray,
    event: np.ndarray,
    weights: np.ndarray,
    residual: np.ndarray,
    variance: np.ndarray,
) -> None:
    log_odds = np.zeros(len(event))
    for term in range(len(weights)):
        if weights[term] != 0:
            weight, values = weights[term], design[term]
            for row in range(len(event)):
                log_odds[row] += weight * values[row]
    for row in range(len(event)):
        risk = 1 / (1 + math.exp(min(-log_odds[row], 700.0)))
        residual[row] = event[row] - risk
        variance[row] = max(risk * (1 - risk), _SMALLEST_WEIGHT)


@njit(cache=True, nogil=True, fastmath=True)
def _gram(design: np.ndarray, active: np.ndarray, variance: np.ndarray) -> np.ndarray:
    gram, weighted = np.zeros((len(active), len(active))), np.zeros(len(variance))
    for i in range(len(active)):
        values = design[active[i]]
        for row in range(len(variance)):
            weighted[row] = values[row] * variance[row] / len(variance)
        for j in range(i + 1):
            gram[i, j] = gram[j, i] = _dot(weighted, design[active[j]])
    return gram


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    gram: np.ndarray,
    gradient: np.ndarray,
    active: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    tolerance: float,
) -> float:
    """Minimise the penalised quadratic. Return the size of the first sweep's largest move."""
    first_move = 0.0
    for sweep in range(_MAX_SWEEPS):
        largest_move = 0.0
        for i in range(len(gradient)):
            old, curvature = weights[active[i]], gram[i, i]
            pull = gradient[i] + curvature * old
            shrunk = math.copysign(max(abs(pull) - (penalty if i else 0.0), 0.0), pull)
            step = shrunk / curvature - old
            if step != 0:
                weights[active[i]] = old + step if shrunk else 0.0
                coupling = gram[i]
                for j in range(len(gradient)):
                    gradient[j] -= step * coupling[j]
                largest_move = max(largest_move, curvature * step * step)
        if sweep == 0:
            first_move = largest_move
        if largest_move < tolerance:
            break
    return first_move


@njit(cache=True, nogil=True, fastmath=True)
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total
