"""Every intensity and texture class of one image, sharing the passes over its voxels."""

from collections.abc import Collection, Sequence

import numpy as np
from numba import njit

from imaging.catalogue import FEATURES
from imaging.features.firstorder import first_order
from imaging.features.glcm import glcm_features
from imaging.features.intensities import Intensities
from imaging.features.lattice import Lattice
from imaging.features.matrices import neighbourhoods, pairs_and_runs, zones
from imaging.features.ngtdm import ngtdm_features
from imaging.features.size_matrix import CATALOGUE_ORDER, size_features
from imaging.settings import ImageSetting

_GLCM_FEATURES, _GLRLM_FEATURES = len(FEATURES["glcm"]), len(FEATURES["glrlm"])


def measure_classes(
    intensities: Intensities,
    lattice: Lattice,
    wanted: Collection[str],
    setting: ImageSetting,
    voxel_volume: float,
) -> dict[str, np.ndarray]:
    """Return the values of at least the `wanted` classes, each in catalogue order."""
    grid, counts, present = intensities.discretise(lattice, setting)
    levels = present.astype(np.float64)
    found: dict[str, Sequence[float] | np.ndarray] = {}

    if "firstorder" in wanted:
        shift = float(setting.voxel_array_shift)
        found["firstorder"] = first_order(*intensities.ascending, counts, shift, voxel_volume)

    if "glcm" in wanted or "glrlm" in wanted:
        found["glcm"], found["glrlm"] = _over_directions(
            grid,
            lattice.inside,
            lattice.line_offsets,
            present,
            lattice.longest_line,
            "glcm" in wanted,
        )

    if "gldm" in wanted or "ngtdm" in wanted:
        dependence, differences = neighbourhoods(
            grid, lattice.inside, lattice.offsets, lattice.neighbour_counts, present, setting.gldm_a
        )
        found["gldm"] = size_features(dependence, levels, np.arange(1.0, dependence.shape[1] + 1))
        found["ngtdm"] = ngtdm_features(counts[present], differences, levels)

    if "glszm" in wanted:
        matrix, sizes = zones(grid, lattice.row_offsets, present)
        found["glszm"] = size_features(matrix, levels, sizes)

    return {
        name: np.asarray(values)[CATALOGUE_ORDER.get(name, slice(None))]
        for name, values in found.items()
    }


@njit(cache=True, nogil=True, error_model="numpy")
def _over_directions(
    grid: np.ndarray,
    inside: np.ndarray,
    offsets: np.ndarray,
    present: np.ndarray,
    longest_line: int,
    with_glcm: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The GLCM and GLRLM features, each averaged over the directions that have any."""
    levels, lengths = present.astype(np.float64), np.arange(1.0, longest_line + 1)
    of_pairs, of_runs = np.zeros(_GLCM_FEATURES), np.zeros(_GLRLM_FEATURES)
    with_pairs = 0
    for offset in offsets:
        pairs, runs = pairs_and_runs(grid, inside, offset, present, longest_line)
        for index, value in enumerate(size_features(runs, levels, lengths)):
            of_runs[index] += value
        if with_glcm and pairs.any():
            with_pairs += 1
            for index, value in enumerate(glcm_features(pairs, present)):
                of_pairs[index] += value
    return of_pairs / with_pairs, of_runs / len(offsets)
