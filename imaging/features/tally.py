"""Matrices of counts that are changed one voxel at a time, and read as their occupied cells."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit


class Tally(NamedTuple):
    """Several matrices. The first `used` of each one's `cells` and `counts` are occupied."""

    slots: np.ndarray  # by matrix, row and column: the cell's place in the lists from 1, or 0
    cells: np.ndarray
    counts: np.ndarray
    used: np.ndarray

    @classmethod
    def of(cls, matrices: int, rows: int, columns: int, most_cells: int) -> Self:
        most = min(most_cells, rows * columns) + 1
        return cls(
            np.zeros((matrices, rows, columns), np.uint32),
            np.zeros((matrices, most, 2), np.uint32),
            np.zeros((matrices, most)),
            np.zeros(matrices, np.uint32),
        )


@njit(inline="always")
def add(tally: Tally, matrix: int, row: int, column: int, amount: float) -> None:
    """Written without a branch, which the chance of a cell being new would defeat."""
    slots, cells, counts, used = tally
    m, i, j = np.uint64(matrix), np.uint32(row), np.uint32(column)
    is_new = slots[m, i, j] == 0
    used[m] += is_new
    slots[m, i, j] += used[m] * is_new
    at = np.uint32(slots[m, i, j] - 1)
    cells[m, at, 0], cells[m, at, 1] = i, j
    counts[m, at] += amount


@njit(inline="always")
def take(tally: Tally, matrix: int, row: int, column: int) -> None:
    """Count one less. The last cell of the lists moves into the place of one that is emptied."""
    slots, cells, counts, used = tally
    m, i, j = np.uint64(matrix), np.uint32(row), np.uint32(column)
    at, last = np.uint32(slots[m, i, j] - 1), np.uint32(used[m] - 1)
    counts[m, at] -= 1
    is_empty = counts[m, at] == 0
    source = np.uint32(at + (last - at) * is_empty)
    moved_row, moved_column, count = cells[m, source, 0], cells[m, source, 1], counts[m, source]
    counts[m, source] = 0
    cells[m, at, 0], cells[m, at, 1], counts[m, at] = moved_row, moved_column, count
    slots[m, moved_row, moved_column] = at + 1
    slots[m, i, j] *= not is_empty
    used[m] -= is_empty


@njit(inline="always")
def change(tally: Tally, matrix: int, row: int, column: int, is_added: bool) -> None:
    if is_added:
        add(tally, matrix, row, column, 1.0)
    else:
        take(tally, matrix, row, column)


@njit(inline="always")
def occupied(tally: Tally, matrix: int) -> tuple[np.ndarray, np.ndarray]:
    return tally.cells[matrix, : tally.used[matrix]], tally.counts[matrix, : tally.used[matrix]]


@njit(inline="always")
def clear(tally: Tally, matrix: int) -> None:
    for at in range(tally.used[matrix]):
        tally.slots[matrix, tally.cells[matrix, at, 0], tally.cells[matrix, at, 1]] = 0
        tally.counts[matrix, at] = 0
    tally.used[matrix] = 0
