"""The GLCM's maximal correlation coefficient, by Lanczos iteration on its occupied cells.

With A = p(i,j) / sqrt(p(i) p(j)), the usual Q is similar to A Aᵀ. Its first eigenvector is
sqrt(p(i)), so MCC² is the largest eigenvalue once that is projected out. LAPACK would find all
of them in cubic time, and calling it costs more than a voxel map has for each matrix.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from imaging.compiled import lean_kernel, summing_kernel
from imaging.features.entropy import EPSILON

_MOST_STEPS = 400
_EXHAUSTED, _SETTLED = 1e-11, 1e-14


class LanczosSpace(NamedTuple):
    ranks: np.ndarray  # of each level among those that occur
    places: np.ndarray  # each cell's two ranks
    entries: np.ndarray  # each cell's value in A
    basis: np.ndarray  # the first eigenvector, the Lanczos vectors, and last a spare row
    tridiagonal: np.ndarray  # the diagonal, and the squares of what lies beside it

    @classmethod
    def of(cls, top: int, levels: int, cells: int) -> Self:
        steps = min(levels, _MOST_STEPS)
        return cls(
            np.empty(top + 1, np.uint32),
            np.empty((cells, 2), np.uint32),
            np.empty(cells),
            np.empty((steps + 3, levels)),
            np.empty((2, steps + 1)),
        )


@lean_kernel
def maximal_correlation(
    cells: np.ndarray,
    counts: np.ndarray,
    mirrored: bool,
    rows: np.ndarray,
    columns: np.ndarray,
    low: int,
    high: int,
    total: float,
    space: LanczosSpace,
) -> float:
    """`rows` and `columns` are the margins by level, and are zero outside `low` to `high`."""
    ranks, places, entries, basis, tridiagonal = space
    size = 0
    for level in range(low, high + 1):
        if rows[level] + columns[level] > 0:
            ranks[level], basis[0, size] = size, math.sqrt(rows[level] / total)
            # A ramp is nearly the answer; the scatter keeps the start from missing it.
            basis[1, size] = basis[0, size] * size + (0.618033988749895 * (size + 1) ** 2) % 1
            size += 1
    if (
        mirrored and len(counts) < size
    ):  # a tree, or in pieces: a level tells on which side the next is
        return 1.0
    for k in range(len(counts)):
        i, j = cells[k, 0], cells[k, 1]
        places[k, 0], places[k, 1] = ranks[i], ranks[j]
        entries[k] = counts[k] / math.sqrt(rows[i] * columns[j] + EPSILON * total**2)

    spare, entries = basis[len(basis) - 1, :size], entries[: len(counts)]
    squared_length, largest, steps = _orthogonalise(basis, 1, size), -1.0, 0
    while steps < min(size - 1, _MOST_STEPS) and squared_length > _EXHAUSTED**2:
        vector, image = basis[steps + 1, :size], basis[steps + 2, :size]
        scale = 1 / math.sqrt(squared_length)
        for i in range(size):
            vector[i] *= scale
        _multiply(places, entries, mirrored, 0, vector, spare)
        _multiply(places, entries, mirrored, 1, spare, image)
        diagonal = _remove(vector, image)
        _remove(basis[steps, :size], image)
        squared_length = _orthogonalise(basis, steps + 2, size)
        tridiagonal[0, steps], tridiagonal[1, steps] = diagonal, squared_length
        steps += 1
        if steps >= 8 and steps % 4 == 0:
            previous, largest = largest, _largest_eigenvalue(tridiagonal, steps)
            if largest - previous < _SETTLED:
                break
    return math.sqrt(max(_largest_eigenvalue(tridiagonal, steps), 0.0)) if steps else 0.0


@lean_kernel
def _multiply(
    places: np.ndarray,
    entries: np.ndarray,
    mirrored: bool,
    side: int,
    vector: np.ndarray,
    result: np.ndarray,
) -> None:
    """Aᵀ times `vector` for side 0, and A times it for side 1."""
    for i in range(len(result)):
        result[i] = 0
    for k in range(len(entries)):
        i, j = (places[k, 1], places[k, 0]) if side else (places[k, 0], places[k, 1])
        result[j] += entries[k] * vector[i]
        if mirrored:
            result[i] += entries[k] * vector[j]


@summing_kernel
def _remove(unit: np.ndarray, vector: np.ndarray) -> float:
    """Take from `vector` its part along `unit`, and return that part's length."""
    along = 0.0
    for i in range(len(vector)):
        along += unit[i] * vector[i]
    for i in range(len(vector)):
        vector[i] -= along * unit[i]
    return along


@lean_kernel
def _orthogonalise(basis: np.ndarray, row: int, size: int) -> float:
    """Against the rows before it. Returns its squared length."""
    for earlier in range(row):
        _remove(basis[earlier, :size], basis[row, :size])
    squared = 0.0
    for value in basis[row, :size]:
        squared += value * value
    return squared


@lean_kernel
def _largest_eigenvalue(tridiagonal: np.ndarray, size: int) -> float:
    """Laguerre's method on the characteristic polynomial, which descends to it from above."""
    x = 1.001 if size > 1 else tridiagonal[0, 0]
    for _ in range(60):
        value, slope, bend, last, last_slope, last_bend, link = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for k in range(size):
            gap = x - tridiagonal[0, k]
            bend, last_bend = gap * bend + 2 * slope - link * last_bend, bend
            slope, last_slope = gap * slope + value - link * last_slope, slope
            value, last = gap * value - link * last, value
            link = tridiagonal[1, k]
            if abs(last) < 1e-100:  # only ratios matter
                value, slope, bend = value * 1e100, slope * 1e100, bend * 1e100
                last, last_slope, last_bend = last * 1e100, last_slope * 1e100, last_bend * 1e100
        if value <= 0:
            break
        first = slope / value
        spread = (size - 1) * ((size - 1) * first**2 - size * bend / value)
        step = size / (first + math.sqrt(max(spread, 0.0)))
        x -= step
        if step < 1e-12 * x + 1e-17:
            break
    return x
