"""The texture classes of one image, sharing the passes over its voxels."""

from collections.abc import Iterator, Mapping

import numpy as np

from imaging.compiled import kernel
from imaging.features.glcm import GLCM_FEATURES, NONE, GlcmJob, add_glcm_features, effort_for
from imaging.features.intensities import GreyLevels
from imaging.features.lattice import Lattice, direction_weights
from imaging.features.matrices import neighbourhoods, occupied_cells, pairs_and_runs
from imaging.features.ngtdm import ngtdm_features
from imaging.features.size_matrix import SIZE_FEATURES, add_size_features
from imaging.features.zones import find_zones, tabulate_zones, zone_depths
from imaging.settings import Setting

Wanted = Mapping[str, tuple[str, ...]]
Sums = tuple[str, np.ndarray, int]  # a class, its features summed over matrices, and how many


def texture_features(
    grey: GreyLevels,
    lattice: Lattice,
    depths: np.ndarray | None,
    wanted: Wanted,
    setting: Setting,
    spacing: tuple[float, ...],
) -> dict[str, np.ndarray]:
    """At least the `wanted` classes, each averaged over its matrices. Without any it is NaN."""
    job = GlcmJob.of(
        effort_for(wanted.get("glcm", ())),
        setting.symmetrical,
        grey.present,
        len(grey.present) ** 2,
    )
    found: dict[str, tuple[np.ndarray, int]] = {}
    for part, own, depth in _parts(grey, lattice, depths, setting):
        for name, sums, matrices in (
            *_by_direction(part, own, job, wanted, setting, spacing),
            *_by_neighbourhood(part, own, wanted, setting),
            *_by_zone(part, own, depth, wanted),
        ):
            earlier = found.get(name)
            found[name] = (
                (earlier[0] + sums, earlier[1] + matrices) if earlier else (sums, matrices)
            )
    return {name: sums / (matrices or np.nan) for name, (sums, matrices) in found.items()}


def _parts(
    grey: GreyLevels, lattice: Lattice, depths: np.ndarray | None, setting: Setting
) -> Iterator[tuple[GreyLevels, Lattice, np.ndarray | None]]:
    if not setting.by_slice or lattice.flat_axis is None:
        yield grey, lattice, depths
        return
    for index, own in lattice.slices.items():
        span = slice(index * own.size, (index + 1) * own.size)
        counts = np.bincount(grey.grid[span][own.inside]).astype(np.float64)
        part = GreyLevels(grey.grid[span], counts, counts.nonzero()[0])
        yield part, own, None if depths is None else depths[span]


def _by_direction(
    grey: GreyLevels,
    lattice: Lattice,
    job: GlcmJob,
    wanted: Wanted,
    setting: Setting,
    spacing: tuple[float, ...],
) -> Iterator[Sums]:
    def measure(directions: np.ndarray, job: GlcmJob, with_runs: bool) -> tuple[Sums, Sums]:
        pair_weights, run_weights = direction_weights(directions, spacing, setting.merging_norm)
        of_pairs, with_pairs, of_runs, matrices = _over_directions(
            grey.grid,
            lattice.inside,
            directions @ lattice.strides,
            grey.present,
            lattice.longest_line,
            setting.merging_norm is not None,
            pair_weights,
            run_weights,
            job,
            with_runs,
        )
        return ("glcm", of_pairs, with_pairs), ("glrlm", of_runs, matrices)

    if "glcm" not in wanted and "glrlm" not in wanted:
        return
    lines = lattice.directions() if setting.ibsi else lattice.line_directions
    if setting.distances == (1,):
        yield from measure(lines, job, "glrlm" in wanted)
        return
    if "glcm" in wanted:
        yield measure(lattice.directions(setting.distances), job, False)[0]
    if "glrlm" in wanted:  # runs take no distance
        yield measure(lines, job._replace(effort=NONE), True)[1]


