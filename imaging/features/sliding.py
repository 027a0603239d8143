"""Kernels that slide a window over a `Lattice`, and give features for each of its centres.

From one centre to the next, only the voxels that leave or enter change the matrices. `live` is
the grid with nothing but the window's voxels, so a neighbour counts exactly if it is not 0 there.
Each kernel fills `maps`, by centre, with the features at `places`.
"""

from typing import NamedTuple

import numpy as np

from imaging.compiled import lean_kernel
from imaging.features.firstorder import statistics
from imaging.features.glcm import GlcmJob, add_glcm_features
from imaging.features.ngtdm import ngtdm_features
from imaging.features.size_matrix import add_size_features
from imaging.features.tally import Tally, add, change, clear, occupied


class Sweep(NamedTuple):
    grid: np.ndarray
    live: np.ndarray
    centres: np.ndarray  # ascending
    radius: int
    face: np.ndarray  # the offsets of the window's cross-section
    window: np.ndarray  # all of its offsets
    moves: np.ndarray  # room for the voxels that leave and enter
    sums: np.ndarray  # room for one centre's features
    places: np.ndarray
    maps: np.ndarray


@lean_kernel
def _moves(sweep: Sweep, index: int) -> int:
    """List the voxels that leave, negated, and then those that enter. Returns their number."""
    centre, radius, found = np.int64(sweep.centres[index]), sweep.radius, 0
    previous = np.int64(sweep.centres[index - 1]) if index else -2 * radius - 1
    leaving = range(
        previous - radius, min(previous + radius + 1, centre - radius) if index else -4 * radius
    )
    for column in leaving:
        for offset in sweep.face:
            sweep.moves[found] = -(column + offset)
            found += sweep.grid[np.uint64(column + offset)] > 0
    for column in range(max(previous + radius + 1, centre - radius), centre + radius + 1):
        for offset in sweep.face:
            sweep.moves[found] = column + offset
            found += sweep.grid[np.uint64(column + offset)] > 0
    return found


@lean_kernel
def _apply(sweep: Sweep, move: int) -> tuple[int, int, bool]:
    position = abs(move)
    level = sweep.grid[np.uint64(position)]
    sweep.live[np.uint64(position)] = level * (move > 0)
    return position, level, move > 0


@lean_kernel
def _store(sweep: Sweep, index: int, matrices: int) -> None:
    for row in range(len(sweep.places)):
        sweep.maps[row, index] = sweep.sums[sweep.places[row]] / matrices if matrices else np.nan
    for each in range(len(sweep.sums)):
        sweep.sums[each] = 0


@lean_kernel
def _merge(tally: Tally, matrix: int, weight: float) -> None:
    """Into the last matrix, which is kept for that."""
    cells, counts = occupied(tally, matrix)
    for at in range(len(counts) if weight else 0):
        add(tally, len(tally.used) - 1, cells[at, 0], cells[at, 1], weight * counts[at])


@lean_kernel
def slide_first_order(
    sweep: Sweep,
    values: np.ndarray,
    ordered: np.ndarray,
    ones: np.ndarray,
    tally: Tally,
    shift: float,
    volume: float,
    excess_kurtosis: bool,
) -> None:
    count = 0
    for index in range(len(sweep.centres)):
        for move in sweep.moves[: _moves(sweep, index)]:
            position, level, enters = _apply(sweep, move)
            change(tally, 0, level, 0, enters)
            value, rank = values[position], 0
            for other in ordered[:count]:
                rank += other < value
            if enters:
                for at in range(count, rank, -1):
                    ordered[np.uint64(at)] = ordered[np.uint64(at - 1)]
                ordered[rank] = value
            else:
                for at in range(rank, count - 1):
                    ordered[np.uint64(at)] = ordered[np.uint64(at + 1)]
            count += 1 if enters else -1
        features = statistics(
            ordered[:count],
            ones[:count],
            occupied(tally, 0)[1],
            shift,
            volume,
            0.0,
            excess_kurtosis,
        )
        for row in range(len(sweep.places)):
            sweep.maps[row, index] = features[sweep.places[row]]


@lean_kernel
def slide_glcm(
    sweep: Sweep, offsets: np.ndarray, weights: np.ndarray, tally: Tally, job: GlcmJob
) -> None:
    """With `weights`, the directions are merged."""
    for index in range(len(sweep.centres)):
        for move in sweep.moves[: _moves(sweep, index)]:
            position, level, enters = _apply(sweep, move)
            for direction, offset in enumerate(offsets):
                for side in (1, -1):
                    other = sweep.live[np.uint64(position + side * offset)]
                    if other:
                        first, second = (level, other) if side == 1 else (other, level)
                        if job.mirrored:
                            first, second = max(level, other), min(level, other)
                        change(tally, direction, first, second, enters)
        for direction, weight in enumerate(weights):
            _merge(tally, direction, weight)
        matrices = 0
        for matrix in range(len(weights), len(tally.used)):
            if tally.used[matrix]:
                add_glcm_features(*occupied(tally, matrix), job, sweep.sums)
                matrices += 1
        clear(tally, len(offsets))
        _store(sweep, index, matrices)


