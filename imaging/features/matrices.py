"""Kernels that count the texture matrices on a `Lattice`.

`grid` holds the grey levels and `present` those that occur. Each matrix has one row for each
level in `present`. The loops over voxels avoid branches, which speckle would defeat.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def pairs_and_runs(
    grid: np.ndarray, inside: np.ndarray, offset: int, present: np.ndarray, longest_line: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the symmetric GLCM and the GLRLM of one direction, from one count for each voxel.

    A voxel either starts a run, and is counted under the level before it, or extends a run, and
    is counted under the run's length so far.
    """
    top = present[-1]
    tally = np.zeros((top + 1, top + longest_line + 1), np.int32)
    extensions = np.zeros(len(grid), np.int32)
    for position in inside:
        behind = np.uint32(position - offset)
        level, previous = grid[position], grid[behind]
        same = np.int32(level == previous)
        extension = (extensions[behind] + 1) * same
        extensions[position] = extension
        tally[np.uint16(level), np.uint32(previous + (top - previous) * same + extension)] += 1

    pairs = np.zeros((len(present), len(present)))
    runs = np.zeros((len(present), longest_line))
    for row, level in enumerate(present):
        reaching = tally[level, 0]  # the runs that are at least as long as the current length
        for column, other in enumerate(present):
            pairs[row, column] = tally[level, other] + tally[other, level]
            reaching += tally[level, other]
        length = 1
        while reaching:
            longer = tally[level, top + length]
            runs[row, length - 1] = reaching - longer
            pairs[row, row] += 2 * longer
            reaching = longer
            length += 1
    return pairs, runs


@njit(cache=True, nogil=True)
def neighbourhoods(
    grid: np.ndarray,
    inside: np.ndarray,
    offsets: np.ndarray,
    neighbour_counts: np.ndarray,
    present: np.ndarray,
    tolerance: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the GLDM, and the NGTDM's summed differences from the neighbours' mean."""
    first, stop = np.int64(inside[0]), np.int64(inside[-1]) + 1
    centre = grid[first:stop]
    sums = np.zeros(len(centre), np.int32)
    dependants = np.zeros(len(centre), np.int16)
    near = np.int16(min(tolerance, present[-1]))
    for offset in offsets:
        ahead, behind = grid[first + offset : stop + offset], grid[first - offset : stop - offset]
        for i in range(len(centre)):
            sums[i] += ahead[i] + behind[i]
        for i in range(len(centre)):
            low, high = max(np.int16(centre[i] - near), np.int16(1)), np.int16(centre[i] + near)
            near_ahead = (low <= ahead[i]) & (ahead[i] <= high)
            near_behind = (low <= behind[i]) & (behind[i] <= high)
            dependants[i] += np.int16(near_ahead) + np.int16(near_behind)

    # Differences are kept as whole numbers, apart for each count of neighbours to divide by.
    most = 2 * len(offsets) + 1
    tally = np.zeros((present[-1] + 1, 2, most), np.int64)
    for position in inside:
        at = np.uint32(position - first)
        level, neighbours = np.uint16(grid[position]), neighbour_counts[position]
        tally[level, 0, np.uint16(dependants[at])] += 1
        tally[level, 1, neighbours] += abs(np.int64(level) * np.int64(neighbours) - sums[at])

    dependence = np.zeros((len(present), most))
    differences = np.zeros(len(present))
    for row, level in enumerate(present):
        for count in range(most):
            dependence[row, count] = tally[level, 0, count]
            differences[row] += tally[level, 1, count] / max(count, 1)
    return dependence, differences


@njit(cache=True, nogil=True)
def zones(
    grid: np.ndarray, row_offsets: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the GLSZM and the zone size of each of its columns.

    Rows are cut into runs of one level, and runs that touch are joined by union-find.
    """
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
    return _tabulate_zones(levels, sizes, present)


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
def _tabulate_zones(
    levels: np.ndarray, sizes: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    largest = sizes[0]
    for size in sizes:
        largest = max(largest, size)
    column_of = np.zeros(largest + 1, np.uint32)  # column 0 takes the runs that are no root
    distinct = np.zeros(len(sizes))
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