def _by_neighbourhood(
    grey: GreyLevels, lattice: Lattice, wanted: Wanted, setting: Setting
) -> Iterator[Sums]:
    if "gldm" not in wanted and "ngtdm" not in wanted:
        return
    offsets, neighbours = (
        it(setting.distances) for it in (lattice.offsets, lattice.neighbour_counts)
    )
    dependence, differences, isolated = neighbourhoods(
        grey.grid, lattice.inside, offsets, neighbours, grey.present, setting.gldm_a
    )
    sizes = np.arange(1, dependence.shape[1] + 1)
    yield "gldm", _size_features(dependence, sizes, grey.present, len(lattice.inside)), 1

    counts, levels = grey.counts[grey.present], grey.present.astype(np.float64)
    if setting.ibsi:  # which counts only voxels that have a neighbour
        kept = counts > isolated
        counts, differences, levels = (counts - isolated)[kept], differences[kept], levels[kept]
    features = np.array(ngtdm_features(counts, differences, levels))
    yield ("ngtdm", features, 1) if len(levels) else ("ngtdm", np.zeros_like(features), 0)


def _by_zone(
    grey: GreyLevels, lattice: Lattice, depths: np.ndarray | None, wanted: Wanted
) -> Iterator[Sums]:
    if "glszm" not in wanted and depths is None:
        return
    zones = find_zones(grey.grid, lattice.row_offsets)
    sizes = {"glszm": zones.sizes} if "glszm" in wanted else {}
    if depths is not None:
        sizes["gldzm"] = zone_depths(zones, depths)
    for name, own in sizes.items():
        matrix, columns = tabulate_zones(zones.levels, own, grey.present)
        yield name, _size_features(matrix, columns, grey.present, len(lattice.inside)), 1


@kernel
def _size_features(
    matrix: np.ndarray, sizes: np.ndarray, present: np.ndarray, voxels: int
) -> np.ndarray:
    largest = present[-1]
    for size in sizes:
        largest = max(largest, size)
    cells, counts = occupied_cells(matrix, present, sizes)
    features = np.zeros(SIZE_FEATURES)
    add_size_features(cells, counts, float(voxels), np.zeros((2, largest + 1)), features)
    return features


@kernel
def _over_directions(
    grid: np.ndarray,
    inside: np.ndarray,
    offsets: np.ndarray,
    present: np.ndarray,
    longest_line: int,
    merged: bool,
    pair_weights: np.ndarray,
    run_weights: np.ndarray,
    job: GlcmJob,
    with_runs: bool,
) -> tuple[np.ndarray, int, np.ndarray, int]:
    """The GLCM and GLRLM features, each summed over its non-empty matrices, and their number."""
    lengths = np.arange(1, longest_line + 1)
    margins = np.zeros((2, max(longest_line, present[-1]) + 1))
    of_pairs, of_runs = np.zeros(GLCM_FEATURES), np.zeros(SIZE_FEATURES)
    all_pairs, all_runs = np.zeros((0, 0)), np.zeros((0, 0))
    with_pairs = matrices = start = 0
    for stop in range(1, len(offsets) + 1):
        is_last = stop == len(offsets)
        if merged and not is_last and run_weights[stop] == run_weights[start]:
            continue  # directions of one weight share a tally
        pairs, runs = pairs_and_runs(
            grid, inside, offsets[start:stop], present, longest_line, job.mirrored
        )
        if merged and (start or not is_last or run_weights[0] != 1):
            all_pairs = pairs = _weighted_sum(pairs, pair_weights[start], all_pairs)
            all_runs = runs = _weighted_sum(runs, run_weights[start], all_runs)
        start = stop
        if merged and not is_last:
            continue
        if job.effort != NONE:
            cells, counts = occupied_cells(pairs, present, present)
            if len(counts):
                add_glcm_features(cells, counts, job, of_pairs)
                with_pairs += 1
        if with_runs:
            cells, counts = occupied_cells(runs, present, lengths)
            add_size_features(cells, counts, 0.0, margins, of_runs)
            matrices += 1
    return of_pairs, with_pairs, of_runs, matrices


@kernel
def _weighted_sum(matrix: np.ndarray, weight: float, earlier: np.ndarray) -> np.ndarray:
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            matrix[row, column] *= weight
            matrix[row, column] += earlier[row, column] if earlier.size else 0.0
    return matrix