@lean_kernel
def slide_glrlm(
    sweep: Sweep,
    offsets: np.ndarray,
    weights: np.ndarray,
    tally: Tally,
    margins: np.ndarray,
    every_direction: bool,
) -> None:
    """A voxel joins, or parts, the runs before and behind it."""
    live, merged = sweep.live, len(offsets)
    for index in range(len(sweep.centres)):
        for move in sweep.moves[: _moves(sweep, index)]:
            position, level, enters = _apply(sweep, move)
            for direction, offset in enumerate(offsets):
                joined = 1
                for step in (offset, -offset):
                    length = 0
                    while live[np.uint64(position + (length + 1) * step)] == level:
                        length += 1
                    if length:
                        change(tally, direction, level, length, not enters)
                    joined += length
                change(tally, direction, level, joined, enters)
        matrices = 0
        for direction, offset in enumerate(offsets):
            if not (every_direction or _has_a_line(sweep, index, offset)):
                continue
            if len(weights):
                _merge(tally, direction, weights[direction])
            else:
                add_size_features(*occupied(tally, direction), 0.0, margins, sweep.sums)
                matrices += 1
        if tally.used[merged]:
            add_size_features(*occupied(tally, merged), 0.0, margins, sweep.sums)
            clear(tally, merged)
            matrices = 1
        _store(sweep, index, matrices)


@lean_kernel
def _has_a_line(sweep: Sweep, index: int, offset: int) -> bool:
    """Whether two of the window's voxels lie on one line. Mostly the centre and the next do."""
    centre, live = np.int64(sweep.centres[index]), sweep.live
    if live[centre + offset] or live[centre - offset]:
        return True
    for start in sweep.window:
        for steps in range(1, 2 * sweep.radius + 1 if live[centre + start] else 0):
            if live[centre + start + steps * offset]:
                return True
    return False


@lean_kernel
def slide_gldm(
    sweep: Sweep,
    offsets: np.ndarray,
    tolerance: int,
    sizes: np.ndarray,
    tally: Tally,
    margins: np.ndarray,
) -> None:
    """`offsets` lead both ways. `sizes` keeps each voxel's dependants, itself included."""
    for index in range(len(sweep.centres)):
        for move in sweep.moves[: _moves(sweep, index)]:
            position, level, enters = _apply(sweep, move)
            own = 1
            for offset in offsets:
                there = np.uint64(position + offset)
                other = sweep.live[there]
                if (other > 0) & (abs(other - level) <= tolerance):
                    change(tally, 0, other, sizes[there], False)
                    sizes[there] += 1 if enters else -1
                    change(tally, 0, other, sizes[there], True)
                    own += 1
            sizes[position] = own
            change(tally, 0, level, own, enters)
        cells, counts = occupied(tally, 0)
        voxels = 0.0
        for count in counts:
            voxels += count
        add_size_features(cells, counts, voxels, margins, sweep.sums)
        _store(sweep, index, 1)


@lean_kernel
def slide_ngtdm(
    sweep: Sweep,
    offsets: np.ndarray,
    around: np.ndarray,
    tally: Tally,
    columns: np.ndarray,
    with_isolated: bool,
) -> None:
    """`around` keeps the number of each voxel's neighbours, and the sum of their levels."""
    for index in range(len(sweep.centres)):
        for move in sweep.moves[: _moves(sweep, index)]:
            position, level, enters = _apply(sweep, move)
            sign = 1 if enters else -1
            for offset in offsets:
                around[np.uint64(position + offset), 0] += sign
                around[np.uint64(position + offset), 1] += sign * level
        differences, levels = columns[0], columns[1]
        for offset in sweep.window:
            there = np.uint64(np.int64(sweep.centres[index]) + offset)
            level, neighbours = sweep.live[there], around[there, 0]
            if level and (neighbours or with_isolated):
                add(tally, 0, level, 0, 1.0)
                at = tally.slots[0, level, 0] - 1
                levels[at] = level
                differences[at] += abs(level - around[there, 1] / neighbours) if neighbours else 0.0
        used = tally.used[0]
        features = ngtdm_features(tally.counts[0, :used], differences[:used], levels[:used])
        for each in range(len(features)):
            sweep.sums[each] = features[each]
        for at in range(used):
            differences[at] = 0
        clear(tally, 0)
        _store(sweep, index, 1 if used else 0)


@lean_kernel
def slide_glszm(
    sweep: Sweep, offsets: np.ndarray, queue: np.ndarray, tally: Tally, margins: np.ndarray
) -> None:
    """A voxel that leaves may split a zone, which no count can tell, so zones are found anew."""
    live = sweep.live
    for index in range(len(sweep.centres)):
        centre = np.int64(sweep.centres[index])
        for offset in sweep.window:
            live[np.uint64(centre + offset)] = sweep.grid[np.uint64(centre + offset)]
        for seed in sweep.window:
            level = live[np.uint64(centre + seed)]
            if not level:
                continue
            queue[0], live[centre + seed], done, size = centre + seed, 0, 0, 1
            while done < size:
                position = queue[done]
                done += 1
                for offset in offsets:
                    if live[np.uint64(position + offset)] == level:
                        queue[size], live[np.uint64(position + offset)] = position + offset, 0
                        size += 1
            add(tally, 0, level, size, 1.0)
        add_size_features(*occupied(tally, 0), 0.0, margins, sweep.sums)
        clear(tally, 0)
        _store(sweep, index, 1)
