"""Zones: the connected patches of one grey level on a `Lattice`, and how deep each lies."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imaging.compiled import kernel, lean_kernel


class Zones(NamedTuple):
    """Runs of one level along the rows. Each zone has one root run, which holds its size."""

    starts: np.ndarray
    levels: np.ndarray
    parents: np.ndarray
    sizes: np.ndarray


@kernel
def find_zones(grid: np.ndarray, row_offsets: np.ndarray) -> Zones:
    """Rows are cut into runs of one level, and runs that touch are joined by union-find."""
    run_at = np.zeros(len(grid), np.uint32)
    starts = np.zeros(len(grid) + 1, np.uint32)
    runs = 0
    for position in range(1, len(grid)):
        starts[np.uint32(runs + 1)] = position
        runs += grid[position] != grid[np.uint32(position - 1)]
        run_at[position] = runs

    levels = np.zeros(runs + 1, np.int16)
    parents = np.zeros(runs + 1, np.uint32)
    sizes = np.zeros(runs + 1, np.uint32)
    for run in range(1, runs):  # the first run and the last are the rim
        levels[run], parents[run] = grid[starts[run]], run
        sizes[run] = (starts[run + 1] - starts[run]) * (levels[run] > 0)

    for offset in row_offsets:
        for here, there in _touching_runs(grid, run_at, offset):
            here, there = _root(parents, here), _root(parents, there)
            root, child = min(here, there), max(here, there)
            size = sizes[child]
            parents[child], sizes[child] = root, 0  # only roots keep a size
            sizes[root] += size
    return Zones(starts, levels, parents, sizes)


@kernel
def _touching_runs(grid: np.ndarray, run_at: np.ndarray, offset: int) -> np.ndarray:
    """Pairs of runs of one level in rows `offset` apart, found where they first meet."""
    right, left = grid[offset + 1 :], grid[offset:]
    above_right, above_left = grid[1:], grid
    # In each 2 x 2 square, runs may meet upright (1) or across either diagonal (2, 4).
    meetings = np.zeros(len(right), np.uint8)
    for i in range(len(right)):
        starts, starts_above = right[i] != left[i], above_right[i] != above_left[i]
        upright = (right[i] == above_right[i]) & (right[i] > 0) & (starts | starts_above)
        falling = (right[i] == above_left[i]) & (right[i] > 0) & starts & starts_above
        rising = (left[i] == above_right[i]) & (left[i] > 0) & starts & starts_above
        meetings[i] = upright + 2 * falling + 4 * rising

    squares = np.empty(len(right) + 1, np.uint32)
    found = 0
    for i in range(len(right)):
        squares[np.uint32(found)] = i
        found += meetings[i] > 0

    pairs = np.empty((2 * found + 1, 2), np.uint32)
    count = 0
    for i in squares[:found]:
        kind, below = meetings[i], np.uint32(i + offset)
        pairs[np.uint32(count), 0] = run_at[below + np.uint32(1)]
        pairs[np.uint32(count), 1] = run_at[i + np.uint32(kind & 1)]
        count += (kind & 3) > 0
        pairs[np.uint32(count), 0] = run_at[below]
        pairs[np.uint32(count), 1] = run_at[i + np.uint32(1)]
        count += kind >= 4
    return pairs[:count]


@njit(cache=True, nogil=True, inline="always")
def _root(parents: np.ndarray, run: np.uint32) -> np.uint32:
    # Two steps nearly always reach the root, so the loop's branch is predictable.
    root = parents[parents[run]]
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    parents[run] = root
    return root


@kernel
def tabulate_zones(
    levels: np.ndarray, sizes: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count the zones by level and size, or depth. Also return the size of each column."""
    largest = sizes[0]
    for size in sizes:
        largest = max(largest, size)
    column_of = np.zeros(largest + 1, np.uint32)  # column 0 takes the runs that are no root
    distinct = np.empty(len(sizes), np.int64)
    columns = 0
    for size in sizes:
        if (column_of[size] == 0) & (size > 0):
            distinct[columns] = size
            columns += 1
            column_of[size] = columns

    tally = np.zeros((present[-1] + 1, columns + 1), np.int32)
    for run in range(len(sizes)):
        tally[np.uint16(levels[run]), column_of[sizes[run]]] += 1
    matrix = np.zeros((len(present), columns))
    for row, level in enumerate(present):
        for column in range(columns):
            matrix[row, column] = tally[level, column + 1]
    return matrix, distinct[:columns]


@kernel
def zone_depths(zones: Zones, depths: np.ndarray) -> np.ndarray:
    """For each root, the least depth of its zone's voxels; 0 for other runs."""
    starts, levels, parents, sizes = zones
    least = np.full(len(sizes), len(depths), np.uint32)
    # A run's parent comes before it, so going backwards hands each minimum up to the root.
    for run in range(len(sizes) - 2, 0, -1):
        if levels[run]:
            own = least[run]
            for position in range(starts[run], starts[run + 1]):
                own = min(own, depths[position])
            least[run] = own
            least[parents[run]] = min(least[parents[run]], own)
    for run in range(len(sizes)):
        least[run] *= sizes[run] > 0
    return least


@kernel
def depths_within(occupied: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """The fewest steps along the axes from each position to the background."""
    depths = np.empty(len(occupied), np.uint16)
    for i in range(len(depths)):
        depths[i] = occupied[i] * 2**15
    for stride in strides:
        if stride == 1:
            _sweep_along(depths)
            _sweep_along(depths[::-1])
            continue
        rows = depths[: len(depths) // stride * stride].reshape(-1, stride)
        for row in range(1, len(rows)):
            _step_from(rows[row - 1], rows[row])
        for row in range(len(rows) - 1, 0, -1):
            _step_from(rows[row], rows[row - 1])
    return depths


@lean_kernel
def _sweep_along(depths: np.ndarray) -> None:
    reached = 0
    for i in range(len(depths)):
        reached = depths[i] = min(reached + 1, int(depths[i]))


@lean_kernel
def _step_from(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = min(target[i], np.uint16(source[i] + 1))
