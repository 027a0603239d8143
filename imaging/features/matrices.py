"""Kernels that count the texture matrices on a `Lattice`.

`grid` holds the grey levels and `present` those that occur. Each matrix has one row for each
level in `present`. The loops over voxels avoid branches, which speckle would defeat.
"""

import numpy as np

from imaging.compiled import kernel


@kernel
def pairs_and_runs(
    grid: np.ndarray,
    inside: np.ndarray,
    offsets: np.ndarray,
    present: np.ndarray,
    longest_line: int,
    mirrored: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the GLCM and the GLRLM, summed over `offsets`, from one count for each voxel.

    A voxel either starts a run, and is counted under the level before it, or extends a run, and
    is counted under the run's length so far. A `mirrored` GLCM is folded onto its lower half.
    """
    top = present[-1]
    tally = np.zeros((top + 1, top + longest_line + 1), np.int32)
    extensions = np.empty(len(grid), np.int32)  # what is not yet written is multiplied by 0
    for offset in offsets:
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
            cell = (row, column) if mirrored and row > column else (column, row)
            pairs[cell] += tally[level, other]
            reaching += tally[level, other]
        length = 1
        while reaching:
            longer = tally[level, top + length]
            runs[row, length - 1] = reaching - longer
            pairs[row, row] += longer
            reaching = longer
            length += 1
    return pairs, runs


@kernel
def occupied_cells(
    matrix: np.ndarray, row_values: np.ndarray, column_values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The formulas' form of a matrix: each occupied cell's two values, and its count."""
    cells, counts = np.empty((matrix.size + 1, 2), np.uint32), np.empty(matrix.size + 1)
    found = np.uint32(0)
    for row in range(len(row_values)):
        for column in range(len(column_values)):
            cells[found, 0], cells[found, 1] = row_values[row], column_values[column]
            counts[found] = matrix[row, column]
            found += np.uint32(matrix[row, column] > 0)
    return cells[:found], counts[:found]


@kernel
def neighbourhoods(
    grid: np.ndarray,
    inside: np.ndarray,
    offsets: np.ndarray,
    neighbour_counts: np.ndarray,
    present: np.ndarray,
    tolerance: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the GLDM, the NGTDM's summed differences, and the voxels with no neighbour."""
    first, stop = np.int64(inside[0]), np.int64(inside[-1]) + 1
    centre = grid[first:stop]
    sums = np.zeros(len(centre), np.int32)
    dependants = np.zeros(len(centre), np.uint16)
    near = np.int16(min(tolerance, present[-1]))
    for offset in offsets:
        ahead, behind = grid[first + offset : stop + offset], grid[first - offset : stop - offset]
        for i in range(len(centre)):
            sums[i] += ahead[i] + behind[i]
        for i in range(len(centre)):
            low, high = max(np.int16(centre[i] - near), np.int16(1)), np.int16(centre[i] + near)
            near_ahead = (low <= ahead[i]) & (ahead[i] <= high)
            near_behind = (low <= behind[i]) & (behind[i] <= high)
            dependants[i] += np.uint16(near_ahead) + np.uint16(near_behind)

    # Differences are kept as whole numbers, apart for each count of neighbours to divide by.
    # Where there are none, the voxels are counted instead.
    most = 2 * len(offsets) + 1
    tally = np.zeros((present[-1] + 1, 2, most), np.int64)
    for position in inside:
        at = np.uint32(position - first)
        level, neighbours = np.uint16(grid[position]), neighbour_counts[position]
        tally[level, 0, dependants[at]] += 1
        tally[level, 1, neighbours] += max(
            abs(np.int64(level) * np.int64(neighbours) - sums[at]), np.int64(neighbours == 0)
        )

    dependence = np.zeros((len(present), most))
    differences, isolated = np.zeros(len(present)), np.zeros(len(present))
    for row, level in enumerate(present):
        isolated[row] = tally[level, 1, 0]
        for count in range(most):
            dependence[row, count] = tally[level, 0, count]
            differences[row] += tally[level, 1, count] / count if count else 0.0
    return dependence, differences, isolated
