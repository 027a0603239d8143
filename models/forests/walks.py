"""Kernels that send rows down a stored forest."""

import numpy as np
from numba import njit

_ROWS_IN_CACHE = 512


@njit(cache=True, nogil=True)
def predict(
    rows: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    links: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    means = np.zeros((len(rows), leaves.shape[1]))
    for first in range(0, len(rows), _ROWS_IN_CACHE):
        for root in roots:
            for row in range(first, min(first + _ROWS_IN_CACHE, len(rows))):
                node = np.int64(root)
                while columns[node] >= 0:
                    node = links[node] + (rows[row, columns[node]] >= thresholds[node])
                for k in range(leaves.shape[1]):
                    means[row, k] += leaves[links[node], k] / len(roots)
    return means


@njit(cache=True, nogil=True)
def along(
    starts: np.ndarray,
    end: np.ndarray,
    turns: np.ndarray,
    steps: int,
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    links: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    """A leaf holds until the next turn of a column that parts the two rows above it."""
    changes = np.zeros((len(starts), steps + 2))
    for root in roots:
        for way in range(len(starts)):
            step = 0
            while step <= steps:
                node, last = np.int64(root), steps
                while columns[node] >= 0:
                    column, threshold = columns[node], thresholds[node]
                    side, before = end[column] >= threshold, starts[way, column] >= threshold
                    if side != before and turns[way, column] >= step:
                        side, last = before, min(last, turns[way, column])
                    node = links[node] + side
                changes[way, step] += leaves[links[node], 0]
                changes[way, last + 1] -= leaves[links[node], 0]
                step = last + 1
    return changes
